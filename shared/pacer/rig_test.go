package pacer_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/standin"
)

const day = 24 * time.Hour

// rig is an engine, the stand-in and the memory store, on a clock that the test moves.
type rig struct {
	*pacer.Pacer
	pacer.Fleet
	t       testing.TB
	now     time.Time
	tick    time.Duration
	model   *standin.Model
	store   *countedStore
	service *meddler
	wakes   []time.Time
	sent    int
	events  []pacer.Event
}

func newRig(t testing.TB, service standin.Config, lookback time.Duration, indexers ...string) *rig {
	r := &rig{t: t, now: time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC), tick: time.Minute, store: &countedStore{Store: ledger.NewMemory()}}
	r.model = standin.New(service, func() time.Time { return r.now })
	r.model.Add(indexers...)
	r.service = &meddler{Service: r.model}
	r.Pacer = pacer.New(pacer.Config{
		Service: "contoso", Store: r.store, Search: r.service, Tick: r.tick, Serial: true,
		Defaults: plan.Defaults{Lookback: lookback, RunsAtOnce: plan.DefaultRunsAtOnce},
		Wake: func(_ context.Context, after time.Duration) error {
			r.wakes = append(r.wakes, r.now.Add(after))
			return nil
		},
		Publish: func(_ context.Context, bodies [][]byte) error {
			for _, body := range bodies {
				r.events = append(r.events, pacer.Event{})
				r.ok(json.Unmarshal(body, &r.events[len(r.events)-1]))
			}
			return nil
		},
	})
	r.Fleet = pacer.Fleet{r.Pacer}
	r.ok(r.Sample(t.Context()))
	return r
}

func names(n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprintf("tenant-%04d", i)
	}
	return list
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) equal(want, got any) {
	r.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		r.t.Errorf("at %s (-want +got)\n%s", r.now.Format(time.Stamp), diff)
	}
}

// ticket names a request.
type ticket struct{ indexer, id string }

func (r *rig) message(body string) request.Message {
	r.sent++
	return request.Message{ID: fmt.Sprint("m", r.sent), Body: []byte(body), Enqueued: r.now}
}

// change alters a source and sends a request for it.
func (r *rig) change(indexer string, work time.Duration) ticket {
	r.t.Helper()
	documents := 1 + int(work/(4*time.Second))
	r.model.Change(indexer, documents, work)
	message := r.message(fmt.Sprintf(`{"indexer": %q, "documents": %d}`, indexer, documents))
	r.dispatch(message)
	return ticket{indexer, message.ID}
}

func (r *rig) dispatch(messages ...request.Message) {
	r.t.Helper()
	r.ok(r.Dispatch(r.t.Context(), messages))
}

// wait moves the clock, with every tick and wake-up on the way.
func (r *rig) wait(length time.Duration) {
	r.t.Helper()
	for end := r.now.Add(length); ; {
		next := r.now.Truncate(r.tick).Add(r.tick)
		slices.SortFunc(r.wakes, time.Time.Compare)
		waking := len(r.wakes) > 0 && r.wakes[0].Before(next)
		if waking {
			next = r.wakes[0]
		}
		if next.After(end) {
			r.now = end
			return
		}
		if r.now = next; waking {
			r.wakes = r.wakes[1:]
			r.dispatch(r.message(request.WakeBody))
		} else {
			r.ok(r.Sample(r.t.Context()))
		}
	}
}

func (r *rig) waitForReset() { r.wait(r.now.Truncate(day).Add(day).Sub(r.now)) }

func (r *rig) receipt(of ticket) report.Receipt {
	r.t.Helper()
	receipt, err := r.Receipt(r.t.Context(), of.indexer, of.id)
	r.ok(err)
	return receipt
}

// expect checks a request's state, followed by its reason if it has one.
func (r *rig) expect(of ticket, want string) {
	r.t.Helper()
	receipt := r.receipt(of)
	r.equal(want, strings.TrimSpace(string(receipt.State)+" "+receipt.Reason))
}

func (r *rig) status() report.Status {
	r.t.Helper()
	status, err := r.Status(r.t.Context())
	r.ok(err)
	return status
}

// runs lists the runs that the engine started.
func (r *rig) runs() []standin.Run {
	return slices.DeleteFunc(slices.Clone(r.model.Record().Runs), func(run standin.Run) bool { return run.Outside })
}

func (r *rig) contains(text, part string) {
	r.t.Helper()
	if !strings.Contains(text, part) {
		r.t.Errorf("%q lacks %q", text, part)
	}
}

// meddler counts the calls to the service, and lets a test change the answers.
type meddler struct {
	search.Service
	calls   int
	runtime func(search.Runtime) (search.Runtime, error)
	run     func(run func() error) error
	// execution changes each entry of a status.
	execution func(indexer string, e *search.Execution)
}

func (m *meddler) Runtime(ctx context.Context) (search.Runtime, error) {
	m.calls++
	runtime, err := m.Service.Runtime(ctx)
	if m.runtime != nil {
		return m.runtime(runtime)
	}
	return runtime, err
}

func (m *meddler) Run(ctx context.Context, name string) error {
	m.calls++
	run := func() error { return m.Service.Run(ctx, name) }
	if m.run != nil {
		return m.run(run)
	}
	return run()
}

func (m *meddler) Status(ctx context.Context, name string) (search.Status, error) {
	m.calls++
	status, err := m.Service.Status(ctx, name)
	if m.execution != nil {
		status.Executions = slices.Clone(status.Executions)
		for i := range status.Executions {
			m.execution(name, &status.Executions[i])
		}
	}
	return status, err
}

func (m *meddler) Indexer(ctx context.Context, name string) (search.Indexer, error) {
	m.calls++
	return m.Service.Indexer(ctx, name)
}

type countedStore struct {
	ledger.Store
	trips int
}

func (s *countedStore) Get(ctx context.Context, in ledger.Partition, key string) (ledger.Row, error) {
	s.trips++
	return s.Store.Get(ctx, in, key)
}

func (s *countedStore) Scan(ctx context.Context, in ledger.Partition, query ledger.Query) ([]ledger.Row, error) {
	s.trips++
	return s.Store.Scan(ctx, in, query)
}

func (s *countedStore) Write(ctx context.Context, in ledger.Partition, write ledger.Write) (string, error) {
	s.trips++
	return s.Store.Write(ctx, in, write)
}

var partitions = []ledger.Partition{
	{Table: ledger.StateTable, Key: "contoso"},
	{Table: ledger.ReceiptsTable, Key: "contoso"},
	{Table: ledger.RunsTable, Key: "contoso"},
	{Table: ledger.SamplesTable, Key: "contoso"},
	{Table: ledger.HistoryTable, Key: "contoso|rejected"},
	{Table: ledger.HistoryTable, Key: "contoso|usage"},
}

func (r *rig) rows(in ledger.Partition) []ledger.Row {
	r.t.Helper()
	rows, err := r.store.Scan(r.t.Context(), in, ledger.Query{})
	r.ok(err)
	return rows
}
