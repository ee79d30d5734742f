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

// Fleet has a pacer for each search service. An outage fails its invocations and
// not this call, and its clients last as long as the process.
func Fleet(s config.Settings, credentials config.Credentials) (pacer.Fleet, error) {
	credentials = shared(credentials)
	tables, err := s.Storage.Client(credentials)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.StorageSetting, err)
	}
	queue, err := s.Queue.Open(credentials)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.BusSetting, err)
	}
	common := pacer.Config{Store: ledger.NewTables(tables), Defaults: s.Defaults, Tick: s.Tick, Wake: queue.Wake, DeadLetters: queue.DeadLetters}
	if s.EventsQueue != "" {
		settings := s.Queue
		settings.Name = s.EventsQueue
		events, err := settings.Open(credentials)
		if err != nil {
			return nil, fmt.Errorf("events queue %s: %w", s.EventsQueue, err)
		}
		common.Publish = events.Publish
	}
	var fleet pacer.Fleet
	for _, service := range s.Services {
		client, err := service.Client(credentials)
		if err != nil {
			return nil, fmt.Errorf("search service %s: %w", service.Name, err)
		}
		own := common
		own.Service, own.Search = service.Name, client
		engine := pacer.New(own)
		engine.Advisor = advise.NewAdvisor(service.Name, client.Inspector())
		fleet = append(fleet, engine)
	}
	return fleet, nil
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
