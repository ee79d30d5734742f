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
func (c *change) conclude(ix *ledger.Indexer, execution search.Execution, how ledger.Outcome, outside bool, through time.Time) (served int) {
	worked, rest := ix.Demand.Split(through)
	length := execution.End.Sub(execution.Start)
	advanced := false
	switch how {
	case ledger.Succeeded:
		c.announce(ix, worked, through, max(execution.FailedItems, len(execution.Errors)))
		serve(ix, through, rest)
		advanced, served = true, worked.Requests
	case ledger.Capped:
		if advanced = !stalled(ix, execution); advanced {
			ix.Streak.Failures, ix.Streak.Stalls = 0, 0
		} else {
			c.stall(ix, through)
		}
	case ledger.Starved:
		advanced = execution.Items > 0
	case ledger.Partial:
		if !outside {
			c.skip(ix, through, length)
		}
	case ledger.Faulted:
		if !outside {
			c.fault(ix, through, length, cmp.Or(execution.Message, string(execution.Result)))
		}
	}
	if advanced {
		ix.Progress = execution.End.UTC()
		plan.Learn(&c.EditService().Memory, &ix.Indexer, plan.Finished{
			Start: execution.Start, End: execution.End, Items: execution.Items,
			Demand: worked, Cut: how != ledger.Succeeded, Outside: outside,
		})
	}
	return served
}

// announce tells of the requests that a run serves, those given up earlier too.
func (c *change) announce(ix *ledger.Indexer, worked plan.Batch, through time.Time, failedItems int) {
	served := Settlement{Indexer: ix.Name, Through: through, Requests: worked.Requests, FailedItems: failedItems}
	if failed := ix.Failed.Requests; !failed.First.After(through) {
		served.Requests += failed.Requests
	}
	if takeMoves(ix, through) {
		served.FailedItems++
	}
	if served.Requests > worked.Refreshes {
		c.emitServed(served)
	}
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
