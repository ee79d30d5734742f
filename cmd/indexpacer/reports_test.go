package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/standin"
)

func startApp(t *testing.T, indexers ...string) (*apptest.App, shell) {
	t.Helper()
	app := apptest.Start(t, indexers...)
	return app, newShell(t, "INDEXPACER_URL="+app.URL)
}

func TestStatusShowsTheBudgetRunsAndWaits(t *testing.T) {
	app, sh := startApp(t, "busy", "off")
	sh.run(0, "status").prints("contoso, at 2027-03-01 12:00:00 UTC", "not read yet", "Nothing is running.")

	app.Search.Spend(6 * time.Hour)
	app.Search.Change("busy", 100, time.Hour)
	app.Search.SetDisabled("off", true)
	sh.run(0, "enqueue", "busy", "busy", "off")
	app.Tick(5)
	sh.run(0, "status").prints("[#####", "of 24h used", "resets in 11h55m", "Today 3 requests, 0 finished runs",
		"Running: 1 indexer", "busy 2 ", "Waiting: 1 request for 1 indexer", "off 1 5m", "disabled the indexer is disabled")

	app.Skip(time.Hour)
	sh.run(0, "status").prints("out of date, so nothing starts: last read 1h ago")
}

func TestStatusFitsAScreenWithThousandsWaiting(t *testing.T) {
	names := make([]string, 3000)
	for i := range names {
		names[i] = fmt.Sprint("tenant-", i)
	}
	app, sh := startApp(t, names...)
	app.Search.Spend(24 * time.Hour)
	sh.piping(strings.Join(names, "\n")).run(0, "enqueue")
	app.Tick(1)

	brief := sh.run(0, "status").prints("3000 requests for 3000 indexers", "and 2985 more", "3000 indexers no_budget")
	if lines := strings.Count(brief.stdout, "\n"); lines > 35 {
		t.Errorf("status takes %d lines", lines)
	}
	if rows := strings.Count(sh.run(0, "status", "--all").stdout, "tenant-"); rows != len(names) {
		t.Errorf("--all shows %d rows", rows)
	}
	var status report.Status
	if err := json.Unmarshal([]byte(sh.run(0, "status", "--json").stdout), &status); err != nil || len(status.Waiting) != len(names) {
		t.Errorf("--json holds %d waits, error %v", len(status.Waiting), err)
	}
}

func TestFailedAndRetry(t *testing.T) {
	app, sh := startApp(t, "a", "b")
	sh.run(0, "failed").prints("No request has failed")
	sh.run(0, "retry").prints("nothing to retry")

	for _, name := range []string{"a", "b"} {
		app.Search.Fail(name, standin.Fault{Message: "the container is gone"})
	}
	sh.run(0, "enqueue", "a", "a", "b")
	app.Tick(60)
	sh.run(0, "status").prints("Failed 3 requests")
	sh.run(0, "failed").prints("a 2 2027-03-01 12:", "b 1 2027", "the container is gone")

	sh.run(exitUsage, "retry", "a?")
	sh.run(0, "retry", "A").prints("Retrying 1 indexer, with 2 failed requests")
	sh.run(0, "retry").prints("Retrying 1 indexer, with 1 failed request")
	sh.run(0, "failed").prints("No request has failed")
}

func TestOutsideTextStaysText(t *testing.T) {
	const id = "m\x1b[2J\u009b\u202e\U000e0041\t\nforged"
	app, sh := startApp(t)
	if err := app.Engine.Dispatch(t.Context(), []request.Message{{ID: id, Body: []byte("{}"), Enqueued: apptest.Noon}}); err != nil {
		t.Fatal(err)
	}
	sh.run(0, "failed").prints(`m\x1b[2J\u009b\u202e\U000e0041\t\nforged 2027-03-01 12:00:00 the object has no "indexer" field`)

	text := sh.run(0, "failed", "--json").stdout
	var failures report.Failures
	if err := json.Unmarshal([]byte(text), &failures); err != nil || failures.Rejected[0].MessageID != id {
		t.Errorf("error %v, failures %+v", err, failures)
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
		t.Errorf("control characters in %q", text)
	}
}

func TestPolicyCommands(t *testing.T) {
	const typed, understood = "Rules:\r\n- Match: Gold-*\r\n  daily_cap: PT90M\r\n", "rules: - match: gold-* dailyCap: 1h30m"
	newShell(t).piping(typed).run(0, "policy", "check", "-").prints(understood).remarks("valid")

	_, sh := startApp(t)
	sh.run(0, "policy", "show").prints("rules: []")
	sh.run(0, "policy", "apply", fileWith(t, "policy.yaml", typed)).prints("Applied a policy of 1 rule.")
	sh.run(exitFailure, "policy", "apply", fileWith(t, "bad.yaml", "- match: a\n  wieght: 2\n  spacing: 5\n")).
		remarks(`bad.yaml: line 2: unknown key "wieght"`, "bad.yaml: line 3: spacing:")
	sh.run(exitFailure, "policy", "apply", "-").remarks("the policy is empty")

	// What show prints, in either form, can be applied again.
	for _, args := range [][]string{{"policy", "show"}, {"policy", "show", "--json"}} {
		sh.piping(sh.run(0, args...).stdout).run(0, "policy", "apply", "-")
		sh.run(0, "policy", "show").prints(understood)
	}
}

func TestStatusCountsWhatWaitsInAnAppThatGivesNoBacklog(t *testing.T) {
	app, sh := startApp(t, "a", "b")
	sh.run(0, "enqueue", "a", "a", "b")
	// The first release lists all that wait, whatever the query says.
	older := serverWith(t, func(w http.ResponseWriter, r *http.Request) {
		r.URL.RawQuery = ""
		answer := httptest.NewRecorder()
		app.Config.Handler.ServeHTTP(answer, r)
		fmt.Fprint(w, strings.Replace(answer.Body.String(), `"backlog":`, `"other":`, 1))
	})
	sh.run(0, "status", "--url", older).prints("Waiting: 3 requests for 2 indexers", "Why: 2 indexers")
	sh.run(0, "status", "--json", "--url", older).prints(`"waiting": 2`)
}
