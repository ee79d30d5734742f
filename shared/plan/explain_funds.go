package plan

import (
	"math"
	"time"
)

// funds is the budget and the daily caps of today and the windows after it.
type funds struct {
	*view
	caps     *limits
	budget   allowance
	byTenant map[string]*allowance
}

// fund puts each prospect off, in every future, until a window has room for it.
func (v *view) fund(prospects []prospect) {
	daily, caps := v.day(), v.limits(v.now)
	for future := range futures {
		f := funds{view: v, caps: &caps, budget: newAllowance(daily, daily-v.free), byTenant: map[string]*allowance{}}
		for i := range prospects {
			p := &prospects[i]
			p.starts[future] = f.book(p, p.starts[future])
		}
	}
}

// book sets a run's cost aside in the first window that has room once it is
// ready, and returns when it can then start.
func (f *funds) book(p *prospect, ready float64) float64 {
	window, cost := int(math.Floor((ready-f.left)/windowSeconds))+1, p.length
	if p.capped {
		terms := &p.indexer.Terms
		if f.byTenant[terms.Tenant] == nil {
			f.byTenant[terms.Tenant] = new(newAllowance(terms.DailyCap, f.caps.used(terms.Tenant)))
		}
		window = f.byTenant[terms.Tenant].book(window, cost, cost)
	}
	if f.Budget.Sample.Limited {
		// A run that no day could hold makes do with most of one.
		need := min(p.reservation, f.budget.daily/2)
		if window == 0 && duration(f.left-ready) < need {
			at := f.now.Add(duration(ready))
			need, cost = f.Budget.Need(at, need, at), f.Budget.Need(at, cost, at)
		}
		if p.expedited {
			need -= f.Headroom()
		}
		window = f.budget.book(window, need, cost)
	}
	if window == 0 || p.reason == Due {
		return ready
	}
	return max(ready, f.left+float64(window-1)*windowSeconds)
}

// allowance is runtime that is granted anew in each window. Today's is window 0.
type allowance struct {
	daily time.Duration
	// spent is by window. It is sparse: a turn on a tiny quota can be years away.
	spent map[int]time.Duration
	// open is the latest window that anything has been put off to.
	open int
}

func newAllowance(daily, spentToday time.Duration) allowance {
	return allowance{daily: daily, spent: map[int]time.Duration{0: spentToday}}
}

// book spends cost in a window that has room for need: the given one, or else
// at the end of what has been put off. An untouched window takes any run.
func (a *allowance) book(window int, need, cost time.Duration) int {
	for {
		if spent := a.spent[window]; spent <= 0 || spent+need <= a.daily {
			a.spent[window] += cost
			return window
		}
		window = max(window+1, a.open)
		a.open = window
	}
}
