package plan

import "math"

// future is one way that things may go. Only requests and prices are guessed:
// what the planner makes of them is left to the code that decides.
type future struct {
	// rate scales the requests expected of an indexer, and luck adds to their
	// square root, on which a count's spread is about 0.5 whatever its mean.
	rate, luck float64
	// burst is the seconds that a burst goes on for after its latest request.
	burst float64
	// price multiplies the price, more and more until the reset and fully after it.
	price float64
	// stretch scales the length of runs, and crowd the time that the queue takes,
	// as others drop out of it or, before the reset, newcomers get ahead.
	stretch, crowd float64
}

// The estimate is the start in the ordinary future, and the range spans all.
// A wait is long for want of requests or for too many, but seldom for both.
const (
	lucky = iota
	ordinary
	lonely
	crowded
)

var futures = [...]future{
	lucky:    {rate: 2.2, luck: 0.9, price: 0.75, stretch: 0.5, crowd: 0.25},
	ordinary: {rate: 1.4, luck: 0.1, burst: 60, price: 0.9, stretch: 1, crowd: 1},
	lonely:   {rate: 0.8, luck: -0.5, burst: 400, price: 0.5, stretch: 1.5, crowd: 1},
	crowded:  {rate: 1.2, burst: 60, price: 2.5, stretch: 1.5, crowd: 2},
}

// A future goes in steps that begin with firstStep seconds and grow by stepRatio.
const firstStep, stepRatio = 60, 1.4

// step is a stretch of one future, as it is for every indexer.
type step struct {
	// from and to are seconds from now.
	from, to, price float64
	// leastRelief is that of a run which is not left for after the next reset.
	leastRelief float64
	// fade is the share of a chance that remains, and span the seconds that it
	// has been worth so far.
	fade, span chance
}

func (v *view) stepsOf(f *future) []step {
	var steps []step
	for from := 0.0; from < v.left+windowSeconds; {
		s, left := step{from: from, to: max(firstStep, from*stepRatio)}, v.left-from
		if left > 0 {
			// What a run is worth today falls quickly as the reset nears.
			s.to = min(s.to, v.left, from+max(5*firstStep, left/2))
			s.price = v.today * math.Pow(f.price, from/v.left)
		} else {
			left, s.price = left+windowSeconds, v.tomorrow*f.price
		}
		s.leastRelief = leastGain(s.price) / left
		s.fade = chance{math.Exp(-from / burstScale), math.Exp(-from / hoursScale), math.Exp(-from / daysScale)}
		s.span = chance{burstScale * (1 - s.fade.burst), hoursScale * (1 - s.fade.hours), daysScale * (1 - s.fade.days)}
		steps, from = append(steps, s), s.to
	}
	steps[len(steps)-1].to = math.Inf(1)
	return steps
}

// runEndsIn is when an indexer's run in flight ends.
func (v *view) runEndsIn(f *future, ix *Indexer) float64 {
	expected := secondsTo(ix.Run.expectedEnd(v.now), v.now)
	return min(f.stretch*expected, max(expected, secondsTo(ix.Run.Start().Add(RunCap), v.now)))
}

// readyIn is when the planner would start it in each future, with slots and budget to spare.
func (v *view) readyIn(c *claim, wait *Wait) (ready [len(futures)]float64) {
	allowedIn, overdueIn := secondsTo(c.allowedAt(), v.now), secondsTo(c.deadline, v.now)
	for future := range futures {
		f, from := &futures[future], allowedIn
		burst := f.burst * c.chance.burst / v.odds.burst * burstScale
		switch reason := wait.Reason; {
		case reason == Lookback && future == lonely:
			// Each request of a burst begins the look-back anew.
			from = max(from, min(from+burst, secondsTo(c.streamEnd(), v.now)))
		case (reason == NoBudget || reason == BudgetHeld) && future != lucky:
			from = max(from, secondsTo(wait.Estimate, v.now))
		case reason == BehindRun:
			from = max(from, v.runEndsIn(f, c.Indexer))
		}
		switch {
		case c.expedited:
		case !c.backfill:
			from = max(from, min(v.worthIn(f, v.steps[future], c, from, burst), overdueIn))
		case wait.Reason == Flooding:
			from = max(from, overdueIn)
		default:
			from = max(from, min(f.stretch*v.turns[c.Indexer], overdueIn))
		}
		ready[future] = from
	}
	return ready
}

// worthIn is when a claim is first worth its price, looking no sooner than from.
// It makes the two tests of round.weigh on what the claim has become by then.
func (v *view) worthIn(f *future, steps []step, c *claim, from, burst float64) float64 {
	work := min(c.cost.work/c.requests, v.work)
	for i := range steps {
		s := &steps[i]
		if s.to <= from {
			continue
		}
		if s.price == 0 {
			return s.from
		}
		come := f.come(c.chance, s)
		if c.weight*(c.requests+come) < s.leastRelief*(c.cost.total()+come*work) {
			continue
		}
		if at := s.from + v.chanceAt(s, c.chance, come).batchIn(c.requests+come, c.startUpWorth(s.price)); at < s.to {
			if at > from && at < v.left {
				at += burst
			}
			return at
		}
	}
	return math.Inf(1)
}

// come is how many more requests an indexer has had by a step.
func (f *future) come(now chance, s *step) float64 {
	expected := now.burst*s.span.burst + now.hours*s.span.hours + now.days*s.span.days
	return math.Floor(square(max(0, math.Sqrt(f.rate*expected)+f.luck)))
}

// chanceAt is what a chance has become by a step. The requests that have come
// were spread over the time so far, and have faded accordingly.
func (v *view) chanceAt(s *step, now chance, come float64) chance {
	rate := come / max(1, s.from)
	return chance{
		now.burst * s.fade.burst,
		now.hours*s.fade.hours + v.odds.hours*rate*(1-s.fade.hours),
		now.days*s.fade.days + v.odds.days*rate*(1-s.fade.days),
	}
}
