package plan

import (
	"container/heap"
	"time"
)

// admitAll offers each contender what those before it have left.
func (r *round) admitAll(ready contenders) {
	for len(ready) > 0 && (r.slots > 0 || ready[0].standing.urgent()) {
		r.admit(heap.Pop(&ready).(*claim)) //nolint:errcheck // it holds nothing else
	}
	// These can neither start nor hold budget, so their order changes nothing.
	for _, c := range ready {
		r.admit(c)
	}
}

// admit starts a claim if there is room for it.
func (r *round) admit(c *claim) {
	sample, urgent, free := &r.Budget.Sample, c.standing.urgent(), r.free
	if c.expedited {
		free += r.Headroom()
	}
	reservation := r.reservation(c, free-r.held, urgent)
	need, expected := r.Budget.Need(r.now, reservation, r.now), min(c.cost.expected(), reservation)
	switch {
	case sample.Limited && need > free:
		// Runs in flight will give their margins back, which newcomers must not take.
		if urgent && need <= free+r.margins {
			r.held += need
			r.wakeAt(r.nextCheck)
		}
		r.wait(c.Indexer, NoBudget, sample.End)
	case sample.Limited && !urgent && r.tooLateToFindOut(c):
		r.wait(c.Indexer, NoBudget, sample.End)
	case sample.Limited && need > free-r.held:
		r.wait(c.Indexer, BudgetHeld, r.nextCheck)
	case r.overCap(c):
		r.wait(c.Indexer, DailyCap, sample.End)
	case c.backfill && !urgent && !r.affordsBackfill(c, need):
		if c.flooding {
			r.wait(c.Indexer, Flooding, c.deadline)
		} else {
			r.wait(c.Indexer, Backfill, time.Time{})
		}
	case r.ruleIsFull(c):
		r.wait(c.Indexer, RuleLimit, r.nextCheck)
	case r.slots <= 0 || (expected >= longRun && r.longSlots <= 0 && !urgent):
		r.wait(c.Indexer, NoSlot, r.nextCheck)
	default:
		r.Starts = append(r.Starts, Start{c.Indexer, reservation, expected})
		r.free -= need
		r.occupy(&c.Terms, expected)
		r.charge(&c.Terms, reservation)
		if c.backfill {
			r.credit -= expected.Seconds()
		}
	}
}

// reservation is what to set aside. A run that no day could hold, or that is
// urgent, makes do with all that is free, if that is most of the day's.
func (r *round) reservation(c *claim, free time.Duration, urgent bool) time.Duration {
	reservation, sample := c.cost.reservation(), &r.Budget.Sample
	if day := r.day(); sample.Limited && (urgent || reservation > day) && free > day/2 {
		return min(reservation, free)
	}
	return reservation
}

// tooLateToFindOut reports whether a run may turn out to be a backfill that the
// rest of the day can't hold, so that the quota would cut it and all beside it.
func (r *round) tooLateToFindOut(c *claim) bool {
	return r.Memory.Backfills.Unannounced && c.unhinted && c.neverRun() && r.free < r.Budget.Need(r.now, min(RunCap, r.day()/2), r.now)
}

// affordsBackfill reports whether a run would use only what is left over or, on
// its turn, would leave ordinary requests what they need.
func (r *round) affordsBackfill(c *claim, need time.Duration) bool {
	market, after := &r.Memory.Market, (r.free - need).Seconds()
	if !r.Budget.Sample.Limited || after >= float64(market.Wanted) {
		return true
	}
	return c == r.turn && r.credit >= 0 && after >= float64(market.Needed)
}
