package plan

import (
	"math"
	"slices"
	"time"
)

const (
	// backfillSize is the seconds of work from which demand is a backfill. No
	// price would ever favour it, so it is paced instead.
	backfillSize = 60 * 60
	// Backfills get between these shares of the room: the budget that the work
	// of ordinary requests leaves. The rest pays for ordinary start-ups.
	leastShare, mostShare = 0.6, 0.8
	// drainSeconds lifts the most, up to all of the room, by a tenth a day of what
	// backfills are owed. Start-ups paid for under a deep backlog are never made up.
	drainSeconds = 10 * windowSeconds
	// thrift × start-up² is the least price that ordinary start-ups are budgeted at
	// while backfills wait. The dearer a start-up, the more that batching frees.
	thrift = 15
	// leastRoom is the share of the quota that counts as room on the fullest day.
	leastRoom = 0.15
	// backfillTarget falls in the day on which a backfill should be done. The
	// share rises to meet it.
	backfillTarget = 48 * time.Hour
	// overdueShare of their allowance is the most that goes to backfills for being
	// overdue. The rest finishes the oldest, as going round would make all of them late.
	overdueShare = 1.0 / 3
	// mostBelieved bounds the seconds that one hint can add to the pace.
	mostBelieved = 12 * 60 * 60
)

// Backfills is the pace of the backfills, which take turns on one allowance.
type Backfills struct {
	// Pace is the seconds of runtime that they earn each second.
	Pace float32 `json:"pace,omitempty"`
	// Credit is the seconds earned and not run yet. It may be negative.
	Credit float32 `json:"credit,omitempty"`
	// Today is the seconds that they should still start before the reset.
	Today float32 `json:"today,omitempty"`
	// Patience is the seconds to which their number stretches their default longest wait.
	Patience float32 `json:"patience,omitempty"`
	// Unannounced is set while one of them came without a hint, as more then may.
	Unannounced bool `json:"unannounced,omitempty"`
}

// paced picks the backfills that earn turns. A flood does not.
func paced(claims []*claim) (line []*claim) {
	for _, c := range claims {
		if c.backfill && !c.flooding && !c.stopped {
			line = append(line, c)
		}
	}
	return line
}

// unstarted is the seconds of a backfill that no run in flight will do.
func (c *claim) unstarted() float64 {
	return max(0, min(c.cost.total(), mostBelieved)-c.Run.expected().Seconds())
}

// unstarted is the seconds that a line of backfills has yet to begin.
func unstarted(line []*claim) (seconds float64) {
	for _, c := range line {
		seconds += c.unstarted()
	}
	return seconds
}

// backfilling is how many backfill runs are in flight, and the seconds that they have to go.
func (s *Snapshot) backfilling(now time.Time) (runs, toGo float64) {
	for _, ix := range s.Active {
		if !ix.Running() || ix.Run.Outside {
			continue
		}
		expected, age := ix.Run.expected().Seconds(), now.Sub(ix.Run.Start()).Seconds()
		if ix.Run.overstays() {
			// A backfill that came unannounced draws on the allowance like the others.
			expected = ix.runLength(now).Seconds()
		}
		if max(expected, age, ix.Habits.CutAfter.Seconds()) >= backfillSize {
			runs, toGo = runs+1, toGo+max(0, expected-age)
		}
	}
	return runs, toGo
}

// paceBackfills settles the allowance for the elapsed seconds, and sets the
// pace that finishes each backfill on target, oldest first.
func (s *Snapshot) paceBackfills(claims []*claim, elapsed float64, now time.Time) Backfills {
	runs, toGo := s.backfilling(now)
	before, left := s.Memory.Backfills, s.secondsLeft(now)
	// Debt that today's allowance won't cover is forgiven past two runs' worth.
	credit := max(float64(before.Credit)+(float64(before.Pace)-runs)*elapsed, -2*RunCap.Seconds()-float64(before.Pace)*left)
	// What was run ahead still counts, or running early would lower the pace.
	debt := max(0, toGo-credit)

	line := paced(claims)
	slices.SortStableFunc(line, byAge)
	var backlog, pace float64
	for _, c := range line {
		backlog += c.unstarted()
		// A day's allowance is run as the day begins, so all of the last day counts.
		due := c.Demand[0].First.Add(backfillTarget).Truncate(24 * time.Hour).Add(24 * time.Hour)
		// Lateness is made up over half a day, not at once.
		pace = max(pace, (backlog+debt)/max(due.Sub(now), 12*time.Hour).Seconds())
	}
	least, most := s.paceBounds(backlog + debt)
	pace = min(max(pace, least), most)

	credit = min(credit, toGo+min(backlog, backfillSize))
	return Backfills{
		Pace: float32(pace), Credit: float32(credit), Today: float32(min(backlog, max(0, credit-toGo+pace*left))),
		Patience:    float32(s.roundOf(len(line)-1, pace*overdueShare)),
		Unannounced: slices.ContainsFunc(line, func(c *claim) bool { return c.unhinted }),
	}
}

// roundOf is the seconds in which a pace earns a run for each of some backfills.
func (s *Snapshot) roundOf(backfills int, pace float64) float64 {
	if backfills <= 0 || pace <= 0 {
		return 0
	}
	return float64(backfills) * min(RunCap, s.day()).Seconds() / pace
}

// paceBounds is the least and the most pace, for the seconds that backfills are owed.
func (s *Snapshot) paceBounds(owed float64) (least, most float64) {
	mix, requests := &s.Memory.Mix, s.Forecast.Requests.mean()/3600
	quota := s.Budget.Sample.Quota.Seconds() / windowSeconds
	room := max(quota-requests*mix.work()-s.Forecast.Outside.mean()/3600, leastRoom*quota)
	var startUps curve
	for step, seconds := range mix.StartUps {
		startUps[step] = requests * mix.each(seconds)
	}
	least = max(leastShare*room, room-startUps.at(thrift*square(s.Memory.typical().startUp)))
	// Even at the highest price, ordinary requests need some start-ups.
	most = max(0, min(mostShare*room, room-startUps[priceSteps-1]))
	return least, min(room, most+owed/drainSeconds)
}

// turnIn is the seconds until a run's turn, with some debt to be earned first.
// It comes as soon as the day's allowance covers the run, since the same budget
// spent early ends a backfill sooner. Otherwise it comes once the debt is earned.
func (b Backfills) turnIn(c *claim, debt, left float64) float64 {
	pace := float64(b.Pace)
	switch {
	case debt <= 0:
		return 0
	case pace == 0:
		return math.Inf(1)
	case c.unhinted:
		// Where backfills come unannounced, the rest of the day must have room for the next.
		return debt / pace
	}
	resets := math.Ceil(((debt+c.cost.expected().Seconds())/pace - left) / windowSeconds)
	return min(debt/pace, max(0, left+(resets-1)*windowSeconds))
}

func byAge(a, b *claim) int { return a.Demand[0].First.Compare(b.Demand[0].First) }

// lineUp orders the backfills. The day's allowance is run early, so those that
// would be overdue by the reset move up now.
func (s *Snapshot) lineUp(claims []*claim) []*claim {
	line := paced(claims)
	standing := func(c *claim) standing { return c.standingAs(c.overdue(s.Budget.Sample.End), 0) }
	slices.SortFunc(line, func(a, b *claim) int { return standing(a).compare(standing(b)) })
	return line
}
