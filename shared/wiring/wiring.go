package config

import (
	"fmt"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"

	"github.com/indexpacer/indexpacer/shared/advise"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
)

// Engine builds the pacer on real clients. They connect when first used, so an
// outage fails invocations and not start-up, and they last as long as the process.
func (s Settings) Engine(credentials Credentials) (pacer.Fleet, error) {
	credentials = shared(credentials)
	tables, err := s.Storage.Client(credentials)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", storageSetting, err)
	}
	queue, err := s.Queue.Open(credentials)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", busSetting, err)
	}
	common := pacer.Config{Store: ledger.NewTables(tables), Defaults: s.Defaults, Tick: s.Tick, Wake: queue.Wake, DeadLetters: queue.DeadLetters}
	if s.EventsQueue != "" {
		settings := s.Queue
		settings.Name = s.EventsQueue
		events, err := settings.Open(credentials)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", eventsSetting, err)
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
func shared(credentials Credentials) Credentials {
	made := map[Identity]azcore.TokenCredential{}
	return func(identity Identity) (azcore.TokenCredential, error) {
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
