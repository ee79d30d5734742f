package config_test

import (
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/indexpacer/indexpacer/shared/config"
)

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
