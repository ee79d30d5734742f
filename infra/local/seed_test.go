package local_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
)

// draft is a memory store that remembers its partitions, to be copied in bulk.
type draft struct {
	*ledger.Memory
	partitions map[ledger.Partition]bool
}

func (d draft) Write(ctx context.Context, in ledger.Partition, write ledger.Write) (string, error) {
	d.partitions[in] = true
	return d.Memory.Write(ctx, in, write)
}

// seed stores a row for every indexer, and so many days of history up to now: a
// sample a minute, and five runs and requests a day for each indexer, up to
// the 5,000 that a quota has room for.
func (r *rig) seed(indexers, days int) {
	const day = 24 * time.Hour
	now := r.clock.Now().UTC()
	ctx, store := r.Context(), draft{ledger.NewMemory(), map[ledger.Partition]bool{}}
	book, random := ledger.New(store, "local", plan.Defaults{}), rand.New(rand.NewPCG(1, 1))
	for begin := now.Truncate(day).AddDate(0, 0, -days); days > 0 && begin.Before(now); begin = begin.Add(day) {
		window := plan.Sample{Begin: begin, End: begin.Add(day), Quota: day, Limited: true}
		length := min(day, now.Sub(begin))
		for window.At = begin; window.At.Sub(begin) < length; window.At = window.At.Add(time.Minute) {
			window.Used = window.At.Sub(begin) * 9 / 10
			must(r, book.PutSample(ctx, ledger.Sample{Sample: window, Waiting: 40, Running: 3}))
		}
		if length < day {
			break
		}
		var runs []ledger.Run
		var receipts []ledger.Receipt
		usage := map[string]ledger.IndexerUsage{}
		for range min(5*indexers, 5000) {
			name, start := tenant(random.IntN(indexers)), begin.Add(time.Duration(random.Int64N(int64(day))))
			runs = append(runs, ledger.Run{Indexer: name, Start: start, End: start.Add(15 * time.Second), Outcome: "success", Serves: start, Items: 3})
			usage[name] = ledger.IndexerUsage{Name: name, Runtime: usage[name].Runtime + 15*time.Second, Runs: usage[name].Runs + 1}
			if now.Sub(start) < 6*day {
				receipts = append(receipts, ledger.Receipt{Indexer: name, ID: fmt.Sprint(random.Uint64()), Date: start})
			}
		}
		must(r, book.PutReceipts(ctx, receipts))
		must(r, book.PutUsage(ctx, begin, slices.Collect(maps.Values(usage))))
		must(r, book.Update(ctx, func(tx *ledger.Tx) {
			tx.CloseDay(ledger.Day{Sample: window})
			for _, run := range runs {
				tx.Archive(run)
			}
		}))
	}
	for first := 0; first < indexers; first += ledger.MaxEdits {
		must(r, book.Update(ctx, func(tx *ledger.Tx) {
			// The day's sweep is done.
			tx.EditService().Sweep.Due = now.Add(day)
			for i := first; i < min(indexers, first+ledger.MaxEdits); i++ {
				ix, start := tx.Edit(tenant(i)), now.Add(-day)
				ix.Known, ix.ServedThrough, ix.LastStart = true, start, start
				ix.LastRun = ledger.Run{Indexer: ix.Name, Start: start, End: start.Add(15 * time.Second), Outcome: "success", Serves: start, Items: 3}
			}
		}))
	}
	// The journal has come round, as in any service a few hours old.
	for range 200 {
		must(r, book.Update(ctx, func(tx *ledger.Tx) { tx.EditService().Heartbeat = now }))
	}
	for in := range store.partitions {
		rows, err := store.Scan(ctx, in, ledger.Query{})
		must(r, err)
		perWrite := ledger.MaxWrite
		if in.Table == ledger.HistoryTable {
			perWrite = 1 // A row of usage is large.
		}
		for chunk := range slices.Chunk(rows, perWrite) {
			_, err := r.tables.Write(ctx, in, ledger.Write{Put: chunk})
			must(r, err)
		}
	}
}
