package local_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/data/aztables"

	"github.com/indexpacer/indexpacer"
	"github.com/indexpacer/indexpacer/infra/local/azurite"
	"github.com/indexpacer/indexpacer/infra/local/azurite/azuritetest"
	"github.com/indexpacer/indexpacer/infra/local/broker"
	"github.com/indexpacer/indexpacer/infra/local/broker/brokertest"
	"github.com/indexpacer/indexpacer/infra/local/fastclock"
	"github.com/indexpacer/indexpacer/infra/local/host"
	"github.com/indexpacer/indexpacer/shared/bus"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/standin"
)

const (
	queueName = "requests"
	searchKey = "test-key"
)

// noon is far from a reset, which a test on real time could run into.
var noon = time.Date(2026, time.March, 10, 12, 0, 0, 0, time.UTC)

// setup describes a rig. Zero values stand for one instance, real time, no
// look-back and the app's own defaults.
type setup struct {
	instances, indexers int
	start               time.Time
	search              standin.Config
	tick, lookback      time.Duration
	runsAtOnce          int
	maxDeliveries       int
	// onRun hears of each search.run as it arrives.
	onRun func()
	// prepare runs before any instance starts.
	prepare func(*rig)
	// quiet leaves the timers and the queue off, for the test to fire or start.
	quiet bool
}

// rig is the real stack, laid open: Azurite, the broker and handler processes,
// with the stand-in in this process so that tests can read its record.
type rig struct {
	testing.TB
	clock     *fastclock.Clock
	setup     setup
	search    *standin.Model
	searchURL string
	// These reach storage and the broker even while the app is cut off from them.
	tables *ledger.Tables
	direct bus.Connection
	queue  *bus.Queue
	// The app reaches storage and the broker through these.
	storageLine, brokerLine *line
	instances               []*instance
	searchCalls             atomic.Int64
}

// instance is one host with its handler process.
type instance struct {
	url  string
	host *host.Host
	// recorded counts the requests that its log has told of.
	recorded atomic.Int64

	mu     sync.Mutex
	events []event
}

type event struct {
	Event, Message, Indexer, Reason, Error string
	Pid, Requests                          int
	Estimate                               float64 `json:"estimate_s"`
}

func newRig(tb testing.TB, s setup) *rig {
	tb.Helper()
	r := &rig{TB: tb, setup: s, clock: fastclock.New()}
	if !s.start.IsZero() {
		r.clock.Set(s.start, 1)
	}
	storage := azuritetest.Start(tb)
	tables, err := aztables.NewServiceClientFromConnectionString(azurite.ConnectionString(storage.Address), nil)
	must(tb, err)
	r.tables = ledger.NewTables(tables)
	queue := brokertest.Start(tb, broker.Options{Queue: queueName, MaxDeliveries: s.maxDeliveries})
	r.storageLine, r.brokerLine = newLine(tb, storage.Address), newLine(tb, queue.Address)
	r.direct = bus.Connection{ConnectionString: broker.ConnectionString(queue.Address)}
	r.queue, err = bus.Open(r.direct, queueName)
	must(tb, err)
	tb.Cleanup(func() { _ = r.queue.Close(context.Background()) })

	s.search.APIKey = searchKey
	r.search = standin.New(s.search, r.clock.Now)
	for i := range s.indexers {
		r.search.Add(tenant(i))
	}
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.searchCalls.Add(1)
		if s.onRun != nil && path.Base(request.URL.Path) == "search.run" {
			s.onRun()
		}
		r.search.Handler().ServeHTTP(w, request)
	}))
	tb.Cleanup(service.Close)
	r.searchURL = service.URL
	if s.prepare != nil {
		s.prepare(r)
	}
	for range max(1, s.instances) {
		in := r.startInstance()
		r.instances = append(r.instances, in)
		in.host.Fire(r.Context(), "sample")
		if !s.quiet {
			in.host.Listen()
		}
	}
	return r
}

// startInstance starts a handler, and invokes nothing.
func (r *rig) startInstance() *instance {
	s, in := r.setup, &instance{}
	tick := cmp.Or(s.tick, 250*time.Millisecond)
	serviceBus := broker.ConnectionString(r.brokerLine.address())
	env := []string{
		"SEARCH_ENDPOINT=" + r.searchURL,
		"SEARCH_API_KEY=" + searchKey,
		"AzureWebJobsStorage=" + azurite.ConnectionString(r.storageLine.address()),
		"ServiceBus=" + serviceBus,
		"INDEXPACER_QUEUE=" + queueName,
		"INDEXPACER_LOOKBACK=" + s.lookback.String(),
		"INDEXPACER_TICK=" + tick.String(),
		"INDEXPACER_LOG_LEVEL=debug",
	}
	if s.runsAtOnce > 0 {
		env = append(env, fmt.Sprint("INDEXPACER_RUNS_AT_ONCE=", s.runsAtOnce))
	}
	h, err := host.Start(r.Context(), host.Config{
		App: indexpacer.App, Executable: binary(), Env: env, Log: in,
		Bus:   bus.Connection{ConnectionString: serviceBus},
		Clock: r.clock, Periods: map[string]time.Duration{"sample": tick},
	})
	must(r, err)
	front := httptest.NewServer(h)
	r.Cleanup(func() {
		front.Close()
		h.Stop()
		if r.Failed() {
			news := slices.DeleteFunc(in.events, func(e event) bool { return e.Event == "sampled" })
			for _, e := range news[max(0, len(news)-10):] {
				r.Log(in.url, e.Event, e.Indexer, e.Reason, e.Message, e.Error)
			}
		}
	})
	in.url, in.host = front.URL, h
	return in
}

func (in *instance) Write(line []byte) (int, error) {
	var e event
	if json.Unmarshal(line, &e) != nil {
		e.Message = string(line)
	}
	if e.Event == "recorded" {
		in.recorded.Add(int64(e.Requests))
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.events = append(in.events, e)
	return len(line), nil
}

// logged returns the events of one kind so far.
func (in *instance) logged(kind string) []event {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(in.events), func(e event) bool { return e.Event != kind })
}

func (r *rig) logged(kind string) (all []event) {
	for _, in := range r.instances {
		all = append(all, in.logged(kind)...)
	}
	return all
}

// sent is a request that the broker has acknowledged.
type sent struct {
	indexer, id string
	// changed is when its source changed, just before it was sent.
	changed time.Time
}

func (s sent) String() string {
	return fmt.Sprintf("%s of %s, changed at %s,", s.id, s.indexer, s.changed.Format(time.StampMicro))
}

// request changes each indexer's source by so much work, and says so on the queue.
func (r *rig) request(work time.Duration, indexers ...string) []sent {
	r.Helper()
	requests := make([]sent, len(indexers))
	bodies := make([][]byte, len(indexers))
	for i, indexer := range indexers {
		r.search.Change(indexer, 1, work)
		requests[i] = sent{indexer: indexer, changed: r.clock.Now()}
		bodies[i] = fmt.Appendf(nil, `{"indexer": %q}`, indexer)
	}
	ids, err := r.queue.Send(r.Context(), bodies...)
	must(r, err)
	for i, id := range ids {
		requests[i].id = id
	}
	return requests
}

func (in *instance) receipt(request sent) (report.Receipt, error) {
	return call[report.Receipt](http.MethodGet, in.url+"/api/indexers/"+request.indexer+"/requests/"+request.id, "")
}

func (r *rig) status() report.Status {
	r.Helper()
	status, err := call[report.Status](http.MethodGet, r.instances[0].url+"/api/status", "")
	must(r, err)
	return status
}

// awaitTicks waits until every instance has sampled n more times.
func (r *rig) awaitTicks(n int) {
	r.Helper()
	for _, in := range r.instances {
		want := len(in.logged("sampled")) + n
		await(r, "sample has run", func() bool { return len(in.logged("sampled")) >= want })
	}
}

// skip moves the service's clock forward, and waits for the app to notice.
func (r *rig) skip(d time.Duration) {
	r.Helper()
	r.clock.Set(r.clock.Now().Add(d), 1)
	r.awaitTicks(1)
}

// settle skips a minute at a time until nothing runs or waits.
func (r *rig) settle() {
	r.Helper()
	await(r, "nothing runs or waits", func() bool {
		r.skip(time.Minute)
		status := r.status()
		return len(status.Running)+len(status.Waiting) == 0
	})
}

func (r *rig) awaitWaiting(requests int) {
	r.Helper()
	await(r, fmt.Sprint(requests, " requests wait"), func() bool {
		waiting := 0
		for _, wait := range r.status().Waiting {
			waiting += wait.Requests
		}
		return waiting == requests
	})
}
