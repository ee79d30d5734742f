package pacer

import (
	"cmp"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/search"
)

// judge tells apart the endings that the service reports alike, by the run's
// length and the budget at the time. The message's wording can't be relied on.
func (c *change) judge(execution search.Execution) ledger.Outcome {
	switch {
	case execution.Result == search.Success && execution.Partial:
		return ledger.Partial
	case execution.Result == search.Success:
		return ledger.Succeeded
	case execution.ReachedCap():
		return ledger.Capped
	case execution.Result != search.PersistentFailure && c.dryAt(execution.End):
		return ledger.Starved
	default:
		return ledger.Faulted
	}
}

// conclude applies a run's outcome to the requests dated up to through, and
// returns how many it served.
func (c *change) conclude(ix *ledger.Indexer, execution search.Execution, how ledger.Outcome, outside bool, through time.Time) int {
	worked, rest := ix.Demand.Split(through)
	lesson := plan.Finished{
		Start: execution.Start, End: execution.End, Items: execution.Items,
		Demand: worked, Cut: how != ledger.Succeeded, Outside: outside,
	}
	switch {
	case how == ledger.Succeeded:
		c.emitServed(ix, worked, through, execution.FailedItems)
		serve(ix, through, rest)
	case how == ledger.Capped && stalled(ix, execution):
		// The first stall may be one slow document, so it earns no long rest.
		var cost time.Duration
		if ix.Streak.Stalls++; ix.Streak.Stalls > 1 {
			cost = search.RunCap
		}
		c.fault(ix, through, cost, "its runs reach the two-hour cap and start over; give the data source change detection, or split it")
		return 0
	case how == ledger.Capped:
		ix.Streak.Failures, ix.Streak.Stalls = 0, 0
	case how == ledger.Partial && !outside:
		if ix.Streak.Partials++; ix.Streak.Partials > maxPartials {
			c.fault(ix, through, execution.End.Sub(execution.Start), "its runs keep reporting a mode that skips ordinary changes")
		}
		return 0
	case how == ledger.Faulted && !outside:
		c.fault(ix, through, execution.End.Sub(execution.Start), cmp.Or(execution.Message, string(execution.Result)))
		return 0
	case how != ledger.Starved || execution.Items == 0:
		return 0
	}
	ix.Progress = execution.End.UTC()
	plan.Learn(&c.EditService().Memory, &ix.Indexer, lesson)
	if how != ledger.Succeeded {
		return 0
	}
	return worked.Requests
}

// serve settles every request dated up to through, those given up earlier too.
func serve(ix *ledger.Indexer, through time.Time, rest plan.Demand) {
	ix.ServedThrough, ix.Demand = plan.Latest(ix.ServedThrough, through), rest
	ix.Streak, ix.Hold = ledger.Streak{}, plan.Hold{}
	if !ix.Failed.Requests.Last.After(through) {
		ix.Failed = ledger.Failure{}
	}
}

// stalled notes the tracking state of a capped run, and reports whether it began
// where the one before did, or ended where it began.
func stalled(ix *ledger.Indexer, execution search.Execution) bool {
	from := ledger.Digest(execution.InitialState)
	repeats := from == ix.Streak.CappedFrom
	ix.Streak.CappedFrom = from
	return repeats || execution.StoodStill()
}
