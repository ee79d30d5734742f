package functions_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/indexpacer/indexpacer/functions"
	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/functions/control"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
)

func TestAReceiptsURLLeadsToItsOwnService(t *testing.T) {
	app := apptest.StartServices(t, []string{"east", "west"}, "a")
	for _, c := range []struct{ query, body, service, link string }{
		{"", `{"indexer":"a","id":"1"}`, "east", "/api/indexers/a/requests/1"},
		{"", `{"indexer":"a","id":"2","service":"west"}`, "west", "/api/indexers/a/requests/2?service=west"},
		{"?service=West", `{"indexer":"a","id":"3/4"}`, "west", "/api/indexers/a/requests?id=3%2F4&service=west"},
		{"?service=west", `{"indexer":"a","id":"5","service":"east"}`, "east", "/api/indexers/a/requests/5"},
	} {
		link := decode[api.Accepted](call(t, app, "POST /api/requests"+c.query, c.body), http.StatusAccepted).Receipts[0].URL
		if got := decode[report.Receipt](call(t, app, "GET "+link, ""), http.StatusOK); link != c.link || got.Service != c.service {
			t.Errorf("%s%s: %s leads to %s", c.body, c.query, link, got.Service)
		}
	}
}

func TestNoRouteFallsBackFromAnUnknownServiceToTheDefault(t *testing.T) {
	app := apptest.Start(t, "a")
	for path, operations := range readOpenAPI(t).Paths {
		for method := range operations {
			if path != "/api/services" && path != "/api/checks" {
				line := strings.ToUpper(method) + " " + strings.NewReplacer("{", "", "}", "").Replace(path)
				call(t, app, line+"?service=north", `{"indexer":"a"}`).wantProblem(http.StatusUnprocessableEntity, `"north" is not configured`)
			}
		}
	}
}

func TestEveryActionIsOutOfReachOfTheMethodsOfAPI(t *testing.T) {
	for _, r := range functions.KeyedRoutes() {
		if isControl := strings.Contains(r.Path.String(), "/api/control/"); isControl != (r.Method == http.MethodPut) || isControl != (r.Function == "control") {
			t.Errorf("%s takes %s %s", r.Function, r.Method, r.Path)
		}
	}
}

func TestAnActionIsRecordedUnderWhoeverTookIt(t *testing.T) {
	app := apptest.Start(t, "a")
	for header, want := range map[string]string{"CORP%5Czo%C3%AB": `CORP\zoë`, "100%": "100%", "%FF": "?", "": ""} {
		for line, body := range map[string]string{"PUT /api/control/pause": `{"indexer":"a"}`, "PUT /api/control/policy": "- match: a"} {
			decode[any](call(t, app, line, body, control.ActorHeader, header), http.StatusOK)
			if got := decode[api.ActionList](call(t, app, "GET /api/actions", ""), http.StatusOK).Actions[0]; got.By != want {
				t.Errorf("%s by %q is recorded as %+v", line, header, got)
			}
		}
	}
}

func TestBadQueriesAndActionsGetProblemsAndChangeNothing(t *testing.T) {
	app := apptest.Start(t, "a")
	for _, c := range []struct {
		line, body string
		status     int
		detail     string
	}{
		{"GET /api/usage?days=0", "", 400, "from 1 to 36"},
		{"GET /api/indexers/a/runs?limit=all", "", 400, "from 1 to 1000"},
		{"GET /api/timeline?day=01/03/2027", "", 400, "YYYY-MM-DD"},
		{"GET /api/blobs", "", 400, "not a blob's URL"},
		{"PUT /api/control/pause", "", 400, "the body must be"},
		{"PUT /api/control/pause", `{"indexer":"a","service":"west"}`, 400, "?service="},
		{"PUT /api/control/pause", `{"indexer":"a"}{"indexer":"b"}`, 400, "the body must be"},
		{"PUT /api/control/pause", `{"indexer":"[a-z]"}`, 422, "a pattern with * and ?"},
		{"PUT /api/control/retry", `{"indexer":"a","service":"west"}`, 400, "?service="},
		{"PUT /api/control/forget", `{"indexer":"*"}`, 400, "indexer name"},
		{"PUT /api/control/cancel", `{"indexer":"A"}`, 422, "no request waits for a"},
	} {
		call(t, app, c.line, c.body).wantProblem(c.status, c.detail)
	}
	if actions := decode[api.ActionList](call(t, app, "GET /api/actions", ""), http.StatusOK).Actions; len(actions) > 0 {
		t.Errorf("%+v is on record", actions)
	}
}

func TestAPolicyKeepsNamedRefreshesUnlessForced(t *testing.T) {
	const apply = "PUT /api/control/policy"
	app := apptest.Start(t)
	decode[plan.Policy](call(t, app, apply, "- {match: a, refresh: 1h}\n- {match: b, refresh: 1h}"), http.StatusOK)
	call(t, app, apply, "- {match: a, refresh: 2h}").wantProblem(http.StatusConflict, "from 1 indexer, beginning with b,")
	decode[plan.Policy](call(t, app, apply+"?force=true", "- {match: a, refresh: 2h}"), http.StatusOK)
	decode[plan.Policy](call(t, app, apply, `- {match: "*", refresh: 1h}`), http.StatusOK)
}

func TestABlobIsFollowedToWhicheverServiceItFeeds(t *testing.T) {
	app := apptest.StartServices(t, []string{"east", "west", "north"}, "docs")
	for _, service := range []string{"west", "north"} {
		decode[plan.Policy](call(t, app, "PUT /api/control/policy?service="+service, "- {match: docs, blobPrefix: uploads/docs/}"), http.StatusOK)
	}
	line := "GET /api/blobs?url=" + url.QueryEscape(reportURL)
	got := decode[report.BlobExplanation](call(t, app, line, ""), http.StatusOK)
	if story := strings.Join(got.Story, " "); len(got.Feeds) != 1 || !strings.HasPrefix(story, "It feeds service west.") || !strings.Contains(story, "also feeds service north") {
		t.Errorf("with no service named: %+v", got)
	}
	if got := decode[report.BlobExplanation](call(t, app, line+"&service=east", ""), http.StatusOK); len(got.Feeds) > 0 {
		t.Errorf("on east: %+v", got)
	}
}

func TestALimitShortensAListAndNotItsTotals(t *testing.T) {
	app := apptest.Start(t, "a", "b", "c")
	app.Tick(1)
	decode[any](call(t, app, "PUT /api/control/pause", `{"indexer":"c"}`), http.StatusOK)
	decode[any](call(t, app, "POST /api/requests", `["a", "a", "b", "c"]`), http.StatusAccepted)
	whole := decode[report.Status](call(t, app, "GET /api/status", ""), http.StatusOK)
	short := decode[report.Status](call(t, app, "GET /api/status?waiting=1", ""), http.StatusOK)
	if got := fmt.Sprint(short.Backlog); len(whole.Waiting) != 3 || !slices.Equal(short.Waiting, whole.Waiting[:1]) || got != "{3 4 map[lookback:2 paused:1]}" {
		t.Errorf("%s, with %+v of %+v", got, short.Waiting, whole.Waiting)
	}
	for _, name := range []string{"a", "b"} {
		decode[any](call(t, app, "PUT /api/control/cancel", `{"indexer":"`+name+`"}`), http.StatusOK)
	}
	if failed := decode[report.Failures](call(t, app, "GET /api/failures?limit=1", ""), http.StatusOK).Failed; len(failed) != 1 {
		t.Errorf("listed %+v", failed)
	}
}

func TestAMistypedNameIsExplainedAsThatAlone(t *testing.T) {
	app := apptest.Start(t, "a")
	for name, unknown := range map[string]bool{"a": false, "typo": true} {
		got := decode[report.Explanation](call(t, app, "GET /api/indexers/"+name, ""), http.StatusOK)
		if got.Unknown != unknown || slices.Equal(got.Story, []string{"The search service has no indexer named " + name + "."}) != unknown {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestAnActionsBodyMayComeFromAWindowsFile(t *testing.T) {
	app := apptest.Start(t, "a")
	const body = `{"Indexer": "a"}` + "\r\n"
	for _, saved := range []string{"\ufeff" + body, "\xff\xfe" + strings.Join(strings.Split(body, ""), "\x00") + "\x00"} {
		decode[any](call(t, app, "PUT /api/control/pause", saved), http.StatusOK)
	}
}

func TestAParametersNameMayBeInAnyLetterCase(t *testing.T) {
	app := apptest.StartServices(t, []string{"east", "west"}, "a")
	decode[any](call(t, app, "PUT /api/control/pause?Service=west", `{"indexer":"*"}`), http.StatusOK)
	for query, want := range map[string]int{"": 0, "?SERVICE=west": 1} {
		if status := decode[report.Status](call(t, app, "GET /api/status"+query, ""), http.StatusOK); len(status.Pauses) != want {
			t.Errorf("%q: %s has the pauses %v", query, status.Service, status.Pauses)
		}
	}
	decode[any](call(t, app, "POST /api/requests", `{"indexer":"a","id":"Up/7"}`), http.StatusAccepted)
	decode[any](call(t, app, "GET /api/indexers/a/requests?ID=Up%2F7", ""), http.StatusOK)
}
