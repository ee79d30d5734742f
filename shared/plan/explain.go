package plan

import (
	"cmp"
	"slices"
	"time"
)

// A range's end is put back by a share of its distance, for the requests that
// will have come by then, and by some seconds, for a late wake-up.
const slipShare, slipSeconds = 0.08, 10

// prospect is a wait whose start is being foreseen. Its times are seconds from now.
// It holds all that is read in order of precedence, so the indexers stay untouched.
type prospect struct {
	indexer                     *Indexer
	reason                      Reason
	backfill, expedited, capped bool
	rule                        int
	// length and reservation are those of its next run.
	length, reservation time.Duration
	// starts holds, for each future, when it is ready, then funded, then started.
	starts [len(futures)]float64
}

// Explain gives a reason, an estimate and a range for all that waits, next to
// run first. What is not the planner's to foresee comes last, with neither.
// It serves status and receipts, so it may cost more than Decide.
func Explain(s *Snapshot, now time.Time) []Wait {
	decision, claims := Decide(s, now), s.claims(now)
	if len(decision.Starts)+len(decision.Waits) == 0 {
		return nil
	}
	v := s.view(claims, now)
	prospects, unforeseen := v.prospects(decision, claims)
	v.fund(prospects)
	var order []int
	for future := range futures {
		if served := v.queue(future, prospects); future == ordinary {
			order = served
		}
	}
	// Only a rule's limit makes a start later than the next one's.
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(prospects[a].starts[ordinary], prospects[b].starts[ordinary]), a-b)
	})

	waits := decision.Waits[:0]
	at := func(seconds float64) time.Time { return now.Add(duration(seconds).Round(time.Millisecond)) }
	for _, place := range order {
		p := &prospects[place]
		waits = append(waits, Wait{
			Indexer: p.indexer, Reason: p.reason, Estimate: at(p.starts[ordinary]),
			Earliest: at(slices.Min(p.starts[:])), Latest: at(slices.Max(p.starts[:])*(1+slipShare) + slipSeconds),
		})
	}
	return append(waits, unforeseen...)
}

// prospects sorts out a decision. What can be foreseen is in order of precedence.
func (v *view) prospects(decision Decision, claims []*claim) (prospects []prospect, unforeseen []Wait) {
	claimOf := make(map[*Indexer]*claim, len(claims))
	for _, c := range claims {
		claimOf[c.Indexer] = c
	}
	prospects = make([]prospect, 0, len(decision.Starts)+len(decision.Waits))
	for _, start := range decision.Starts {
		if start.Indexer.Hold.awaitsAPerson() {
			unforeseen = append(unforeseen, Wait{Indexer: start.Indexer, Reason: start.Indexer.Hold.Reason})
		} else {
			prospects = append(prospects, newProspect(claimOf[start.Indexer], Due))
		}
	}
	byPlace, order := make([]prospect, len(v.Active)), make([]standing, 0, len(decision.Waits))
	usable := v.Budget.Sample.Usable(v.now)
	for _, wait := range decision.Waits {
		c := claimOf[wait.Indexer]
		switch {
		case !usable || c.Terms.Paused:
			unforeseen = append(unforeseen, Wait{Indexer: c.Indexer, Reason: wait.Reason})
			continue
		case c.Hold.awaitsAPerson():
			unforeseen = append(unforeseen, Wait{Indexer: c.Indexer, Reason: c.Hold.Reason})
			continue
		case wait.Reason == BehindRun:
			c = v.afterRun(c, v.now)
		}
		byPlace[c.place] = newProspect(c, wait.Reason)
		byPlace[c.place].starts = v.readyIn(c, &wait)
		order = append(order, c.standingAs(c.overdue(v.now), c.relief()))
	}
	slices.SortFunc(order, standing.compare)
	for _, next := range order {
		prospects = append(prospects, byPlace[next.place])
	}
	return prospects, unforeseen
}

func newProspect(c *claim, reason Reason) prospect {
	return prospect{
		indexer: c.Indexer, reason: reason, backfill: c.backfill, expedited: c.expedited,
		capped: c.capped, rule: c.Terms.Rule,
		length: c.cost.expected(), reservation: c.cost.reservation(),
	}
}

// secondsTo is 0 for a time that has passed.
func secondsTo(at, now time.Time) float64 {
	if !at.After(now) {
		return 0
	}
	return at.Sub(now).Seconds()
}

// awaitsAPerson reports whether someone must act before its indexer can run. The
// end of such a hold is only another look at the indexer.
func (h *Hold) awaitsAPerson() bool { return h.Reason == Disabled || h.Reason == UnknownIndexer }

// afterRun is the claim of the requests that the run in flight will leave.
func (s *Snapshot) afterRun(c *claim, now time.Time) *claim {
	if c.backfill {
		return c
	}
	left, alone := *c.Indexer, *s
	_, left.Demand = left.Demand.Split(left.Run.Covers)
	alone.Active = []*Indexer{&left}
	after := alone.claims(now)[0]
	// Alone, it would not answer for the rate of its tenant's other indexers.
	after.Indexer, after.place, after.weight, after.flooding = c.Indexer, c.place, min(after.weight, c.weight), c.flooding
	return after
}

func (c *claim) allowedAt() time.Time {
	at := Latest(c.settledAt(), c.Hold.Until)
	if c.Terms.Spacing > 0 {
		at = Latest(at, Latest(c.LastStart, c.Run.Start()).Add(c.Terms.Spacing))
	}
	return at
}
