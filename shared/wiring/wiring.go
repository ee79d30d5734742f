// Package wiring builds the engine that the settings describe, on the real
// clients. It makes no call: each client connects when it is first used.
package wiring

import (
	"fmt"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"

	"github.com/indexpacer/indexpacer/shared/advise"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
)

// Fleet makes a pacer and an advisor for each search service. An outage fails
// their calls and not this one, and their clients last as long as the process.
func Fleet(s config.Settings, credentials config.Credentials) (pacer.Fleet, map[string]*advise.Advisor, error) {
	credentials = shared(credentials)
	tables, err := s.Storage.Client(credentials)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", config.StorageSetting, err)
	}
	queue, err := s.Queue.Open(credentials)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", config.BusSetting, err)
	}
	common := pacer.Config{Store: ledger.NewTables(tables), Defaults: s.Defaults, Tick: s.Tick, Wake: queue.Wake, DeadLetters: queue.DeadLetters}
	if s.EventsQueue != "" {
		settings := s.Queue
		settings.Name = s.EventsQueue
		events, err := settings.Open(credentials)
		if err != nil {
			return nil, nil, fmt.Errorf("events queue %s: %w", s.EventsQueue, err)
		}
		common.Publish = events.Publish
	}
	var fleet pacer.Fleet
	advisors := map[string]*advise.Advisor{}
	for _, service := range s.Services {
		client, err := service.Client(credentials)
		if err != nil {
			return nil, nil, fmt.Errorf("search service %s: %w", service.Name, err)
		}
		own := common
		own.Service, own.Search = service.Name, client
		advisors[service.Name] = advise.NewAdvisor(service.Name, client.Inspector())
		fleet = append(fleet, pacer.New(own))
	}
	return fleet, advisors, nil
}

// shared gives the clients of one identity one credential, so that the default
// chain is searched once.
func shared(credentials config.Credentials) config.Credentials {
	made := map[config.Identity]azcore.TokenCredential{}
	return func(identity config.Identity) (azcore.TokenCredential, error) {
		if made[identity] == nil {
			credential, err := credentials(identity)
			if err != nil {
				return nil, err
			}
			made[identity] = credential
		}
		return made[identity], nil
	}
}
