package plan

import (
	"time"
)

const (
	// fairRate is the requests per second, kept up for hours, past which a
	// tenant's count for less and less. Faster senders only hurt themselves.
	fairRate = 1.0 / 30
	// floodFairness marks a flood: about half as much again as the fair rate.
	floodFairness = 0.05
	// leastFairness still lets a flood run every hour or so on a day with room.
	leastFairness = 2e-5
	// floodPatience stretches a flooding tenant's default longest wait while its run
	// would cost the others floodHarm seconds of waiting. A run can't be limited,
	// so each one buys it up to two hours of the budget.
	floodPatience, floodHarm = 4, 500 * 60 * 60
	// priorityWeight makes a high request wait a fifth as long for its batch,
	// and a low one five times as long.
	priorityWeight = 25
	// burstPatience is how many look-backs a stream of requests can put off its run.
	burstPatience = 4
)

// claim is an active indexer as the planner weighs it. It repeats what is asked of
// every contender, since a second visit to thousands of indexers misses the cache.
type claim struct {
	*Indexer
	cost   cost
	chance chance
	// requests is how many wait, and weight how much a second of each one's wait counts.
	requests, weight    float64
	rank                int
	flooding, expedited bool
	// backfill stays set until its last run.
	backfill bool
	// unhinted is set if none of its requests has a hint.
	unhinted bool
	// capped and limited say that its terms have a daily cap, and runs at once.
	capped, limited bool
	// stopped is set while something other than the planner keeps it from running.
	stopped bool
	// deadline is when it will have had its longest wait.
	deadline time.Time
	// place is its index in the snapshot's Active.
	place int
	// standing is set only where claims are put in order.
	standing standing
}

// appraiser weighs indexers at one moment.
type appraiser struct {
	now time.Time
	// left is the seconds to the reset.
	left    float64
	memory  *Memory
	typical model
	odds    odds
	// tenantRates adds up the active indexers of tenants that the policy names.
	tenantRates map[string]float64
}

func (s *Snapshot) appraiser(now time.Time) appraiser {
	a := appraiser{now: now, left: s.secondsLeft(now), memory: &s.Memory, typical: s.Memory.typical(), odds: s.Memory.odds(now)}
	if len(s.Policy.Rules) > 0 {
		a.tenantRates = map[string]float64{}
		for _, ix := range s.Active {
			if ix.Terms.Tenant != ix.Name {
				a.tenantRates[ix.Terms.Tenant] += ix.Habits.Tempo.at(now).hours
			}
		}
	}
	return a
}

// claims weighs every indexer that has requests, running or not.
func (s *Snapshot) claims(now time.Time) []*claim {
	a, all, claims := s.appraiser(now), make([]claim, len(s.Active)), make([]*claim, 0, len(s.Active))
	for i, ix := range s.Active {
		if len(ix.Demand) > 0 {
			a.appraise(&all[i], ix, i)
			claims = append(claims, &all[i])
		}
	}
	return claims
}

// appraise overwrites c. It runs for all that waits in every decision, so it
// copies and allocates nothing.
func (a *appraiser) appraise(c *claim, ix *Indexer, place int) {
	demand, pulse := ix.Demand.counts(), ix.Habits.Tempo.at(a.now)
	rate := pulse.hours
	if a.tenantRates != nil {
		rate = max(rate, a.tenantRates[ix.Terms.Tenant])
	}
	fairness := fairness(rate, &ix.Terms)
	c.Indexer, c.place, c.requests = ix, place, float64(demand.requests)
	c.cost, c.chance = a.typical.of(&ix.Habits.Costs).cost(&ix.Habits, demand), a.odds.of(pulse)
	c.backfill = c.cost.total() >= backfillSize || ix.Habits.CutAfter >= backfillSize*time.Second
	c.unhinted = demand.documents == 0
	c.rank = ix.Demand.rankUnder(&ix.Terms)
	c.weight, c.flooding = fairness*importance(&ix.Terms, c.rank), fairness < floodFairness
	c.expedited, c.stopped = ix.Expedited(), ix.Terms.Paused || ix.Hold.Until.After(a.now)
	c.capped, c.limited = ix.Terms.DailyCap > 0, ix.Terms.RunsAtOnce > 0
	c.deadline = Latest(ix.Demand[0].First, ix.Progress).Add(a.longestWait(c))
}

// longestWait is that of its terms, unless nobody chose it and keeping it would
// hand the day to a flood or to a crowd of backfills.
func (a *appraiser) longestWait(c *claim) time.Duration {
	switch wait := c.Terms.LongestWait; {
	case c.Terms.FirmWait:
		return wait
	case c.flooding && a.harms(c):
		return floodPatience * wait
	case c.backfill && !c.flooding:
		return max(wait, duration(float64(a.memory.Backfills.Patience)))
	default:
		return wait
	}
}

// harms reports whether a flood's run may cost the others floodHarm. Near the
// reset the price says little, as the run would be paid for tomorrow.
func (a *appraiser) harms(c *claim) bool {
	run := c.cost.expected().Seconds()
	return run > a.left || run*float64(a.memory.Market.Price) > floodHarm
}

// fairness is what a tenant's request counts for at its rate, from 1 down.
func fairness(rate float64, terms *Terms) float64 {
	excess := rate / (fairRate * max(1, terms.Weight))
	return max(leastFairness, 1/(1+square(square(square(excess)))))
}

func importance(terms *Terms, rank int) float64 {
	byRank := [...]float64{1.0 / priorityWeight, 1, priorityWeight}
	return terms.Weight * byRank[rank+1]
}

func (c *claim) overdue(now time.Time) bool { return !now.Before(c.deadline) }

// relief is the waiting that its run ends, per second of waiting and of runtime.
func (c *claim) relief() float64 { return c.weight * c.requests / c.cost.total() }

// settledAt is when its look-back allows a start: once a burst is over, or a
// stream has gone on for long enough.
func (c *claim) settledAt() time.Time {
	return Earliest(c.Demand.last().Add(c.Terms.Lookback), c.streamEnd())
}

// streamEnd is when newer requests stop putting off its run.
func (c *claim) streamEnd() time.Time { return c.Demand[0].First.Add(burstPatience * c.Terms.Lookback) }

// startUpWorth is the seconds of its requests' waiting that a start-up is worth at a price.
func (c *claim) startUpWorth(price float64) float64 { return price * c.cost.startUp / c.weight }
