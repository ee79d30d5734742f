package pacer

import (
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/search"
)

// readCounter applies the service's own count of an indexer's runtime.
func (c *change) readCounter(ix *ledger.Indexer, p poll, executing *search.Execution, sampled bool) {
	switch window, counter := c.Service().Budget.Sample.Begin, p.status.Runtime; {
	case counter == nil || !counter.Begin.Equal(window):
	case executing != nil:
		if sampled && ix.Run.Began.Equal(executing.Start) {
			c.meter(ix, window, counter.Used)
		}
	case !ix.Running() && !p.at.Before(ix.LastRun.End.Add(-plan.ClockMargin)):
		// It also covers runs that have left the history.
		openUsage(ix, window)
		ix.Usage.Runtime = max(ix.Usage.Runtime, counter.Used)
	}
}

// meter credits a run with the growth of its indexer's counter.
func (c *change) meter(ix *ledger.Indexer, window time.Time, used time.Duration) {
	meter := &ix.Run.Meter
	if !meter.Window.Equal(window) || used < meter.Base {
		*meter = plan.Meter{Window: window, Base: used}
	}
	meter.Charged = min(used-meter.Base, c.Service().Budget.Sample.Within(ix.Run.Began, c.now))
	// A late charge for an earlier run is a single step, which does not prove it.
	if meter.Charged >= time.Minute {
		c.EditService().Budget.ChargesLive = true
	}
}

// charge counts a finished run against the budget and the day's totals.
func (c *change) charge(ix *ledger.Indexer, run plan.Run, start, end time.Time) {
	service := c.EditService()
	sample := service.Budget.Sample
	var charged time.Duration
	if run.Began.Equal(start) {
		charged = run.Meter.ChargedIn(sample.Begin)
	}
	service.Budget = service.Budget.WithDebit(plan.Debit{Ended: end, Cost: end.Sub(start) - charged})
	openUsage(ix, sample.Begin)
	if closed := service.Closed; !closed.IsZero() && start.Before(sample.Begin) && end.After(closed) {
		ix.Previous = ix.Previous.In(closed)
		ix.Previous.Runtime += plan.Earliest(end, sample.Begin).Sub(plan.Latest(start, closed))
		if end.Before(sample.Begin) {
			ix.Previous.Runs++
		}
	}
	if end.Before(sample.Begin) {
		return
	}
	runtime := sample.Within(start, end)
	ix.Usage.Runtime += runtime
	ix.Usage.Runs++
	if run.Outside {
		ix.RunsOutside = true
	} else {
		service.Budget.Own += runtime
		service.Today.Runs++
	}
}

func openUsage(ix *ledger.Indexer, window time.Time) {
	if !ix.Usage.Window.Equal(window) {
		ix.Previous, ix.Usage = ix.Usage, plan.Usage{Window: window}
	}
}
