package local_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/standin"
)

// wirePrecision is that of times on the wire, both Service Bus's and the search
// service's.
const wirePrecision = time.Millisecond

// overHTTP is about how many of a check's receipts come through the API. Azurite
// reads a whole table for every query, so for the rest the engine's same code
// runs here, on history that is read once.
const overHTTP = 200

// historyOnce is a store that answers scans of history from one reading of it.
type historyOnce struct {
	ledger.Store
	mu         sync.Mutex
	partitions map[ledger.Partition][]ledger.Row
}

func (h *historyOnce) Scan(ctx context.Context, in ledger.Partition, query ledger.Query) ([]ledger.Row, error) {
	if in.Table == ledger.StateTable {
		return h.Store.Scan(ctx, in, query)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.partitions[in] == nil {
		var err error
		if h.partitions[in], err = h.Store.Scan(ctx, in, ledger.Query{}); err != nil {
			return nil, err
		}
	}
	rows := h.partitions[in]
	find := func(key string) int {
		i, _ := slices.BinarySearchFunc(rows, key, func(row ledger.Row, key string) int { return strings.Compare(row.Key, key) })
		return i
	}
	rows = rows[find(query.From):find(query.Below)]
	return rows[:min(len(rows), query.Limit)], nil
}

// trulyServed checks a receipt that says "served" against the stand-in's own
// record: the run that it names must have succeeded, and must have begun at
// least the look-back after the source changed.
func trulyServed(record standin.Record, request sent, receipt report.Receipt, lookback time.Duration) error {
	if receipt.Run == nil {
		return fmt.Errorf("%v is served by no run", request)
	}
	i := slices.IndexFunc(record.Runs, func(run standin.Run) bool {
		return run.Indexer == request.indexer && run.Start.Sub(receipt.Run.Start).Abs() <= wirePrecision
	})
	if i < 0 {
		return fmt.Errorf("%v is served by a run at %v, which never happened", request, receipt.Run.Start)
	}
	if run := record.Runs[i]; run.Result != search.Success || run.Start.Sub(request.changed) < lookback-wirePrecision {
		return fmt.Errorf("%v is falsely served by %+v", request, run)
	}
	return nil
}

// checkServed reads every request's receipt, and fails unless it is truly served.
func (r *rig) checkServed(requests []sent, lookback time.Duration) {
	r.Helper()
	record := r.search.Record()
	direct := pacer.New(pacer.Config{Service: "local", Search: r.search, Store: &historyOnce{Store: r.tables, partitions: map[ledger.Partition][]ledger.Row{}}})
	read := func(i int) (report.Receipt, error) {
		if i%(1+len(requests)/overHTTP) == 0 {
			return r.instances[0].receipt(requests[i])
		}
		return direct.Receipt(r.Context(), requests[i].indexer, requests[i].id)
	}
	faults := make([]error, len(requests))
	var reading errgroup.Group
	reading.SetLimit(8)
	for i, request := range requests {
		reading.Go(func() error {
			switch receipt, err := read(i); {
			case err != nil:
				faults[i] = fmt.Errorf("%v is lost: %w", request, err)
			case receipt.State != report.Served:
				faults[i] = fmt.Errorf("%v is not served: %+v", request, receipt)
			default:
				faults[i] = trulyServed(record, request, receipt, lookback)
			}
			return nil
		})
	}
	must(r, reading.Wait())
	if faults = slices.DeleteFunc(faults, func(err error) bool { return err == nil }); len(faults) > 0 {
		r.Errorf("%d of %d requests are wrong, such as: %v", len(faults), len(requests), faults[:min(3, len(faults))])
	}
	for _, change := range record.Changes {
		if change.Searchable.IsZero() {
			r.Fatalf("never became searchable: %+v", change)
		}
	}
}
