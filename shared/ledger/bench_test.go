package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/infra/local/azurite/azuritetest"
	"github.com/indexpacer/indexpacer/shared/ledger"
)

// BenchmarkFirstCatchUp times what a new instance reads before it can answer.
func BenchmarkFirstCatchUp(b *testing.B) {
	const indexers = 3000
	store := ledger.NewTables(azuritetest.Client(b))
	writer := open(store, partition)
	// Small commits, so that the journal has come round as it has in any service a few hours old.
	const perCommit = 20
	for first := 0; first < indexers; first += perCommit {
		err := writer.Update(b.Context(), func(tx *ledger.Tx) {
			for i := first; i < first+perCommit; i++ {
				name := fmt.Sprint("tenant-", i)
				ask(tx, name)
				tx.Edit(name).LastRun = ledger.Run{Indexer: name, Start: noon, End: noon.Add(time.Minute), Outcome: ledger.Succeeded, Serves: noon}
			}
		})
		if err != nil {
			b.Fatal(err)
		}
	}
	b.ReportAllocs()
	for b.Loop() {
		if err := open(store, partition).CatchUp(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}
