package main

import (
	"encoding/json"
	"net/http/httptest"
	"reflect"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/shared/advise"
	"github.com/indexpacer/indexpacer/shared/standin"
)

func TestAdviseAgreesWithTheApp(t *testing.T) {
	app := apptest.Start(t, "sound", "broken")
	service := httptest.NewServer(app.Search.Handler())
	defer service.Close()
	direct := newShell(t, "SEARCH_ENDPOINT="+service.URL)
	direct.run(0, "advise").prints("2 indexers examined", "Nothing was found to change").remarks(service.URL)

	app.Search.Fail("broken", standin.Fault{Message: "no such container"})
	for range 3 {
		_ = app.Search.RunOutside("broken")
		app.Tick(1)
	}
	direct.run(0, "advise").prints("1. Indexers that keep failing: 1m a day, could save 1m", "- broken:", "no such container")
	direct.run(0, "advise", "--markdown").prints("## 1. Indexers that keep failing", "| broken |")

	var own, apps advise.Report
	_ = json.Unmarshal([]byte(newShell(t).run(0, "advise", "--json", "--search-endpoint", service.URL).stdout), &own)
	_ = json.Unmarshal([]byte(direct.run(0, "advise", "--json", "--url", app.URL, "--service", "contoso").stdout), &apps)
	if len(own.Findings) != 1 || !reflect.DeepEqual(own.Findings, apps.Findings) {
		t.Errorf("the command found %+v, and the app %+v", own.Findings, apps.Findings)
	}
}

func TestAdviseSaysWhatIsWrong(t *testing.T) {
	app, sh := apptest.Start(t, "a"), newShell(t)
	sh.run(exitUsage, "advise").remarks("--search-endpoint or SEARCH_ENDPOINT")
	sh.run(exitUsage, "advise", "--json", "--markdown")
	sh.run(exitUsage, "advise", "--search-endpoint", "ftp://x").remarks("--search-endpoint:")
	sh.run(exitFailure, "advise", "--url", app.URL, "--service", "other").remarks(`"other" is not configured`)
	app.Search.Throttle(100, 403)
	sh.run(exitFailure, "advise", "--url", app.URL).remarks("502", "list the indexers", "403")
}

func TestAdviseReadsTheEndpointThatTheFlagNames(t *testing.T) {
	first := httptest.NewServer(standin.New(standin.Config{APIKey: "first"}, time.Now).Handler())
	defer first.Close()
	second := httptest.NewServer(standin.New(standin.Config{APIKey: "second"}, time.Now).Handler())
	defer second.Close()
	sh := newShell(t, "SEARCH_ENDPOINT="+first.URL, "SEARCH_API_KEY=first", "SEARCH_ENDPOINT_2="+second.URL, "SEARCH_API_KEY_2=second", "INDEXPACER_SERVICE=other")
	for _, endpoint := range []string{first.URL, second.URL} {
		sh.run(0, "advise", "--search-endpoint", endpoint).remarks(endpoint)
	}
}
