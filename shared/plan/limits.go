package plan

import "time"

// longRun is the length from which a run may not take the last slot, which
// would make every small request wait for it.
const longRun = 5 * time.Minute

// limits is what is left, within one decision, of the slots and the policy's caps.
type limits struct {
	*Snapshot
	now time.Time
	// slots may be taken by any run, and longSlots by a long one.
	slots, longSlots int
	// byRule counts the runs in flight under rules that limit them.
	byRule map[int]int
	// byTenant is the runtime used or reserved under a daily cap. It takes a pass
	// over all indexers, so it is nil until a cap is met.
	byTenant map[string]time.Duration
}

func (s *Snapshot) limits(now time.Time) limits {
	slots := s.Defaults.RunsAtOnce
	return limits{Snapshot: s, now: now, slots: slots, longSlots: max(1, slots-1)}
}

// occupy counts a run, in flight or about to start, against the runs at once.
func (l *limits) occupy(terms *Terms, length time.Duration) {
	l.slots--
	if length >= longRun {
		l.longSlots--
	}
	if terms.RunsAtOnce > 0 {
		if l.byRule == nil {
			l.byRule = map[int]int{}
		}
		l.byRule[terms.Rule]++
	}
}

func (l *limits) ruleIsFull(c *claim) bool {
	return c.limited && l.byRule[c.Terms.Rule] >= c.Terms.RunsAtOnce
}

// overCap reports whether the run would take its tenant past its daily cap. A
// tenant's first run of the day may, or one larger than the cap would never start.
func (l *limits) overCap(c *claim) bool {
	if !c.capped {
		return false
	}
	used := l.used(c.Terms.Tenant)
	return used > 0 && used+c.cost.expected() > c.Terms.DailyCap
}

// used is the runtime that a tenant has used or reserved in this window.
func (l *limits) used(tenant string) time.Duration {
	if l.byTenant == nil {
		l.byTenant = map[string]time.Duration{}
		for _, ix := range l.All {
			used := ix.Usage.In(l.Budget.Sample.Begin).Runtime
			if ix.Running() {
				used += l.Budget.Sample.Within(ix.Run.Start(), ix.Run.Start().Add(ix.runLength(l.now)))
			}
			l.byTenant[ix.Terms.Tenant] += used
		}
	}
	return l.byTenant[tenant]
}

// charge counts a start against its tenant's cap.
func (l *limits) charge(terms *Terms, reservation time.Duration) {
	if l.byTenant != nil {
		l.byTenant[terms.Tenant] += reservation
	}
}
