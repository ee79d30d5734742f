package host

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/google/go-cmp/cmp"

	"github.com/indexpacer/indexpacer"
	"github.com/indexpacer/indexpacer/infra/local/child"
)

func settings(name string) string { return map[string]string{"INDEXPACER_QUEUE": "q"}[name] }

func realApp(t *testing.T) *app {
	t.Helper()
	a, err := loadApp(indexpacer.App, settings)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestTimersFollowUTC(t *testing.T) {
	evening := time.Date(2026, time.March, 10, 18, 30, 10, 0, time.FixedZone("west", -5*3600))
	next := map[string]string{}
	for _, timer := range realApp(t).timers {
		next[timer.name] = timer.schedule.Next(evening).UTC().Format(time.DateTime)
	}
	if diff := cmp.Diff(map[string]string{"sample": "2026-03-10 23:31:00", "reset": "2026-03-11 00:00:00"}, next); diff != "" {
		t.Error(diff)
	}
}

func TestWhatCannotBePlayedIsRefused(t *testing.T) {
	hostFile, _ := fs.ReadFile(indexpacer.App, "host.json")
	for binding, want := range map[string]string{
		`"type": "blobTrigger"`:                         "no blobTrigger",
		`"type": "timerTrigger", "schedule": "* * * *"`: "6 fields",
		`"type": "serviceBusTrigger", "queueName": "q"`: "binary batches",
		`"type": "httpTrigger", "route": "a/{n:int}"`:   "{n:int}",
		`"type": "serviceBusTrigger", "queueName": "%UNSET%", "dataType": "binary", "cardinality": "many"`: "UNSET",
	} {
		_, err := loadApp(fstest.MapFS{
			"host.json":                 {Data: hostFile},
			"functions/f/function.json": {Data: []byte(`{"bindings": [{` + binding + `}]}`)},
		}, settings)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "f/function.json") {
			t.Errorf("%s: got %v, want %q and the file's name", binding, err, want)
		}
	}
}

func TestOnlyRoutedRequestsFromThisMachineReachTheHandler(t *testing.T) {
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.RequestURI, " for ", r.Header.Get("X-Forwarded-Host"))
	}))
	defer backend.Close()
	alive := &instance{Process: &child.Process{}, address: backend.Listener.Addr().String()}
	h := &Host{app: realApp(t), transport: &http.Transport{}, handler: &handler{current: alive}}

	for _, c := range []struct {
		request, host, origin string
		want                  int
	}{
		{"GET /api/status", "127.0.0.1:7071", "", 200},
		{"POST /api/requests?x=1", "LocalHost:7071", "http://localhost:7071", 200},
		{"GET /api/indexers/a/requests/b%2Fc", "[::1]:7071", "", 200},
		{"PUT /api/control/policy", "localhost", "", 200},
		{"GET /api/dashboard", "localhost", "", 200},
		{"GET /api/dashboard/main.js", "localhost", "", 404},
		{"GET /", "localhost", "", 302},

		{"POST /sample", "localhost", "", 404},
		{"POST /api/dispatch", "localhost", "", 404},
		{"POST /api/control/policy", "localhost", "", 404},
		{"PUT /api/control", "localhost", "", 404},
		{"PUT /api/control/policy/more", "localhost", "", 404},
		{"GET /api/dashboard/../status", "localhost", "", 404},
		{"GET /api", "localhost", "", 404},
		{"DELETE /api/status", "localhost", "", 404},

		{"GET /api/status", "rebound.example:7071", "", 403},
		{"GET /api/status", "localhost.example", "", 403},
		{"POST /api/requests", "localhost:7071", "https://site.example", 403},
		{"POST /api/requests", "localhost:7071", "http://localhost:3000", 403},
		{"POST /api/requests", "localhost:7071", "null", 403},
	} {
		method, target, _ := strings.Cut(c.request, " ")
		request, reply := httptest.NewRequest(method, target, nil), httptest.NewRecorder()
		request.Host = c.host
		request.Header.Set("Origin", c.origin)
		h.ServeHTTP(reply, request)
		if passed := reply.Body.String() == target+" for "+c.host; reply.Code != c.want || passed != (c.want == 200) {
			t.Errorf("%+v: got %d %s", c, reply.Code, reply.Body)
		}
	}
}

func TestBatchHasTheHostsForm(t *testing.T) {
	enqueued := time.Date(2026, time.January, 15, 10, 5, 1, 123e6, time.UTC)
	data, metadata, err := batchData([]*azservicebus.ReceivedMessage{
		{MessageID: "a", Body: []byte{0xff, 0xfe}, EnqueuedTime: &enqueued, DeliveryCount: 1, ContentType: new("text/plain")},
		{MessageID: `"b"`, EnqueuedTime: &enqueued, DeliveryCount: 3},
	}, func(t time.Time) time.Time { return t.Add(-time.Hour) })
	if err != nil {
		t.Fatal(err)
	}
	got := []any{data, metadata["MessageIdArray"], metadata["EnqueuedTimeArray"], metadata["DeliveryCountArray"], metadata["ContentTypeArray"]}
	want := []any{`["//4=",""]`, `["a","\"b\""]`, `["2026-01-15T09:05:01.123+00:00","2026-01-15T09:05:01.123+00:00"]`, `[1,3]`, `["text/plain",null]`}
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}
