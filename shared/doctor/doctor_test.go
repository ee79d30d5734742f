package doctor

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"

	"github.com/indexpacer/indexpacer/infra/local/azurite/azuritetest"
	"github.com/indexpacer/indexpacer/infra/local/broker/brokertest"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/standin"
	"github.com/indexpacer/indexpacer/shared/wiring"
)

type noLogin struct{}

func (noLogin) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{}, errors.New("nobody is signed in")
}

func signedOut(config.Identity) (azcore.TokenCredential, error) { return noLogin{}, nil }

// expect fails unless the checks that are not OK are just those wanted, each as
// "verdict: a part of its detail or fix".
func expect(t *testing.T, report Report, want map[string]string) {
	t.Helper()
	problems := 0
	for _, finding := range report.Findings {
		if finding.Verdict == OK {
			continue
		}
		problems++
		verdict, part, _ := strings.Cut(want[finding.Check], ": ")
		if string(finding.Verdict) != verdict || finding.Fix == "" || !strings.Contains(finding.Detail+finding.Fix, part) {
			t.Errorf("got %+v, want %q", finding, want[finding.Check])
		}
	}
	if problems != len(want) {
		t.Errorf("want %v in %+v", want, report.Findings)
	}
}

func TestEachFaultOfASearchServiceGetsItsFix(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(*standin.Model)
		// Calls whose path ends in suffix get the status, with an empty object.
		suffix string
		status int
		key    string
		skew   time.Duration
		want   map[string]string
	}{
		"healthy":                   {},
		"keys only":                 {status: 403, want: map[string]string{"sign-in": "failed: --name contoso --resource-group GROUP --auth-options aadOrApiKey"}},
		"query key":                 {status: 403, key: "hush", want: map[string]string{"sign-in": "failed: admin key"}},
		"no statistics":             {suffix: "servicestats", status: 403, want: map[string]string{"read the budget": "failed: Search Service Contributor"}},
		"read-only role":            {suffix: "search.run", status: 403, want: map[string]string{"run indexers": "failed: Search Service Contributor"}},
		"no history":                {suffix: "search.status", status: 403, want: map[string]string{"read indexers": "failed: 403"}},
		"old version":               {suffix: "servicestats", status: 200, want: map[string]string{"API version": "failed: SEARCH_API_VERSION"}},
		"unknown version":           {status: 400, want: map[string]string{"API version": "failed: SEARCH_API_VERSION", "read indexers": "failed: 400"}},
		"no quota":                  {prepare: (*standin.Model).RemoveQuota, want: map[string]string{"tier and quota": "warning: dailyBudget"}},
		"spent":                     {prepare: func(m *standin.Model) { m.Spend(24 * time.Hour) }, want: map[string]string{"tier and quota": "warning: spent"}},
		"schedule":                  {prepare: func(m *standin.Model) { m.SetScheduled("a", true) }, want: map[string]string{"schedules": "warning: 1 scheduled indexer: a"}},
		"slow clock":                {skew: 10*time.Minute + 30*time.Second, want: map[string]string{"clock": "warning: 10m"}},
		"the probe's name is taken": {prepare: func(m *standin.Model) { m.Add(probeIndexer) }},
	} {
		t.Run(name, func(t *testing.T) {
			model := standin.New(standin.Config{}, func() time.Time { return time.Now().Add(c.skew) })
			model.Add("a")
			if c.prepare != nil {
				c.prepare(model)
			}
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if c.status == 0 || !strings.HasSuffix(r.URL.Path, c.suffix) {
					model.Handler().ServeHTTP(w, r)
					return
				}
				w.WriteHeader(c.status)
				_, _ = w.Write([]byte("{}"))
			}))
			defer server.Close()
			expect(t, ExamineSearch(t.Context(), config.Search{Name: "contoso", Endpoint: server.URL, APIKey: c.key, Loopback: true}, signedOut), c.want)
			if runs := model.Record().Runs; len(runs) > 0 {
				t.Errorf("it started runs: %v", runs)
			}
		})
	}
}

func TestNoAnswerIsToldFromNoLogin(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	expect(t, ExamineSearch(t.Context(), config.Search{Endpoint: gone.URL, Loopback: true}, signedOut), map[string]string{"endpoint": "failed: private endpoint"})
	expect(t, ExamineSearch(t.Context(), config.Search{Endpoint: gone.URL}, signedOut), map[string]string{"endpoint": "failed: az login"})
}

func TestTablesQueuesAndTheHeartbeat(t *testing.T) {
	service := httptest.NewServer(standin.New(standin.Config{}, time.Now).Handler())
	defer service.Close()
	env := map[string]string{
		"SEARCH_ENDPOINT":     service.URL,
		"AzureWebJobsStorage": azuritetest.ConnectionString(t),
		"ServiceBus":          brokertest.ConnectionString(t, config.DefaultQueue),
	}
	settings, err := config.Load(func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	examine := func() Report { return Examine(t.Context(), settings, "", signedOut) }
	expect(t, examine(), map[string]string{"heartbeat": "failed: never run"})

	engine, _, err := wiring.Fleet(settings, signedOut)
	if err == nil {
		err = engine.Sample(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	expect(t, examine(), nil)

	settings.Storage.Key, settings.Queue.Name, settings.EventsQueue = "d3Jvbmc=", "misspelt", "events"
	expect(t, examine(), map[string]string{
		"table indexpacerstate": "failed: Storage Table Data Contributor",
		"send to events":        "failed: no such queue",
		"send to misspelt":      "failed: no such queue",
		"receive from misspelt": "failed: no such queue",
	})
}

func TestEveryPartIsTriedAsTheAppsIdentity(t *testing.T) {
	const id = "11111111-1111-1111-1111-111111111111"
	settings, err := config.Load(config.Getenv([]string{
		"SEARCH_ENDPOINT=a.search.invalid", "SEARCH_ENDPOINT_2=b.search.invalid",
		"AzureWebJobsStorage__tableServiceUri=c.table.invalid", "AzureWebJobsStorage__clientId=" + id,
		"ServiceBus__fullyQualifiedNamespace=d.bus.invalid", "ServiceBus__clientId=" + id,
	}))
	if err != nil {
		t.Fatal(err)
	}
	// With no credential, nothing is called.
	none := func(as config.Identity) (azcore.TokenCredential, error) { return nil, errors.New(as.ClientID) }
	expect(t, Examine(t.Context(), settings, "B", none), map[string]string{"endpoint": "failed: " + id, "tables": "failed: " + id, "queues": "failed: " + id})
	expect(t, Examine(t.Context(), settings, "c", none), map[string]string{"service": "failed: searchServices"})
}

func TestARefusedQueueAndAnOldHeartbeat(t *testing.T) {
	now := time.Now()
	expect(t, Report{[]Finding{
		queueFinding("send", "Sender", &azservicebus.Error{Code: azservicebus.CodeUnauthorizedAccess}),
		Heartbeat(now.Add(-time.Hour), now),
	}}, map[string]string{"send": "failed: Service Bus Data Sender", "heartbeat": "failed: 1h ago"})
}
