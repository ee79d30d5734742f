package wiring_test

import (
	"context"
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/google/go-cmp/cmp"

	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/wiring"
)

type env = map[string]string

const (
	clientID = "00000000-0000-4000-8000-000000000001"
	secret   = "c2VjcmV0"
)

// load reads a working set of settings with some changed.
func load(t *testing.T, changes env) config.Settings {
	t.Helper()
	all := env{"SEARCH_ENDPOINT": "contoso.search.example", "AzureWebJobsStorage__accountName": "store", "ServiceBus__fullyQualifiedNamespace": "bus.example"}
	maps.Copy(all, changes)
	settings, err := config.Load(func(name string) string { return all[name] })
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

type idleCredential struct{ t *testing.T }

func (c idleCredential) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	c.t.Error("start-up asked for a token")
	return azcore.AccessToken{}, errors.New("no token")
}

func TestFleetMakesOnlyTheCredentialsThatItNeeds(t *testing.T) {
	keys := func(endpoint, key string) env {
		return env{
			"SEARCH_ENDPOINT": endpoint, "SEARCH_API_KEY": key, "AzureWebJobsStorage": "UseDevelopmentStorage=true",
			"ServiceBus": "Endpoint=sb://bus.example/;SharedAccessKeyName=a;SharedAccessKey=" + secret,
		}
	}
	for _, c := range []struct {
		changes env
		want    []config.Identity
	}{
		{nil, []config.Identity{{}}},
		{env{"ServiceBus__clientId": clientID}, []config.Identity{{}, {Managed: true, ClientID: clientID}}},
		{keys("https://search.example", secret), nil},
		{keys("http://localhost:9000", ""), nil},
	} {
		var made []config.Identity
		_, _, err := wiring.Fleet(load(t, c.changes), func(identity config.Identity) (azcore.TokenCredential, error) {
			made = append(made, identity)
			return idleCredential{t}, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(c.want, made); diff != "" {
			t.Errorf("%v (-want +got):\n%s", c.changes, diff)
		}
	}
}

func TestFleetSaysWhichClientCouldNotSignIn(t *testing.T) {
	_, _, err := wiring.Fleet(load(t, env{"SEARCH_API_KEY": secret}), func(config.Identity) (azcore.TokenCredential, error) {
		return nil, errors.New("no identity")
	})
	if err == nil || !strings.Contains(err.Error(), "AzureWebJobsStorage: no identity") {
		t.Errorf("error = %v", err)
	}
}

func TestFleetHasEachServiceInOrder(t *testing.T) {
	settings := load(t, env{"SEARCH_ENDPOINT_2": "127.0.0.1:9001", "SEARCH_ENDPOINT_10": "west.search.example"})
	fleet, advisors, err := wiring.Fleet(settings, func(config.Identity) (azcore.TokenCredential, error) { return idleCredential{t}, nil })
	if diff := cmp.Diff([]string{"contoso", "local-2", "west"}, fleet.Names()); diff != "" || err != nil || advisors["west"] == nil {
		t.Errorf("error %v, names (-want +got):\n%s", err, diff)
	}
}
