package config_test

import (
	"strings"
	"testing"

	"github.com/indexpacer/indexpacer/shared/config"
)

var fourServices = env{
	"SEARCH_ENDPOINT": "127.0.0.1:9000", "SEARCH_API_KEY": secret, "SEARCH_API_VERSION": "2026-04-01",
	"SEARCH_ENDPOINT_2": "127.0.0.1:9001",
	"SEARCH_ENDPOINT_3": "East.search.example", "SEARCH_API_KEY_3": "other", "SEARCH_API_VERSION_3": "2026-08-01-preview",
	"SEARCH_ENDPOINT_10": "west.search.example",
}

func TestFurtherServicesInheritNoKey(t *testing.T) {
	settings := mustLoad(t, fourServices)
	equal(t, settings.Services, []config.Search{
		{Name: "local", Endpoint: "http://127.0.0.1:9000", APIKey: secret, APIVersion: "2026-04-01", Loopback: true},
		{Name: "local-2", Endpoint: "http://127.0.0.1:9001", Loopback: true},
		{Name: "east", Endpoint: "https://east.search.example", APIKey: "other", APIVersion: "2026-08-01-preview"},
		{Name: "west", Endpoint: "https://west.search.example"},
	})
}

func TestLoadSearchLooksThroughEveryService(t *testing.T) {
	getenv := func(name string) string { return fourServices[name] }
	for name, want := range map[string]string{"": "local", "West": "west"} {
		if got, err := config.LoadSearch(getenv, name); err != nil || got.Name != want {
			t.Errorf("%q gives %q, %v", name, got.Name, err)
		}
	}
	if _, err := config.LoadSearch(getenv, "north"); err == nil || !strings.Contains(err.Error(), "only local, local-2, east, west") {
		t.Errorf("error = %v", err)
	}
}

func TestServicesAndQueuesThatCannotWork(t *testing.T) {
	for want, changes := range map[string]env{
		"SEARCH_ENDPOINT_2: an earlier setting":     {"SEARCH_ENDPOINT_2": "Contoso.search.azure.us"},
		"SEARCH_ENDPOINT_3: an earlier setting":     {"SEARCH_ENDPOINT": "127.0.0.1:9000", "SEARCH_ENDPOINT_3": "http://127.0.0.1:9000/"},
		"SEARCH_ENDPOINT_4: not set":                {"SEARCH_API_KEY_4": secret},
		"SEARCH_ENDPOINT_1: the first service is":   {"SEARCH_ENDPOINT_1": "east.search.example"},
		"SEARCH_ENDPOINT_2: the URL must hold no":   {"SEARCH_ENDPOINT_2": "east.search.example?key=" + secret},
		"INDEXPACER_EVENTS_QUEUE: must not be the":  {"INDEXPACER_EVENTS_QUEUE": "Indexer-Requests"},
		"INDEXPACER_EVENTS_QUEUE: not a queue's na": {"INDEXPACER_EVENTS_QUEUE": "Key=" + secret},
	} {
		if _, err := load(changes); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
			t.Errorf("error = %v, want one with %q", err, want)
		}
	}
}
