package pacer

import (
	"cmp"
	"time"

	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/search"
)

// How long a run in flight may go unseen in the history before it is given up.
const (
	// A 409 costs nothing to repeat, and the run behind it may be over already.
	patienceAfterConflict = 30 * time.Second
	// The starter crashed or timed out, so there may be no run at all.
	patienceUnanswered = 5 * time.Minute
	patienceAccepted   = 15 * time.Minute
	// A run that seems to go on for this long is not executing, whatever its status says.
	overlong = search.LatestCut
)

// settle applies an indexer's status. sampled says that the budget's sample was
// taken after it.
func (c *change) settle(p poll, sampled bool) {
	ix := c.Edit(p.indexer)
	if ix.Running() {
		ix.Run.Checked = plan.Latest(ix.Run.Checked, p.at)
	}
	if p.err != nil {
		c.unreadable(ix, p, sampled)
		return
	}
	ix.Known = true
	var executing *search.Execution
	for _, execution := range unsettled(ix, p.status) {
		if execution.End.IsZero() {
			executing = &execution
		} else {
			c.finish(ix, execution)
		}
	}
	if executing != nil && p.at.Sub(executing.Start) > overlong {
		c.stuck(ix, *executing)
		return
	}
	if ix.Running() && (executing == nil || !isInFlight(ix.Run, *executing)) && p.at.After(deadline(ix)) {
		c.abandon(ix)
	}
	if executing != nil {
		c.track(ix, *executing, p.at)
	}
	c.readCounter(ix, p, executing, sampled)
}

// unreadable gives up a run whose indexer is gone, or whose status alone has
// failed for longer than a run can last.
func (c *change) unreadable(ix *ledger.Indexer, p poll, sampled bool) {
	switch {
	case !ix.Running() || !p.at.After(ix.Run.At):
	case p.missing():
		c.abandon(ix)
		c.notFound(ix)
	case sampled && p.at.Sub(ix.Run.Start()) > overlong+patienceAccepted:
		covers := ix.Run.Covers
		c.abandon(ix)
		c.fault(ix, covers, 0, "its status can't be read: "+p.err.Error())
	}
}

// stuck frees the slot and the budget of a run that never ends.
func (c *change) stuck(ix *ledger.Indexer, execution search.Execution) {
	if isInFlight(ix.Run, execution) {
		ix.Run = plan.Run{}
	}
	c.hold(ix, plan.Refused, "a run of it has been in progress since "+execution.Start.UTC().Format(time.RFC3339)+", far past the two-hour cap", longestRecheck)
}

// unsettled is the executions after the last one that was accounted for.
func unsettled(ix *ledger.Indexer, status search.Status) []search.Execution {
	runs := status.Executions
	first := len(runs)
	for ; first > 0; first-- {
		run := runs[first-1]
		if cmp.Or(run.Start.Compare(ix.LastRun.Start), run.End.Compare(ix.LastRun.End)) <= 0 {
			break
		}
	}
	return runs[first:]
}

// isInFlight reports whether an execution is the run in flight. search.run
// gives no id, so ours is the first that began after its reservation.
func isInFlight(run plan.Run, execution search.Execution) bool {
	return !run.At.IsZero() && (run.Outside || run.At.Sub(execution.Start) <= plan.ClockMargin)
}

func deadline(ix *ledger.Indexer) time.Time {
	switch run := ix.Run; {
	case !run.Began.IsZero():
		return run.Alive.Add(patienceAccepted)
	case run.Outside:
		return plan.Latest(run.At.Add(patienceAfterConflict), ix.Hold.Until)
	case run.Accepted:
		return run.At.Add(patienceAccepted)
	default:
		return run.At.Add(patienceUnanswered)
	}
}

// abandon gives up a run that the history does not show. In case it did run,
// its cost is held until the next sample.
func (c *change) abandon(ix *ledger.Indexer) {
	service := c.EditService()
	service.Budget = service.Budget.WithDebit(plan.Debit{Ended: c.now, Cost: ix.Run.Estimate})
	ix.Run = plan.Run{}
}

// track notes a run in progress. One that nobody reserved counts all the same.
func (c *change) track(ix *ledger.Indexer, execution search.Execution, at time.Time) {
	if !ix.Running() {
		ix.Run = plan.Run{At: c.now, Estimate: plan.Estimate(c.Service().Memory, &ix.Indexer), Outside: true, Checked: at}
	}
	if !isInFlight(ix.Run, execution) {
		return
	}
	if !ix.Run.Began.Equal(execution.Start) {
		ix.Run.Began, ix.Run.Meter = execution.Start.UTC(), plan.Meter{}
	}
	ix.Run.Alive = plan.Latest(ix.Run.Alive, at)
}

// finish accounts for one finished execution, whoever started it.
func (c *change) finish(ix *ledger.Indexer, execution search.Execution) {
	start, end := execution.Start.UTC(), execution.End.UTC()
	run := plan.Run{Outside: true}
	if isInFlight(ix.Run, execution) {
		run, ix.Run = ix.Run, plan.Run{}
	}
	if ix.Hold.Reason == plan.Refused {
		ix.Hold = plan.Hold{} // The service takes its runs again.
	}
	c.charge(ix, run, start, end)

	// A request's date may be off by the clock's margin, unless it was recorded before the reservation.
	reach := start.Add(-ix.Terms.Lookback)
	through := plan.Latest(reach.Add(-plan.ClockMargin), plan.Earliest(run.Covers, reach))
	outcome := c.judge(execution)
	served := c.conclude(ix, execution, outcome, run.Outside, through)

	record := ledger.Run{
		Indexer: ix.Name, Start: start, End: end, Outcome: outcome, Outside: run.Outside,
		Items: execution.Items, FailedItems: execution.FailedItems, Message: execution.Message, Errors: execution.Errors,
	}
	if outcome == ledger.Succeeded {
		record.Serves = through
	}
	ix.LastRun, ix.LastStart = record, start
	ix.LastRun.Errors = nil
	if c.now.Sub(end) > ledger.Retention {
		return
	}
	c.Archive(record)
	c.notify(zerolog.InfoLevel, "run_finished", "a run has finished", func(e *zerolog.Event) {
		e.Str("indexer", record.Indexer).Str("result", string(outcome)).Float64("seconds", end.Sub(start).Seconds()).
			Int("served", served).Int("failed_items", record.FailedItems).Bool("outside", record.Outside)
	})
}
