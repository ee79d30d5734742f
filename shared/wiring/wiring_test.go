package config_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/indexpacer/indexpacer/shared/config"
)

type idleCredential struct{ t *testing.T }

func (c idleCredential) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	c.t.Error("start-up asked for a token")
	return azcore.AccessToken{}, errors.New("no token")
}

func TestEngineMakesOnlyTheCredentialsThatItNeeds(t *testing.T) {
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
		_, err := mustLoad(t, c.changes).Engine(func(identity config.Identity) (azcore.TokenCredential, error) {
			made = append(made, identity)
			return idleCredential{t}, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, made, c.want)
	}
}

func TestEngineSaysWhichClientCouldNotSignIn(t *testing.T) {
	_, err := mustLoad(t, env{"SEARCH_API_KEY": secret}).Engine(func(config.Identity) (azcore.TokenCredential, error) {
		return nil, errors.New("no identity")
	})
	if err == nil || !strings.Contains(err.Error(), "AzureWebJobsStorage: no identity") {
		t.Errorf("error = %v", err)
	}
}

// Making a credential calls nothing. No test asks one of these for a token.
func TestANamedIdentityDoesNotFallBackToTheDefaultChain(t *testing.T) {
	managed, err := config.AzureCredentials(config.Identity{Managed: true, ClientID: clientID})
	if _, ok := managed.(*azidentity.ManagedIdentityCredential); !ok || err != nil {
		t.Errorf("got %T, %v", managed, err)
	}
	principal, err := config.AzureCredentials(config.Identity{TenantID: clientID, ClientID: clientID, ClientSecret: secret})
	if _, ok := principal.(*azidentity.ClientSecretCredential); !ok || err != nil {
		t.Errorf("got %T, %v", principal, err)
	}
}
