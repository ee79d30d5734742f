package functions_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
)

const invocationID = "00000000-0000-4000-8000-00000000000a"

type answer struct {
	tb     testing.TB
	status int
	header http.Header
	body   string
}

// call sends a line such as "GET /api/status", with headers as names and values.
func call(tb testing.TB, app *apptest.App, line, body string, headers ...string) answer {
	tb.Helper()
	method, path, _ := strings.Cut(line, " ")
	req, err := http.NewRequest(method, app.URL+path, strings.NewReader(body))
	if err != nil {
		tb.Fatal(err)
	}
	req.Header.Set("X-Azure-Functions-InvocationId", invocationID)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	response, err := app.Client().Transport.RoundTrip(req)
	if err != nil {
		tb.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		tb.Fatal(err)
	}
	return answer{tb, response.StatusCode, response.Header, string(text)}
}

func decode[T any](a answer, status int) (value T) {
	a.tb.Helper()
	if err := json.Unmarshal([]byte(a.body), &value); err != nil || a.status != status {
		a.tb.Fatalf("answer %d %.300s (%v), want %d", a.status, a.body, err, status)
	}
	return value
}

func (a answer) wantProblem(status int, detail string) {
	a.tb.Helper()
	problem := decode[reply.Problem](a, status)
	if a.header.Get("Content-Type") != "application/problem+json" || problem.Status != status || !strings.Contains(problem.Detail, detail) {
		a.tb.Errorf("answer %s %s, want a problem with %q", a.header.Get("Content-Type"), a.body, detail)
	}
}

// wantDone checks for the reply that ends an invocation.
func (a answer) wantDone() {
	a.tb.Helper()
	if decode[map[string]any](a, http.StatusOK)["Outputs"] == nil || a.header.Get("Content-Type") != "application/json" {
		a.tb.Errorf("answer %s, want an object with Outputs", a.body)
	}
}

// batch is the host's envelope for messages m0, m1 and so on, enqueued at noon.
func batch(bodies ...string) string {
	var binary [][]byte
	var ids, times []string
	for i, body := range bodies {
		binary, ids, times = append(binary, []byte(body)), append(ids, fmt.Sprint("m", i)), append(times, apptest.Noon.Format(time.RFC3339))
	}
	text := func(value any) string {
		encoded, _ := json.Marshal(value)
		return string(encoded)
	}
	return text(map[string]map[string]string{
		"Data":     {"messages": text(binary)},
		"Metadata": {"MessageIdArray": text(ids), "EnqueuedTimeArray": text(times)},
	})
}

func wantState(t *testing.T, app *apptest.App, path string, want report.State) {
	t.Helper()
	if got := decode[report.Receipt](call(t, app, "GET "+path, ""), http.StatusOK); got.State != want {
		t.Errorf("%s: receipt %+v, want %s", path, got, want)
	}
}

func TestABatchIsDeferredAndThenDrainedAtTheReset(t *testing.T) {
	app := apptest.Start(t, "a", "b")
	app.Search.Spend(24 * time.Hour)
	call(t, app, "POST /dispatch", batch("a", "\xff\x00", `["A", "?", "b"]`, request.WakeBody)).wantDone()
	app.Skip(time.Minute)
	call(t, app, "POST /sample", "{}").wantDone()
	wantState(t, app, "/api/indexers/a/requests/m0", report.Waiting)
	if rejected := decode[report.Failures](call(t, app, "GET /api/failures", ""), http.StatusOK).Rejected; len(rejected) != 2 {
		t.Errorf("rejected %+v, want m1 and part of m2", rejected)
	}

	app.Skip(12 * time.Hour)
	call(t, app, "POST /reset", "{}").wantDone()
	if runs := app.Search.Record().Calls; len(runs) != 2 {
		t.Errorf("runs %+v, want one for each indexer", runs)
	}
	app.Tick(2)
	wantState(t, app, "/api/indexers/a/requests/m0", report.Served)
	wantState(t, app, "/api/indexers/b/requests/m2", report.Served)

	for line := range strings.Lines(app.Log()) {
		var entry struct{ Function, Invocation, Service string }
		if err := json.Unmarshal([]byte(line), &entry); err != nil || entry.Function == "" || entry.Invocation != invocationID || entry.Service != "contoso" {
			t.Errorf("log line %s lacks its function, invocation or service", line)
		}
	}
	if !strings.Contains(app.Log(), `"request_ids":["m0","m2"]`) {
		t.Errorf("the log lacks the request ids:\n%s", app.Log())
	}
}

func TestAnyIDFindsItsReceipt(t *testing.T) {
	app := apptest.Start(t, "a")
	for _, id := range []string{
		"plain", "..", "a/b", "a b+c", "100%25?x=1#y", "line\nbreak", "o'brien|é", strings.Repeat("漢", request.MaxIDLength),
		"https://store.blob.core.windows.net/c//../report%20one.pdf/",
	} {
		body, _ := json.Marshal(request.Request{Indexer: "a", ID: id})
		sent := call(t, app, "POST /api/requests", string(body))
		link := decode[api.Accepted](sent, http.StatusAccepted).Receipts[0].URL
		if sent.header.Get("Location") != link {
			t.Errorf("Location is %q, want %q", sent.header.Get("Location"), link)
		}
		paths := []string{link, fmt.Sprintf("/API/indexers/A/requests/%s", percentEncode(id))}
		if !strings.ContainsAny(id, "%\n ") {
			paths = append(paths, "/api/indexers/a/requests/"+id)
		}
		for _, path := range paths {
			if got := decode[report.Receipt](call(t, app, "GET "+path, ""), http.StatusOK); got.ID != id {
				t.Errorf("%s gave the receipt of %q", path, got.ID)
			}
		}
	}
}

func percentEncode(text string) string {
	return "%" + strings.ReplaceAll(fmt.Sprintf("% x", text), " ", "%")
}

func TestBadCallsGetProblemsAndRecordNothing(t *testing.T) {
	app := apptest.Start(t, "a")
	for _, c := range []struct {
		line, body string
		status     int
		detail     string
	}{
		{"POST /api/requests", "", 400, "empty"},
		{"POST /api/requests", `["a", "?"]`, 400, "item 2"},
		{"POST /api/requests", "a" + strings.Repeat(" ", request.MaxMessageBytes), 413, "256 KB"},
		{"POST /api/requests", `["a", {"indexer":"a","service":"other"}]`, 422, `"other" is not configured`},
		{"GET /api/requests", "", 405, "takes POST"},
		{"GET /api/indexers/a/requests/none", "", 404, "no request with this id"},
		{"GET /api/indexers/a/requests", "", 400, "give the request's id"},
		{"GET /api/indexers/a'/requests/x", "", 400, "indexer name"},
		{"GET /api/nothing", "", 404, "no such route"},
		{"PUT /api/control/retry", "[]", 400, "empty array"},
		{"PUT /api/control/policy", "rules:\n- macth: a", 400, "line 2: unknown key"},
	} {
		call(t, app, c.line, c.body).wantProblem(c.status, c.detail)
	}
	if status := decode[report.Status](call(t, app, "GET /api/status", ""), http.StatusOK); len(status.Waiting) > 0 {
		t.Errorf("%+v waits", status.Waiting)
	}
}

func TestTriggersAreOutOfReachOfHTTPCallers(t *testing.T) {
	app := apptest.Start(t, "a")
	for _, function := range []string{"sample", "dispatch", "reset"} {
		for _, path := range []string{"/api/", "/api/../", "/api/requests/%2e%2e/%2E%2E/", "/api/requests/..%2f..%2f", "//"} {
			call(t, app, "POST "+path+function, batch("a")).wantProblem(http.StatusNotFound, "no such route")
		}
		// As it would arrive if a proxy had resolved such a path.
		for _, header := range []string{"x-ms-invocation-id", "X-Forwarded-For", "X-Forwarded-Host", "Origin"} {
			call(t, app, "POST /"+function, batch("a"), header, "").wantProblem(http.StatusNotFound, "no such route")
		}
	}
	if app.Log() != "" {
		t.Errorf("something ran:\n%s", app.Log())
	}
}

func TestControlIsOutOfReachOfTheMethodsOfAPI(t *testing.T) {
	app := apptest.Start(t)
	rules := func() int { return len(decode[plan.Policy](call(t, app, "GET /api/policy", ""), http.StatusOK).Rules) }
	for _, method := range []string{"GET ", "POST "} {
		for _, path := range []string{"/api/control/policy", "/api/policy/../control/policy", "/api/policy/%2e%2e%2fcontrol/policy", "/control"} {
			if got := call(t, app, method+path, "- match: a", "X-HTTP-Method-Override", "PUT"); got.status < 400 || rules() != 0 {
				t.Fatalf("%s%s answered %d", method, path, got.status)
			}
		}
	}
	if got := call(t, app, "PUT /api/control/policy", "- match: a"); got.status != http.StatusOK || rules() != 1 {
		t.Errorf("PUT answered %d %s", got.status, got.body)
	}
}

func TestAnOutageFailsTheBatchAndKeepsItsCauseForTheLog(t *testing.T) {
	app := apptest.Start(t, "a")
	app.BeforeRead(func(context.Context) error { return errors.New("inner detail") })
	for line, body := range map[string]string{"POST /dispatch": batch("a"), "POST /api/requests": "a", "POST /sample": "", "GET /api/status": ""} {
		got := call(t, app, line, body)
		got.wantProblem(http.StatusServiceUnavailable, invocationID)
		if strings.Contains(got.body, "inner detail") {
			t.Errorf("%s shows the cause: %s", line, got.body)
		}
	}
	if count := strings.Count(app.Log(), "inner detail"); count != 4 {
		t.Errorf("the cause is logged %d times, want 4", count)
	}
}

func TestAPanicFailsOnlyItsInvocation(t *testing.T) {
	app := apptest.Start(t, "a")
	app.BeforeRead(func(context.Context) error { panic("planted") })
	call(t, app, "POST /dispatch", batch("a")).wantProblem(http.StatusInternalServerError, invocationID)
	if !strings.Contains(app.Log(), "panic: planted") {
		t.Errorf("the log lacks the panic:\n%s", app.Log())
	}
	app.BeforeRead(nil)
	call(t, app, "POST /dispatch", batch("a")).wantDone()
}

func TestEveryInvocationHasADeadlineWellInsideTheLock(t *testing.T) {
	app := apptest.Start(t, "a")
	app.BeforeRead(func(ctx context.Context) error {
		if deadline, set := ctx.Deadline(); !set || time.Until(deadline) > 150*time.Second {
			return errors.New("no near deadline")
		}
		return nil
	})
	call(t, app, "POST /dispatch", batch("a")).wantDone()
	call(t, app, "POST /reset", "").wantDone()
	decode[report.Status](call(t, app, "GET /api/status", ""), http.StatusOK)
}
