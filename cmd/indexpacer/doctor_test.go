package main

import (
	"net/http/httptest"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/functions"
	"github.com/indexpacer/indexpacer/infra/local/azurite/azuritetest"
	"github.com/indexpacer/indexpacer/infra/local/broker/brokertest"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/standin"
)

func TestDoctorLooksFromHereAndFromTheApp(t *testing.T) {
	model := standin.New(standin.Config{APIKey: "right"}, time.Now)
	model.Add("nightly")
	model.SetScheduled("nightly", true)
	service := httptest.NewServer(model.Handler())
	defer service.Close()
	endpoint := "SEARCH_ENDPOINT=" + service.URL

	newShell(t).run(exitFailure, "doctor").remarks("no target", "SEARCH_ENDPOINT")
	newShell(t, endpoint, "SEARCH_API_KEY=right").run(0, "doctor").
		prints("From this machine", "ok tier and quota 24h a day", "ok run indexers", "warning schedules", "To fix schedules")
	newShell(t, endpoint, "AzureWebJobsStorage=nonsense").run(exitFailure, "doctor", "--json").prints(`"check": "settings"`, "ServiceBus: not set")

	// The operator's key works, and the app's does not.
	app, _ := startApp(t)
	settings, err := config.Load(config.Getenv([]string{
		endpoint, "SEARCH_API_KEY=wrong",
		"AzureWebJobsStorage=" + azuritetest.ConnectionString(t), "ServiceBus=" + brokertest.ConnectionString(t, config.DefaultQueue),
	}))
	if err != nil {
		t.Fatal(err)
	}
	deployed := httptest.NewServer(functions.App{Fleet: app.Engine, Settings: settings})
	defer deployed.Close()
	sh := newShell(t, endpoint, "SEARCH_API_KEY=right", "INDEXPACER_URL="+deployed.URL)
	sh.run(exitFailure, "doctor").remarks("2 checks failed").
		prints("To fix sign-in, from the app: SEARCH_API_KEY must be an admin key", "ok send to indexer-requests", "failed heartbeat", "ok read indexers")
	deployed.Close()
	sh.run(exitFailure, "doctor").prints("failed app the app did not answer")
}
