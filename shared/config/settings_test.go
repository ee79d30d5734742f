package config_test

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/plan"
)

type env = map[string]string

const (
	clientID = "00000000-0000-4000-8000-000000000001"
	secret   = "c2VjcmV0"
)

// load reads a working set of settings with some changed.
func load(changes env) (config.Settings, error) {
	all := env{
		"SEARCH_ENDPOINT":                     "https://contoso.search.windows.net",
		"AzureWebJobsStorage__accountName":    "store",
		"ServiceBus__fullyQualifiedNamespace": "bus.servicebus.windows.net",
	}
	maps.Copy(all, changes)
	return config.Load(func(name string) string { return all[name] })
}

func mustLoad(t *testing.T, changes env) config.Settings {
	t.Helper()
	settings, err := load(changes)
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDefaults(t *testing.T) {
	got := mustLoad(t, nil)
	equal(t, got.Services[0], config.Search{Name: "contoso", Endpoint: "https://contoso.search.windows.net"})
	equal(t, got.Storage, config.Storage{URL: "https://store.table.core.windows.net"})
	equal(t, got.Queue.Name, "indexer-requests")
	equal(t, got.Defaults, plan.Defaults{Lookback: 30 * time.Second, RunsAtOnce: 6})
	equal(t, got.Tick, time.Minute)
	equal(t, got.LogLevel.String(), "info")
}

func TestSettingsAsTyped(t *testing.T) {
	got := mustLoad(t, env{
		"SEARCH_ENDPOINT": ` "Contoso.search.azure.us/" `, "SEARCH_API_VERSION": "2026-08-01-Preview",
		"INDEXPACER_LOOKBACK": "0", "INDEXPACER_RUNS_AT_ONCE": " 2\r", "INDEXPACER_TICK": "PT5S", "INDEXPACER_LOG_LEVEL": "Debug",
		"ServiceBus__fullyQualifiedNamespace": "https://bus.servicebus.usgovcloudapi.net:443/",
	})
	equal(t, got.Services[0], config.Search{Name: "contoso", Endpoint: "https://contoso.search.azure.us", APIVersion: "2026-08-01-preview"})
	equal(t, got.Defaults, plan.Defaults{RunsAtOnce: 2})
	equal(t, got.Tick, 5*time.Second)
	equal(t, got.LogLevel.String(), "debug")
	equal(t, got.Queue.Namespace, "bus.servicebus.usgovcloudapi.net")
	equal(t, mustLoad(t, env{"SEARCH_ENDPOINT": "http://[::1]:9000"}).Services[0].Name, "local")
}

func TestGetenvIgnoresCaseButPrefersExact(t *testing.T) {
	getenv := config.Getenv([]string{"A__ACCOUNTNAME=x=1", "b=lower", "B=upper", "b=later"})
	equal(t, []string{getenv("A__accountName"), getenv("B"), getenv("C")}, []string{"x=1", "upper", ""})
}

func TestStorageConventions(t *testing.T) {
	const name = "AzureWebJobsStorage"
	for _, c := range []struct {
		changes env
		want    string
	}{
		{env{name: "usedevelopmentstorage=True;"}, "http://127.0.0.1:10002/devstoreaccount1"},
		{env{name: "accountname=a; accountkey=" + secret + ";EndpointSuffix=core.chinacloudapi.cn"}, "https://a.table.core.chinacloudapi.cn"},
		{env{name: "TableEndpoint=https://a.table.core.usgovcloudapi.net/;SharedAccessSignature=sig=x"}, "https://a.table.core.usgovcloudapi.net"},
		{env{name + "__tableServiceUri": "https://a.table.core.usgovcloudapi.net/"}, "https://a.table.core.usgovcloudapi.net"},
		{env{name + "__blobServiceUri": "https://a.blob.core.chinacloudapi.cn/"}, "https://a.table.core.chinacloudapi.cn"},
	} {
		equal(t, mustLoad(t, c.changes).Storage.URL, c.want)
	}
}

func TestUserAssignedIdentity(t *testing.T) {
	changes := env{
		"AzureWebJobsStorage__credential": "ManagedIdentity", "AzureWebJobsStorage__clientId": clientID,
		"ServiceBus__managedIdentityResourceId": "/subscriptions/x",
	}
	got := mustLoad(t, changes)
	equal(t, got.Storage.Identity, config.Identity{Managed: true, ClientID: clientID})
	equal(t, got.Queue.Identity, config.Identity{Managed: true, ResourceID: "/subscriptions/x"})
	equal(t, got.Services[0].Identity, got.Storage.Identity)

	changes["AZURE_CLIENT_ID"] = "another"
	equal(t, mustLoad(t, changes).Services[0].Identity, config.Identity{})
}

func TestEveryMissingSettingIsNamedAtOnce(t *testing.T) {
	_, err := config.Load(config.Getenv([]string{"FUNCTIONS_WORKER_RUNTIME=custom"}))
	for _, name := range []string{"SEARCH_ENDPOINT", "AzureWebJobsStorage", "ServiceBus", "INDEXPACER_QUEUE"} {
		if err == nil || !strings.Contains(err.Error(), "\n  "+name+": not set") {
			t.Errorf("error = %v, want %s named", err, name)
		}
	}
}

func TestWrongSettingsAreNamedAndSecretsAreNot(t *testing.T) {
	for name, values := range map[string][]string{
		"SEARCH_ENDPOINT": {
			"contoso", "http://contoso.search.windows.net", "http://127.0.0.1.example.com", "ftp://localhost", "https://a.b/indexes",
			"https://a.b?api-key=" + secret, "https://me:" + secret + "@a.b", "https://a.b:" + secret,
		},
		"SEARCH_API_KEY":     {secret + "\n" + secret, "@Microsoft.KeyVault(SecretUri=https://v.example/s)"},
		"SEARCH_API_VERSION": {secret},
		"AzureWebJobsStorage": {
			secret, "AccountName=a", "AccountName=a;AccountKey=" + secret + "x",
			"TableEndpoint=http://a.example;SharedAccessSignature=" + secret,
		},
		"AzureWebJobsStorage__accountName":     {"AccountKey=" + secret},
		"AzureWebJobsStorage__tableServiceUri": {"http://a.example"},
		"AzureWebJobsStorage__credential":      {secret},
		"AzureWebJobsStorage__clientId":        {secret},
		"ServiceBus":                           {"bus.servicebus.windows.net", "Endpoint=sb://a.b/;SharedAccessKey=" + secret},
		"ServiceBus__fullyQualifiedNamespace":  {"bus", "Endpoint=sb://a.b/;SharedAccessKey=" + secret},
		"ServiceBus__clientSecret":             {secret},
		"INDEXPACER_QUEUE":                     {"a b"},
		"INDEXPACER_LOOKBACK":                  {"30", "2d"},
		"INDEXPACER_RUNS_AT_ONCE":              {"0", "six"},
		"INDEXPACER_TICK":                      {"0"},
		"INDEXPACER_LOG_LEVEL":                 {"warn", "loud"},
		"FUNCTIONS_CUSTOMHANDLER_PORT":         {"70000"},
	} {
		for _, value := range values {
			_, err := load(env{name: value})
			if err == nil || !strings.Contains(err.Error(), "\n  "+name+": ") || strings.Contains(err.Error(), secret) {
				t.Errorf("%s=%q: error = %v, want the name and no secret", name, value, err)
			}
		}
	}
}

func TestExampleSettingsLoad(t *testing.T) {
	text, err := os.ReadFile("../../local.settings.example.json")
	if err != nil {
		t.Fatal(err)
	}
	var file struct{ Values env }
	if err := json.Unmarshal(text, &file); err != nil {
		t.Fatal(err)
	}
	if _, err := config.Load(func(name string) string { return file.Values[name] }); err != nil {
		t.Error(err)
	}
}

func TestStorageGivesUpSoonAndKeepsItsSignature(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("sig") == secret {
			calls.Add(1)
		}
		panic(http.ErrAbortHandler)
	}))
	defer server.Close()
	storage := mustLoad(t, env{"AzureWebJobsStorage": "TableEndpoint=" + server.URL + ";SharedAccessSignature=sig=" + secret}).Storage
	client, err := storage.Client(nil)
	if err != nil {
		t.Fatal(err)
	}
	_, err = client.NewClient("table").GetEntity(context.Background(), "p", "r", nil)
	if err == nil || strings.Contains(err.Error(), secret) {
		t.Errorf("error = %v, want one without the signature", err)
	}
	equal(t, calls.Load(), 3)
}
