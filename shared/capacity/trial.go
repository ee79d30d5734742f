package capacity

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/indexpacer/indexpacer/shared/simulate"
)

const (
	// A week of more than mostRequests is played with a part of its tenants on
	// that part of the quota, so that an answer takes seconds.
	mostRequests = 8000
	// The part keeps enough tenants and quota to behave like the whole.
	fewestTenants = 40
	leastQuota    = time.Hour
)

// lab plays a question's load at several sizes, also at the same time.
type lab struct {
	Question
	progress func(done float64)

	mu          sync.Mutex
	done, steps int
	reduced     bool
}

// trial is one simulated week, with its work at full scale.
type trial struct {
	fits bool
	// waits leave out the backfill.
	waits Waits
	// done is the work that was finished within the week.
	done time.Duration
	// The backfill had left of the week to run in, and took this long. It is
	// simulated only up to what that time can hold.
	backfill, left, took time.Duration
}

func (l *lab) play(ctx context.Context, tenants int, backfill time.Duration) (trial, error) {
	growth := float64(tenants) / float64(l.Load.indexers)
	part := min(1, max(
		mostRequests/(growth*float64(len(l.Load.trace.Arrivals))),
		fewestTenants/float64(tenants),
		float64(leastQuota)/float64(l.Setup.Quota),
	))
	model := merged(l.Load.trace, int(2*mostRequests/(growth*part)))
	trace, setup := model.Grown(growth*part, l.Setup.Policy), l.Setup
	setup.Quota = time.Duration(float64(setup.Quota) * part)

	t, newTenant := trial{backfill: backfill}, model.Newcomer(setup.Policy)
	if backfill > 0 {
		// It comes at noon on the second day, once the planner knows the others.
		begin, end := trace.Period()
		at := begin.Add(min(day+day/2, end.Sub(begin)/2))
		t.left = end.Sub(at)
		played := float64(min(backfill, t.left+day)) * part
		documents := math.Ceil(float64(l.Backfill) * played / float64(backfill))
		trace = simulate.NewTrace(trace.Name, append(slices.Clone(trace.Arrivals),
			simulate.Arrival{At: at, Indexer: newTenant, Documents: int(documents), Work: time.Duration(played)}))
	}
	outcome, err := simulate.Play(ctx, trace, setup, func() { l.dayDone(part < 1 || len(model.Arrivals) < len(l.Load.trace.Arrivals)) })
	if err != nil {
		return trial{}, err
	}
	t.waits = Waits{outcome.MeanWait(trace, func(name string) bool { return name != newTenant }), outcome.P95}
	t.fits = outcome.Lost == 0 && float64(outcome.P95) <= l.Wait.Seconds()
	t.done = time.Duration(outcome.WorkDone * float64(trace.Work()) / part)
	if i := slices.IndexFunc(trace.Arrivals, func(a simulate.Arrival) bool { return a.Indexer == newTenant }); i >= 0 {
		// A part of a backfill runs sooner than the whole could, on one indexer.
		t.took = max(outcome.Waits[i], backfill)
	}
	return t, nil
}

func (l *lab) dayDone(reduced bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.done++
	l.reduced = l.reduced || reduced
	l.progress(float64(l.done) / float64(l.steps))
}
