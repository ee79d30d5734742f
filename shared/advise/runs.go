package advise

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/indexpacer/indexpacer/shared/words"
)

// ownRuns leaves out the runs that the quota stopped, which say nothing of the indexer.
func (ix *indexer) ownRuns() []run { return slices.DeleteFunc(slices.Clone(ix.runs), ended(starved)) }

func cappedRuns(s *service) Finding {
	finding := Finding{
		Kind: "run_cap", Title: "Runs that reach the two-hour cap", Reference: docs + "search-how-to-large-index",
		Change: "A capped run needs another, and goes on from where it stopped only if the source tracks changes. Split a source that keeps reaching the cap between several indexers.",
	}
	for _, ix := range s.indexers {
		runs := ix.ownRuns()
		cut := only(runs, ended(capped))
		if ix.Disabled || len(cut) == 0 {
			continue
		}
		cost := Cost{Runtime: ix.daily(ended(capped))}
		evidence := fmt.Sprintf("The cap cut %d of its last %s.", len(cut), words.Plural(len(runs), "run"))
		switch unfinished := runs[len(runs)-1].ending == capped; {
		case unfinished && !ix.readsDatabase() && runs[len(runs)-1].Items == 0:
			finding.add(ix.subject(cost, evidence+" The last reached no document.",
				"Listing a large container can take hours or days, and comes first. Let it go on, or split the container."))
		case unfinished && (ix.lacksChangeDetection() || startsOver(runs)):
			cost.Saving = cost.Runtime
			change := "Split its source into parts that each finish within two hours."
			if ix.readsDatabase() {
				change = "Give its source change detection, with any custom query ordered by the high water mark, or split it."
			}
			finding.add(ix.subject(cost, evidence+" Each starts over, so it never finishes.", change, "Until then, disable it."))
		case unfinished:
			finding.add(ix.subject(cost, evidence+" It has not finished yet.", "Run it again until it does, as indexpacer would for a request."))
		case len(only(ix.recent, ended(capped))) > 1:
			finding.add(ix.subject(cost, evidence))
		}
	}
	return finding
}

// startsOver reports whether the last run, which was capped, got no further than the one before.
func startsOver(runs []run) bool {
	last := runs[len(runs)-1]
	return last.StoodStill() || len(runs) > 1 && runs[len(runs)-2].ending == capped && runs[len(runs)-2].InitialState == last.InitialState
}

// An indexer keeps failing if it has failed this often in a row, or in half of
// its last enoughRuns.
const failuresInARow = 3

func failingIndexers(s *service) Finding {
	finding := Finding{
		Kind: "failing", Title: "Indexers that keep failing", Reference: docs + "search-indexer-troubleshooting",
		Change: "Mend the cause that the service gives, and disable an indexer that can't be mended now. Failed runs spend runtime too.",
	}
	for _, ix := range s.indexers {
		runs := ix.ownRuns()
		runs = runs[max(0, len(runs)-enoughRuns):]
		faults, latest := only(runs, ended(failed)), len(only(runs[max(0, len(runs)-failuresInARow):], ended(failed)))
		if ix.Disabled || latest < failuresInARow && (latest == 0 || 2*len(faults) < enoughRuns) {
			continue
		}
		last := faults[len(faults)-1]
		// A failed run that indexed documents did work that is needed anyway.
		cost := Cost{ix.daily(ended(failed)), ix.daily(func(r run) bool { return r.ending == failed && r.Items <= r.FailedItems })}
		finding.add(ix.subject(cost, fmt.Sprintf("%d of its last %d runs failed, the latest at %s UTC: %s",
			len(faults), len(runs), last.Start.Format(time.DateTime), cmp.Or(last.Message, string(last.Result)))))
	}
	return finding
}
