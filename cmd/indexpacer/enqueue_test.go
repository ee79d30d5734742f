package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/sender"
	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/infra/local/beacon"
	"github.com/indexpacer/indexpacer/infra/local/broker/brokertest"
	"github.com/indexpacer/indexpacer/shared/bus"
	"github.com/indexpacer/indexpacer/shared/request"
)

// deliver plays the host: it hands count messages from the queue to the app.
func deliver(t *testing.T, connection, queue string, count int, app *apptest.App) (bodies []string) {
	t.Helper()
	client, err := bus.Connection{ConnectionString: connection}.Client()
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close(t.Context())
	receiver, err := client.NewReceiverForQueue(queue, nil)
	if err != nil {
		t.Fatal(err)
	}
	for range count {
		received, err := receiver.ReceiveMessages(t.Context(), 1, nil)
		if err == nil {
			err = app.Engine.Dispatch(t.Context(), []request.Message{{ID: received[0].MessageID, Body: received[0].Body}})
		}
		if err == nil {
			err = receiver.CompleteMessage(t.Context(), received[0], nil)
		}
		if err != nil {
			t.Fatal(err)
		}
		bodies = append(bodies, string(received[0].Body))
	}
	return bodies
}

func wantReceiptsAt(t *testing.T, urls ...string) {
	t.Helper()
	for _, url := range urls {
		response, err := http.Get(url)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != http.StatusOK {
			t.Errorf("%s answers %s", url, response.Status)
		}
	}
}

func TestEnqueueSendsToTheQueue(t *testing.T) {
	const queue = "changes"
	app, connection := apptest.Start(t, "a", "b", "c"), brokertest.ConnectionString(t, queue)
	sh := newShell(t, "ServiceBus="+connection, "INDEXPACER_QUEUE="+queue, "INDEXPACER_URL="+app.URL)
	named := sh.run(0, "enqueue", "A", "--id", "up/7 é", "--documents", "012", "--priority", "High").
		remarks("Target: queue changes at 127.0.0.1:", "(ServiceBus)", "Sent 1 request.")

	sh.env = nil
	publishLocal(t, beacon.Info{URL: app.URL, ServiceBus: connection, Queue: queue})
	sh.run(exitFailure, "enqueue", "a", "--service", "typo").remarks(`"typo" is not configured, so nothing was sent`)
	piped := sh.piping("\ufeffIndexer;Documents\r\nB;5\r\nc;\r\n").run(0, "enqueue", "--documents", "9").remarks("(indexpacer local)")

	want := []string{
		`{"indexer":"a","id":"up/7 é","documents":12,"priority":"high"}`, `{"indexer":"b","documents":5}`, `{"indexer":"c","documents":9}`,
	}
	if diff := cmp.Diff(want, deliver(t, connection, queue, len(want), app)); diff != "" {
		t.Errorf("messages (-want +got):\n%s", diff)
	}
	urls := strings.Fields(named.stdout + piped.stdout)
	if len(urls) != len(want) || strings.Contains(named.stderr+piped.stderr, "SharedAccessKey") {
		t.Errorf("printed %q, and remarked %q", urls, named.stderr+piped.stderr)
	}
	wantReceiptsAt(t, urls...)
}

func TestEnqueuePostsALongListInParts(t *testing.T) {
	app := apptest.Start(t, "a")
	list := fileWith(t, "list.txt", strings.Repeat("a\n", 600))
	args := []string{"enqueue", "--file", list, "--id", strings.Repeat("x", 1000), "--json"}
	sh := newShell(t, "INDEXPACER_URL="+app.URL)

	var sent []sender.Sent
	if err := json.Unmarshal([]byte(sh.run(0, args...).stdout), &sent); err != nil || len(sent) != 600 {
		t.Fatalf("%d receipts, error %v", len(sent), err)
	}
	wantReceiptsAt(t, sent[599].URL)

	var calls atomic.Int32
	failing := serverWith(t, func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) > 1 {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		app.Config.Handler.ServeHTTP(w, r)
	})
	partial := sh.run(exitFailure, append(args, "--url", failing)...)
	if err := json.Unmarshal([]byte(partial.stdout), &sent); err != nil {
		t.Fatal(err)
	}
	partial.remarks(fmt.Sprintf("sent only the first %d of 600", len(sent)), "502")
}

func TestEnqueueSendsNothingIfAnythingIsWrong(t *testing.T) {
	app := apptest.Start(t, "a")
	sh := newShell(t, "INDEXPACER_URL="+app.URL)
	sh.run(exitUsage, "enqueue", "a", "b c").remarks(`indexer name "b c"`)
	sh.run(exitUsage, "enqueue", "a", "--priority", "urgent").remarks("not high, normal or low")
	sh.run(exitUsage, "enqueue", "a", "--documents=-1").remarks("--documents")
	sh.run(exitUsage, "enqueue", fileWith(t, "list.csv", "a")).remarks("put --file before it")
	sh.run(exitUsage, "enqueue", "a", "--documents").remarks("a number must follow")
	sh.run(exitFailure, "enqueue").remarks("stdin: the list names no indexer")
	sh.piping("a\n?\n").run(exitFailure, "enqueue", "a", "-").remarks("stdin: line 2:")
	sh.run(exitFailure, "enqueue", "a", "-f", "missing.txt").remarks("missing.txt")
	sh.env = append(sh.env, "ServiceBus=nonsense")
	sh.run(exitFailure, "enqueue", "a").remarks("ServiceBus: not a connection string")
	sh.run(0, "status").prints("Nothing is waiting.")
}

func TestAPatternSaysWhyTheServiceCouldNotBeListed(t *testing.T) {
	app, sh := startApp(t, "a")
	app.Skip(time.Hour) // past any list that the app has kept
	app.Search.Throttle(1, http.StatusForbidden)
	sh.run(exitFailure, "enqueue", "a*").remarks("search service answered 403")
}

func TestEnqueueNamesAHintThatIsNoCountAndSendsTheRequest(t *testing.T) {
	_, sh := startApp(t, "a", "b", "c", "d")
	sh.piping("indexer,documents\na,infinity\nb,#REF!\nc,12\nd,\n").run(0, "enqueue").
		remarks(`documents is not a count in 2 requests, and is left out: a has "infinity", b has "#REF!"`, "Sent 4 requests")
	sh.piping(`[{"indexer": "a", "documents": -5}]`).run(0, "enqueue").remarks(`a has "-5"`, "Sent 1 request")
	if said := sh.piping("indexer,documents\na,0\nb,\n").run(0, "enqueue").stderr; strings.Contains(said, "documents") {
		t.Errorf("remarked %q", said)
	}
}
