package plan

import (
	"math"
	"time"
)

// quietRequests is the most in an hour for which each run's end gets a wake-up
// of its own. A busier service is invoked often enough anyway.
const quietRequests = 120

// Decision is what to do now.
type Decision struct {
	Starts []Start
	// Waits holds every other indexer with requests that no run in flight covers.
	Waits []Wait
	// Wake is when to decide again if nothing else happens first, or zero.
	Wake time.Time
}

// Start is a run to reserve and start.
type Start struct {
	Indexer *Indexer
	// Estimate is what to reserve. It has a margin over Expected.
	Estimate, Expected time.Duration
}

// Wait is an indexer that does not start now.
type Wait struct {
	Indexer *Indexer
	Reason  Reason
	// Estimate is when its run should start. Only Explain must fill it in, and
	// leaves it zero when that is not the planner's to know.
	Estimate time.Time
	// Earliest and Latest are the likely range around it, which only Explain gives.
	Earliest, Latest time.Time
}

// round is one decision in the making.
type round struct {
	Decision
	limits
	// left is the seconds to the reset.
	left float64
	// free is the budget that starts may still reserve. Part of it may be held
	// for an overdue run.
	free, held time.Duration
	// margins is how much of the reservations in flight should come back unspent.
	margins time.Duration
	// nextCheck is when a run in flight is next worth polling, or zero.
	nextCheck time.Time
	// turn is the backfill that is next in line, and credit their allowance.
	turn   *claim
	credit float64
}

// Decide starts, in order of precedence, the runs that are worth their price
// and that the budget, the slots and the policy allow.
func Decide(s *Snapshot, now time.Time) Decision {
	r := round{limits: s.limits(now), left: s.secondsLeft(now), free: s.Free(now)}
	r.Waits = make([]Wait, 0, len(s.Active))
	for _, ix := range s.Active {
		if ix.Running() {
			r.follow(ix)
		}
	}
	appraiser := s.appraiser(now)
	var ready contenders
	var c claim
	for place, ix := range s.Active {
		if ix.Running() {
			continue
		}
		appraiser.appraise(&c, ix, place)
		if reason, until := r.screen(&c); reason != "" {
			r.wait(ix, reason, until)
		} else {
			c.standing = c.standingAs(c.overdue(now), c.relief())
			ready = append(ready, new(c))
		}
	}
	r.order(ready)
	r.admitAll(ready)
	if s.Memory.Tally.Requests+s.Memory.Tally.Minute < quietRequests && s.Forecast.Requests.mean() < quietRequests {
		r.wakeAt(r.nextCheck)
	}
	if !r.Wake.IsZero() {
		// Times on the service's clock are no finer, and near ones then share a wake-up.
		r.Wake = r.Wake.Add(time.Second - 1).Truncate(time.Second)
	}
	return r.Decision
}

func (r *round) wait(ix *Indexer, reason Reason, until time.Time) {
	r.Waits = append(r.Waits, Wait{Indexer: ix, Reason: reason, Estimate: until})
	r.wakeAt(until)
}

func (r *round) wakeAt(at time.Time) {
	if at.After(r.now) && (r.Wake.IsZero() || at.Before(r.Wake)) {
		r.Wake = at
	}
}

// follow accounts for a run in flight, and for the requests that came after it.
func (r *round) follow(ix *Indexer) {
	r.occupy(&ix.Terms, max(ix.Run.expected(), r.now.Sub(ix.Run.Start())))
	r.margins += ix.Run.Estimate - ix.Run.expected()
	check := Latest(ix.Run.NextCheck(), r.now.Add(time.Second))
	if r.nextCheck.IsZero() || check.Before(r.nextCheck) {
		r.nextCheck = check
	}
	if len(ix.Demand) > 0 && ix.Demand.last().After(ix.Run.Covers) {
		r.wait(ix, BehindRun, check)
	}
}

// screen gives the reason why a claim waits whatever the others do, if there is
// one, and when that ends, if it is known.
func (r *round) screen(c *claim) (Reason, time.Time) {
	sample := &r.Budget.Sample
	switch {
	case !sample.Usable(r.now):
		return BudgetUnknown, time.Time{}
	case c.Terms.Paused:
		return Paused, time.Time{}
	case c.Hold.Until.After(r.now):
		return c.Hold.Reason, c.Hold.Until
	case sample.Limited && r.free < min(duration(c.cost.startUp), r.day()/2) && !c.expedited && !c.overdue(r.now):
		return NoBudget, sample.End
	case r.overCap(c):
		return DailyCap, sample.End
	}
	if c.Terms.Spacing > 0 && c.LastStart.Add(c.Terms.Spacing).After(r.now) {
		return Spacing, c.LastStart.Add(c.Terms.Spacing)
	}
	if reason, until := r.weigh(c); reason != "" {
		return reason, until
	}
	if settled := c.settledAt(); settled.After(r.now) {
		return Lookback, settled
	}
	return "", time.Time{}
}

// weigh gives the reason why a claim is not worth today's price, if it is not.
func (r *round) weigh(c *claim) (Reason, time.Time) {
	price := float64(r.Memory.Market.Price)
	if price == 0 || c.backfill || c.expedited || c.overdue(r.now) {
		return "", time.Time{}
	}
	reason, until := AfterReset, Earliest(r.Budget.Sample.End, c.deadline)
	if bid(c.relief()*r.left) >= price {
		switch wait := c.chance.batchIn(c.requests, c.startUpWorth(price)); {
		case wait == 0:
			return "", time.Time{}
		case math.IsInf(wait, 1):
			reason, until = Batching, c.deadline
		default:
			reason, until = Batching, Earliest(r.now.Add(duration(wait)), c.deadline)
		}
	}
	if c.flooding {
		reason = Flooding
	}
	return reason, until
}
