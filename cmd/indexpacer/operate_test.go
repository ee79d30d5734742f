package main

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os/user"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/standin"
)

func decoded[T any](o transcript) (value T) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &value); err != nil {
		o.t.Fatalf("%v in %s", err, o.stdout)
	}
	return value
}

func TestExplainAndHistoryTellAFaultFromTheQuota(t *testing.T) {
	app, sh := startApp(t, "a")
	sh.run(0, "history", "a").prints("No finished run")
	app.Search.Fail("a", standin.Fault{Message: "gone\x1b[2J"})
	sh.run(0, "enqueue", "a")
	app.Tick(8)
	sh.run(0, "explain", "A").prints("the quota is not the cause", `gone\x1b[2J`, "State waiting (backing_off)")
	if got := sh.run(0, "history", "a", "-n", "2").prints(`indexpacer failed: gone\x1b[2J`); strings.Count(got.stdout, "\n") != 3 {
		t.Errorf("want a header and two runs:\n%s", got.stdout)
	}
	for _, args := range [][]string{{"explain"}, {"explain", "a", "--blob", "b"}, {"explain", "../status"}, {"history", "a", "-n", "0"}} {
		sh.run(exitUsage, args...)
	}
}

func TestAMistypedNameIsCalledThat(t *testing.T) {
	app, sh := startApp(t, "tenant-42", "tenant-43", "acme-docs", "acme-wiki")
	const none = "The search service has no indexer named "
	for typed, want := range map[string]string{
		"tenat-42": none + "tenat-42. Close to it: tenant-42.\n",
		"acme":     none + "acme. Close to it: acme-docs, acme-wiki.\n",
		"43":       none + "43. Close to it: tenant-43.\n",
		"other":    none + "other.\n",
	} {
		for _, command := range []string{"explain", "history"} {
			if got := sh.run(0, command, typed).stdout; got != want {
				t.Errorf("%s %s printed %q", command, typed, got)
			}
		}
	}
	sh.run(0, "enqueue", "tenat-42")
	app.Tick(2)
	sh.run(0, "explain", "tenat-42").prints("Close to it: tenant-42.", "1 request waiting")
}

func TestExplainFollowsABlobAndKeepsItsSignatureHere(t *testing.T) {
	const blob, stray = "https://store.blob.core.windows.net/uploads/a/100%25%20done.pdf", "https://store.blob.core.windows.net/other/x.pdf"
	app := apptest.Start(t, "a")
	sh := newShell(t, "INDEXPACER_URL="+serverWith(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.RawQuery, "secret") {
			t.Errorf("the signature was sent: %s", r.URL)
		}
		app.Config.Handler.ServeHTTP(w, r)
	}))
	sh.piping("- {match: a, blobPrefix: uploads/a/}").run(0, "policy", "apply", "-")
	app.Search.FailItems("a", search.ItemError{Key: blob, Message: "it is encrypted"})
	for _, address := range []string{blob, stray} {
		event, _ := request.ParseBlobURL(address)
		if _, err := app.Engine.Submit(t.Context(), []request.Request{event}); err != nil {
			t.Fatal(err)
		}
	}
	app.Tick(3)
	sh.run(0, "explain", "--blob", blob+"?sig=secret").prints("could not index it: it is encrypted")
	sh.run(0, "explain", stray).prints("No rule's blobPrefix matches", "letter case counts")
	sh.run(0, "explain", "a").prints("Items that failed in its last run: " + blob + " it is encrypted")
	sh.run(0, "status").prints("Unmatched 1 blob event today", stray)
}

func TestPlanSortsWaitsByWhenTheyStartAndChangesNothing(t *testing.T) {
	app, sh := startApp(t, "a", "held")
	app.Tick(1)
	sh.run(0, "plan").prints("nothing is planned")
	sh.run(0, "pause", "held")
	sh.run(0, "enqueue", "a", "held")
	sh.run(0, "plan").prints("Later today: 1 run, costing up to", "lookback", "Not up to the planner: 1 run", "unknown paused")
	sh.run(0, "explain", "a").prints("Its run should cost up to")
	app.Skip(time.Minute)
	sh.run(0, "plan").prints("Now: 1 run")
	if calls := app.Search.Record().Calls; len(calls) > 0 {
		t.Errorf("it started %+v", calls)
	}
	app.Search.Spend(24 * time.Hour)
	app.Tick(1)
	if s := decoded[view.Schedule](sh.run(0, "plan", "--json")); len(s.AfterReset) != 1 || len(s.StartsNow)+len(s.LaterToday) > 0 {
		t.Errorf("with the budget spent, the plan is %+v", s)
	}
}

func TestOperatorsActionsTakeEffectAndAreRecorded(t *testing.T) {
	app, sh := startApp(t, "trial-1", "gold")
	sh.run(0, "actions").prints("No action")
	sh.run(0, "pause", "--all")
	sh.run(0, "resume", "GOLD*")
	sh.run(0, "enqueue", "trial-1", "gold")
	app.Tick(3)
	sh.run(0, "status").prints("Paused all Resumed gold*", "1 finished run", "trial-1 1 3m unknown paused")
	sh.run(0, "expedite", "trial-1").prints("first in line, but the indexer is paused")
	sh.run(exitFailure, "forget", "trial-1", "--yes").remarks("cancel them first")
	sh.run(0, "cancel", "Trial-1").prints("cancelled 1 request")
	sh.piping("y\n").run(exitUsage, "forget", "trial-1").remarks("add --yes")
	sh.run(0, "failed").prints("trial-1 1", "cancelled ones only by name")
	sh.run(0, "retry").prints("nothing to retry. Cancelled requests come back only by")
	sh.run(0, "forget", "trial-1", "--yes").prints("erased")
	sh.run(0, "failed").prints("No request has failed")
	for _, args := range [][]string{{"pause"}, {"pause", "all"}, {"pause", "a,b"}, {"resume", "gold", "--all"}, {"cancel", "trial-*"}, {"cancel", ""}, {"forget", "*", "--yes"}} {
		sh.run(exitUsage, args...)
	}
	by := "-"
	if me, err := user.Current(); err == nil {
		by = me.Username
	}
	if got := sh.run(0, "actions").prints(by+" pause *", by+" forget trial-1"); strings.Count(got.stdout, "\n") != 6 {
		t.Errorf("want a header and five actions:\n%s", got.stdout)
	}
}

func TestOnlyYesConfirms(t *testing.T) {
	for answer, want := range map[string]bool{"y\n": true, "YES\r\n": true, "\n": false, "": false, "no\ny\n": false, "yesterday\n": false} {
		err := (&console{stdin: strings.NewReader(answer), stderr: io.Discard}).confirm(t.Context(), "Sure?")
		if errors.Is(err, errDeclined) == want {
			t.Errorf("%q gave %v", answer, err)
		}
	}
}

func TestCommandsGoToTheServiceThatIsNamed(t *testing.T) {
	app := apptest.StartServices(t, []string{"east", "west"}, "a")
	sh := newShell(t, "INDEXPACER_URL="+app.URL)
	sh.piping("dailyBudget: 2h").run(0, "policy", "apply", "-", "--service", "West").remarks("service west")
	app.Tick(1)
	sh.run(0, "status").prints("Service east", "east 0 0 0 [....................] 0s of 24h", "west 0 0 0 [....................] 0s of 2h")
	type line struct {
		Service string
		Budget  struct{ QuotaSeconds float64 }
	}
	if got := decoded[struct {
		line
		Services []line
	}](sh.run(0, "status", "--json")); got.Service != "east" || len(got.Services) != 2 || got.Services[0] != got.line || got.Services[1].Budget.QuotaSeconds != 7200 {
		t.Errorf("--json has %+v", got)
	}
	sh.run(0, "pause", "--all").remarks("for service east only. --service picks another: west")
	sh.run(0, "resume", "--all")
	sh.run(exitFailure, "status", "--service", "north").remarks("paces east, west")
	sh.run(exitUsage, "status", "--service", "https://west.search.windows.net")

	sh.env = append(sh.env, "INDEXPACER_SERVICE=west")
	if got := sh.run(0, "status").prints("Service west", "your own dailyBudget"); strings.Contains(got.stdout, "east") {
		t.Errorf("it shows the other service:\n%s", got.stdout)
	}
	sh.run(0, "actions", "--service", "east").prints("resume *")
	if got := sh.run(0, "actions"); strings.Contains(got.stdout, "resume") {
		t.Errorf("it shows the other service's actions:\n%s", got.stdout)
	}
}

func TestStatusShowsTheOtherServicesWhenOneCannotBeRead(t *testing.T) {
	app := apptest.StartServices(t, []string{"east", "west"})
	var failing atomic.Value
	failing.Store("east")
	host := serverWith(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("service") == failing.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		app.Config.Handler.ServeHTTP(w, r)
	})
	newShell(t).run(exitFailure, "status", "--url", host).prints("east ? ? ? the app answered 503", "west 0 0 0 not read yet")
	newShell(t).run(exitFailure, "status", "--url", host, "--json").remarks("503")
	failing.Store("west")
	newShell(t).run(0, "status", "--url", host, "--json").prints(`"service": "west", "error": "the app answered 503`)
}

func TestAMistypedNameIsNotTakenForDone(t *testing.T) {
	app, sh := startApp(t, "tenant-1", "unused")
	sh.run(0, "enqueue", "tenant-1")
	app.Tick(5)
	sh.run(0, "pause", "tennant-1").remarks("has no indexer named tennant-1. Close to it: tenant-1.")
	sh.run(0, "forget", "tennant-1", "--yes").remarks("No indexer named tennant-1 is on record. Close to it: tenant-1.")
	for _, args := range [][]string{{"pause", "unused"}, {"pause", "later-*"}, {"resume", "tennant-1"}, {"forget", "tenant-1", "--yes"}} {
		if said := sh.run(0, args...).stderr; strings.Contains(said, "indexer named") {
			t.Errorf("%q remarked %q", args, said)
		}
	}
}

// Listing a large service takes a call for every 50 indexers.
func TestARealNameCostsNoListing(t *testing.T) {
	app, sh := startApp(t, "tenant-1", "unused")
	sh.run(0, "enqueue", "tenant-1")
	app.Tick(5)
	host := serverWith(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/names" {
			t.Error("the service was listed")
		}
		app.Config.Handler.ServeHTTP(w, r)
	})
	for _, name := range []string{"tenant-1", "unused"} {
		sh.run(0, "pause", name, "--url", host)
		sh.run(0, "history", name, "--url", host)
	}
}
