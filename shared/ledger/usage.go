package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/indexpacer/indexpacer/shared/plan"
)

// UsageIn is the usage in one of the two latest windows.
func (ix *Indexer) UsageIn(window time.Time) plan.Usage {
	if ix.Usage.Window.Equal(window) {
		return ix.Usage
	}
	return ix.Previous.In(window)
}

// Spent is the runtime in a sample's window, with its run in flight.
func (ix *Indexer) Spent(sample plan.Sample) time.Duration {
	runtime := ix.UsageIn(sample.Begin).Runtime
	if ix.Running() {
		runtime += sample.Within(ix.Run.Start(), sample.At)
	}
	return runtime
}

// Unattributed is the window's runtime that no known run explains.
func (s *State) Unattributed() time.Duration {
	sample := s.Service().Budget.Sample
	rest := sample.Used
	for ix := range s.Indexers() {
		rest -= ix.Spent(sample)
	}
	return max(0, rest)
}

// UsageIn is a window's usage in name order: from the stored parts, and from
// the indexers' rows, which are newer.
func (s *State) UsageIn(window time.Time, parts []Usage) []IndexerUsage {
	byName := map[string]IndexerUsage{}
	for _, part := range parts {
		if part.Window.Equal(window) {
			for _, u := range part.Indexers {
				byName[u.Name] = u
			}
		}
	}
	for ix := range s.Indexers() {
		if usage := ix.UsageIn(window); usage.Runtime > 0 {
			byName[ix.Name] = IndexerUsage{Name: ix.Name, Runtime: usage.Runtime, Runs: usage.Runs}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b IndexerUsage) int { return cmp.Compare(a.Name, b.Name) })
}
