package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/sender"
	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/infra/local/beacon"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/standin"
)

// polled fronts an app. After each answer to a GET, it calls after with the path.
func polled(t *testing.T, app *apptest.App, after func(path string)) shell {
	t.Helper()
	var mu sync.Mutex
	return newShell(t, "INDEXPACER_URL="+serverWith(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if app.Config.Handler.ServeHTTP(w, r); r.Method == http.MethodGet {
			after(r.URL.Path)
		}
	}))
}

func TestWaitSetsTheExitCode(t *testing.T) {
	app := apptest.Start(t, "fine", "flawed", "broken")
	app.Search.FailItems("flawed", search.ItemError{Key: "a.pdf", Message: "too \x1b[2Jlarge"})
	app.Search.Fail("broken", standin.Fault{Message: "no access"})
	sh := polled(t, app, func(string) { app.Tick(10) })

	sh.run(0, "enqueue", "fine", "--wait").prints("fine served 0 items").remarks("1 waiting (lookback):")
	flawed := sh.run(exitItemErrors, "enqueue", "fine", "flawed", "--wait").prints("flawed served_with_errors", "1 failed, such as a.pdf: too")
	if strings.Contains(flawed.stdout, "\x1b") {
		t.Errorf("a control character reached the terminal: %q", flawed.stdout)
	}
	sh.run(exitFailure, "enqueue", "fine", "broken", "--wait").prints("fine served", "broken failed", "no access").remarks("1 of 2 requests failed")
}

func TestWaitIsNotEndedByAnEarlierUseOfTheID(t *testing.T) {
	app := apptest.Start(t, "a")
	polled(t, app, func(string) { app.Tick(2) }).run(0, "enqueue", "a", "--id", "nightly", "--wait")

	// No time passes from here on, and nothing listens on the queue.
	sh := newShell(t)
	publishLocal(t, beacon.Info{URL: app.URL, ServiceBus: "Endpoint=broken", Queue: "q"})
	sh.run(exitTimeout, "enqueue", "a", "--id", "nightly", "--timeout", "300ms").prints("a waiting").remarks("timed out with 1 of 1 request")
}

func TestWaitReadsAboutOneReceiptForEachIndexer(t *testing.T) {
	names := make([]string, 40)
	for i := range names {
		names[i] = fmt.Sprint("t", i)
	}
	app := apptest.Start(t, names...)
	app.Search.Fail("t7", standin.Fault{})
	const receiptsAtOnce = 8
	receipts := 0
	sh := polled(t, app, func(path string) {
		if path == "/api/indexers" {
			app.Tick(3)
		} else if receipts++; receipts > len(names)-receiptsAtOnce {
			app.Tick(10)
		}
	})
	out := sh.piping(strings.Join(slices.Repeat(names, 10), "\n")).run(exitFailure, "enqueue", "--wait", "--json").remarks("400 waiting (lookback):")
	var sent []sender.Sent
	if err := json.Unmarshal([]byte(out.stdout), &sent); err != nil || len(sent) != 400 {
		t.Fatalf("%d outcomes, error %v", len(sent), err)
	}
	for _, r := range sent {
		if failed := r.Indexer == "t7"; failed != (r.State == report.Failed) || failed != (r.Run == nil) {
			t.Fatalf("outcome %+v", r)
		}
	}
	if receipts > len(names)+2*receiptsAtOnce {
		t.Errorf("read %d receipts for %d indexers", receipts, len(names))
	}
}

func TestWaitRidesOutAnOutage(t *testing.T) {
	app := apptest.Start(t, "a")
	var once sync.Once
	flaky := serverWith(t, func(w http.ResponseWriter, r *http.Request) {
		down := false
		if r.Method == http.MethodGet {
			once.Do(func() { down = true })
			app.Tick(2)
		}
		if down {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		app.Config.Handler.ServeHTTP(w, r)
	})
	newShell(t).run(0, "enqueue", "a", "--wait", "--url", flaky).remarks("Trying again: the app answered 503").prints("a served")
}

func TestEnqueueExpandsPatterns(t *testing.T) {
	app := apptest.Start(t, "trial-1", "trial-22", "gold-1")
	sh := newShell(t, "INDEXPACER_URL="+app.URL)
	sh.run(exitFailure, "enqueue", "gold-1", "silver-*").remarks(`"silver-*" matches none of the 3 indexers of the service`)
	sh.run(exitUsage, "enqueue", "[ab]*").remarks("in which * and ? may stand")
	sh.run(exitUsage, "enqueue", "gold-1", "--timeout", "5").remarks("--timeout:", "a number and a unit")
	sh.run(exitFailure, "enqueue", "gold-1", "--service", "other").remarks(`"other" is not configured`)
	sh.run(0, "status").prints("Nothing is waiting.")

	out := sh.run(0, "enqueue", "Trial-*", "trial-?", "--service", "contoso").remarks("Sent 2 requests").prints("/trial-1/", "/trial-22/")
	wantReceiptsAt(t, strings.Fields(out.stdout)...)

	sh.env = []string{"ServiceBus=Endpoint=sb://127.0.0.1:1;SharedAccessKeyName=a;SharedAccessKey=b"}
	sh.run(exitFailure, "enqueue", "trial-*").remarks("need the app as well as its queue")
}
