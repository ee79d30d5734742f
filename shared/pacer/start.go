package pacer

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/search"
)

var (
	errDisabled = errors.New("the indexer is disabled")
	errTooLate  = errors.New("the reservation is too old to start")
)

// launch is a reserved run, and then what came of starting it.
type launch struct {
	indexer  string
	reserved time.Time
	// asked is set once search.run has been sent.
	asked bool
	err   error
	// reading is the budget just after a refusal, which the quota may have caused.
	reading *reading
}

// reserve marks runs as in flight, which sets their cost aside.
func (c *change) reserve(starts []plan.Start) []launch {
	var launches []launch
	for _, start := range starts[:min(len(starts), perRound)] {
		ix := c.Edit(start.Indexer.Name)
		covers := plan.Earliest(ix.Demand.Total().Last, c.now.Add(-ix.Terms.Lookback))
		ix.Run = plan.Run{At: c.now, Estimate: start.Estimate, Expected: start.Expected, Covers: covers}
		launches = append(launches, launch{indexer: ix.Name, reserved: c.now})
	}
	return launches
}

// start asks for a reserved run. It reads the definition first, since the
// service may run a disabled indexer if asked.
func (p *Pacer) start(ctx context.Context, l *launch) {
	definition, err := p.config.Search.Indexer(ctx, l.indexer)
	switch {
	case err != nil:
		l.err = err
	case definition.Disabled:
		l.err = errDisabled
	case p.now().Sub(l.reserved) > plan.StartWindow:
		l.err = errTooLate
	default:
		l.asked, l.err = true, p.config.Search.Run(ctx, l.indexer)
		if status := search.StatusOf(l.err); status != 0 && status != http.StatusConflict && status != http.StatusNotFound {
			l.reading = p.readBudget(ctx)
		}
	}
}

// unavailable reports a failure that the next indexer would meet too.
func (l launch) unavailable() bool {
	switch status := search.StatusOf(l.err); status {
	case 0:
		return l.err != nil && !errors.Is(l.err, errDisabled) && !errors.Is(l.err, errTooLate)
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests:
		return true
	default:
		return status >= http.StatusInternalServerError
	}
}

// answer applies what came of a launch.
func (c *change) answer(l launch) {
	if l.reading != nil {
		c.takeReading(*l.reading)
	}
	if ix := c.Indexer(l.indexer); ix == nil || !ix.Run.At.Equal(l.reserved) {
		return // Another instance has settled it.
	}
	ix, status := c.Edit(l.indexer), search.StatusOf(l.err)
	ix.Known = ix.Known || l.asked
	switch {
	case l.err == nil:
		ix.Run.Accepted, ix.Hold = true, plan.Hold{}
		c.notifyStarted(ix)
	case status == http.StatusConflict:
		// Someone else's run is spending the budget, and ours did not happen.
		ix.Run.Outside, ix.Run.Covers = true, time.Time{}
		c.hold(ix, plan.Refused, "another run of it is active", 0)
	case l.asked && status == 0:
		// It may have started, so the reservation stands until the history or a deadline says.
		c.notify(zerolog.WarnLevel, "trouble", "a run may or may not have started", func(e *zerolog.Event) {
			e.Str("indexer", l.indexer).Err(l.err)
		})
	default:
		covers := ix.Run.Covers
		ix.Run = plan.Run{}
		c.turnedAway(ix, l, covers)
	}
}

// turnedAway handles a run that certainly did not start.
func (c *change) turnedAway(ix *ledger.Indexer, l launch, covers time.Time) {
	switch {
	case errors.Is(l.err, errDisabled):
		ix.Known = true
		c.hold(ix, plan.Disabled, "", 0)
	case search.StatusOf(l.err) == http.StatusNotFound:
		c.notFound(ix)
	case errors.Is(l.err, errTooLate), l.asked && c.dryAt(c.now):
		// Neither is the indexer's doing, so only the planner holds it.
	case l.unavailable() || !l.asked || l.reading.err != nil:
		var retryAfter time.Duration
		if reply, ok := errors.AsType[*search.Error](l.err); ok {
			retryAfter = reply.RetryAfter
		}
		c.hold(ix, plan.Refused, l.err.Error(), retryAfter)
	default:
		c.fault(ix, covers, 0, l.err.Error())
	}
}

func (c *change) notifyStarted(ix *ledger.Indexer) {
	name, estimate := ix.Name, ix.Run.Estimate
	covered, _ := ix.Demand.Split(ix.Run.Covers)
	c.notify(zerolog.DebugLevel, "run_started", "started a run", func(e *zerolog.Event) {
		e.Str("indexer", name).Int("requests", covered.Requests).Float64("estimate_s", estimate.Seconds())
	})
}
