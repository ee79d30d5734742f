package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
)

func open(store ledger.Store, in ledger.Partition) *ledger.Ledger {
	return ledger.New(store, in.Key, plan.Defaults{Lookback: time.Second})
}

func ask(tx *ledger.Tx, name string) {
	ix := tx.Edit(name)
	ix.Demand = ix.Demand.With(plan.Batch{First: noon, Last: noon, Requests: 1}, time.Time{})
	tx.EditService().Today.Requests++
}

// summary lists the total of requests, and then each active indexer's.
func summary(t *testing.T, l *ledger.Ledger) (lines []string) {
	t.Helper()
	ok(t, l.View(t.Context(), func(state *ledger.State) {
		lines = append(lines, fmt.Sprint(state.Service().Today.Requests))
		for _, ix := range state.Snapshot().Active {
			lines = append(lines, fmt.Sprint(ix.Name, " ", ix.Demand.Total().Requests, " ", ix.Terms.Tenant))
		}
	}))
	return lines
}

func instancesShareState(t *testing.T, store ledger.Store, in ledger.Partition) {
	a, b := open(store, in), open(store, in)
	// Neither catches up first, so each write but the first meets a conflict.
	ok(t, a.Update(t.Context(), func(tx *ledger.Tx) { ask(tx, "y"); ask(tx, "z") }))
	ok(t, b.Update(t.Context(), func(tx *ledger.Tx) { ask(tx, "y"); ask(tx, "x") }))
	ok(t, a.Update(t.Context(), func(tx *ledger.Tx) { tx.SetPolicy(plan.Policy{Rules: []plan.Rule{{Match: "x", Tenant: "acme"}}}) }))
	ok(t, a.Update(t.Context(), func(tx *ledger.Tx) { tx.Erase("z") }))

	for _, l := range []*ledger.Ledger{a, b, open(store, in)} {
		ok(t, l.CatchUp(t.Context()))
		equal(t, []string{"4", "x 1 acme", "y 2 y"}, summary(t, l))
	}
}

// spy watches a store, and can fail or repeat its writes.
type spy struct {
	ledger.Store
	// scanned counts the rows in the ranges that were scanned, as Azure does.
	scanned int
	failure error
	resend  bool
}

func (s *spy) Scan(ctx context.Context, in ledger.Partition, query ledger.Query) ([]ledger.Row, error) {
	s.scanned += len(must(s.Store.Scan(ctx, in, ledger.Query{From: query.From, Below: query.Below})))
	return s.Store.Scan(ctx, in, query)
}

func (s *spy) Write(ctx context.Context, in ledger.Partition, write ledger.Write) (string, error) {
	if s.failure != nil {
		return "", s.failure
	}
	if s.resend {
		_, _ = s.Store.Write(ctx, in, write)
	}
	return s.Store.Write(ctx, in, write)
}

var partition = ledger.Partition{Table: ledger.StateTable, Key: "service"}

// distant is a store whose reads take a second, and answer as of their beginning.
type distant struct{ ledger.Store }

func (d distant) Get(ctx context.Context, in ledger.Partition, key string) (ledger.Row, error) {
	defer func() { <-time.After(time.Second) }()
	return d.Store.Get(ctx, in, key)
}

func TestCallersShareACatchUpThatBeganAfterThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := ledger.NewMemory()
		writer, reader := open(store, partition), open(distant{store}, partition)
		var callers sync.WaitGroup
		callers.Go(func() { ok(t, reader.CatchUp(t.Context())) })
		synctest.Wait()
		// The read under way has missed this.
		ok(t, writer.Update(t.Context(), func(tx *ledger.Tx) { ask(tx, "a") }))

		began := time.Now()
		for range 20 {
			callers.Go(func() {
				ok(t, reader.CatchUp(t.Context()))
				equal(t, []string{"1", "a 1 a"}, summary(t, reader))
			})
		}
		callers.Wait()
		equal(t, 2*time.Second, time.Since(began))
	})
}

func TestCatchingUpReadsOnlyWhatChanged(t *testing.T) {
	store := &spy{Store: ledger.NewMemory()}
	writer, reader := open(store, partition), open(store, partition)
	for i := range 500 {
		ok(t, writer.Update(t.Context(), func(tx *ledger.Tx) { ask(tx, fmt.Sprint("tenant-", i)) }))
	}
	ok(t, reader.CatchUp(t.Context()))
	ok(t, writer.Update(t.Context(), func(tx *ledger.Tx) { ask(tx, "tenant-7") }))

	store.scanned = 0
	ok(t, reader.CatchUp(t.Context()))
	equal(t, 1, store.scanned)
	equal(t, summary(t, writer), summary(t, reader))

	// These pass the end of the ring.
	for i := range 100 {
		ok(t, writer.Update(t.Context(), func(tx *ledger.Tx) { ask(tx, fmt.Sprint("tenant-", i)) }))
	}
	store.scanned = 0
	ok(t, reader.CatchUp(t.Context()))
	equal(t, 128, store.scanned)
	equal(t, summary(t, writer), summary(t, reader))

	// A commit too large for the journal is found all the same.
	ok(t, writer.Update(t.Context(), func(tx *ledger.Tx) {
		ask(tx, "tenant-8")
		tx.Edit("tenant-8").Hold.Detail = strings.Repeat("x", 40_000)
	}))
	ok(t, reader.CatchUp(t.Context()))
	equal(t, summary(t, writer), summary(t, reader))
}

func TestACommitThatIsSentTwiceAppliesOnce(t *testing.T) {
	l := open(&spy{Store: ledger.NewMemory(), resend: true}, partition)
	for range 3 {
		ok(t, l.Update(t.Context(), func(tx *ledger.Tx) { ask(tx, "a") }))
	}
	equal(t, []string{"3", "a 3 a"}, summary(t, l))
}

func TestAChangeThatDoesNotCommitLeavesNoTrace(t *testing.T) {
	store := &spy{Store: ledger.NewMemory()}
	l := open(store, partition)
	ok(t, l.Update(t.Context(), func(tx *ledger.Tx) { ask(tx, "a"); ask(tx, "b") }))
	change := func(tx *ledger.Tx) {
		ask(tx, "new")
		tx.Edit("a").Demand = nil
		tx.Erase("b")
		tx.SetPolicy(plan.Policy{Rules: []plan.Rule{{Match: "*", Tenant: "acme"}}})
		tx.Snapshot()
	}

	store.failure = errors.New("storage is down")
	equal(t, store.failure, l.Update(t.Context(), change))
	equal(t, []string{"2", "a 1 a", "b 1 b"}, summary(t, l))

	func() {
		defer func() { _ = recover() }()
		_ = l.Update(t.Context(), func(tx *ledger.Tx) { change(tx); panic("a bug") })
	}()
	equal(t, []string{"2", "a 1 a", "b 1 b"}, summary(t, l))
}

func history(t *testing.T, store ledger.Store, in ledger.Partition) {
	ctx, l := t.Context(), open(store, in)
	const id = `https://x/a b?c='d'#é` + "\n"
	latest := ledger.Receipt{Indexer: "a", ID: id, Date: noon.Add(time.Hour)}
	old := ledger.Receipt{Indexer: "a-1", ID: id, Date: noon}
	ok(t, l.PutReceipts(ctx, []ledger.Receipt{latest, latest, old}))
	ok(t, l.PutReceipts(ctx, []ledger.Receipt{{Indexer: "a", ID: id, Date: noon}}))
	equal(t, latest, must(l.Receipt(ctx, "a", id)))

	ok(t, l.Update(ctx, func(tx *ledger.Tx) { tx.EditService().Today.Requests++ }))
	served := ledger.Run{Indexer: "a", Start: noon.Add(time.Hour), End: noon.Add(2 * time.Hour), Serves: noon.Add(time.Hour)}
	ok(t, l.Update(ctx, func(tx *ledger.Tx) {
		for i := range 45 {
			tx.Archive(ledger.Run{Indexer: "a", Start: noon.Add(time.Duration(i) * time.Second), Outcome: "failed"})
		}
		tx.Archive(served)
		tx.CloseDay(ledger.Day{Sample: plan.Sample{Begin: noon, End: noon}})
	}))
	// An instance that is out of date archives the same run, and then loses its commit.
	stale := served
	stale.Serves, stale.Outside = noon, true
	ok(t, open(store, in).Update(ctx, func(tx *ledger.Tx) {
		if tx.Service().Today.Requests == 0 {
			tx.Archive(stale)
			tx.EditService()
		}
	}))
	equal(t, served, must(l.ServingRun(ctx, "a", noon)))
	_, err := l.ServingRun(ctx, "a", served.Serves.Add(1))
	equal(t, ledger.ErrNotFound, err)

	for shelf := range ledger.Shelves {
		equal(t, "", must(l.Expire(ctx, shelf, "", noon.Add(24*time.Hour), func(indexer string, _ time.Time) bool { return indexer == "a-1" })))
	}
	_, err = l.Receipt(ctx, "a", id)
	equal(t, ledger.ErrNotFound, err)
	equal(t, old, must(l.Receipt(ctx, "a-1", id)))
	equal(t, []string{"service"}, keys(must(store.Scan(ctx, in, ledger.Query{From: "day"}))))
}
