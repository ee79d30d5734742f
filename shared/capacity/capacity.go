// Package capacity answers "will it fit?". Sums of the load give the bounds,
// and every wait comes from playing it through the simulator. It does no I/O.
package capacity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/simulate"
	"github.com/indexpacer/indexpacer/shared/words"
)

// Question is a load, a service, and what counts as fitting.
type Question struct {
	Load  Load
	Setup simulate.Setup
	// Wait is the time within which 95% of changes must be searchable.
	Wait time.Duration
	// MaxIndexers is the most that one service may hold.
	MaxIndexers int
	// Backfill is a new tenant's number of documents.
	Backfill int
}

// Budgeted makes the policy's daily budget the quota, if it is less. As that,
// it counts in the sums and shrinks with a scale model.
func (q Question) Budgeted() Question {
	if policy := q.Setup.Policy; policy != nil && policy.DailyBudget > 0 {
		q.Setup.Quota, q.Setup.Policy = min(q.Setup.Quota, time.Duration(policy.DailyBudget)), new(*policy)
		q.Setup.Policy.DailyBudget = 0
	}
	return q
}

// Answer simulates a few weeks, two at a time, and reports its progress one call at a time.
func (q Question) Answer(ctx context.Context, progress func(done float64)) (Answer, error) {
	q = q.Budgeted()
	a := q.sums()
	if a.Quota <= a.Other+a.Reserve {
		return Answer{}, errors.New("runs that serve no request take the whole quota: \"indexpacer advise\" says which")
	}
	lab := &lab{Question: q, progress: progress, steps: mostTrials * weekDays}
	lab.Setup.Quota -= q.Load.other

	fitsNow, err := lab.playPresent(ctx, &a)
	if err != nil {
		return Answer{}, err
	}
	if err := lab.findMost(ctx, &a, fitsNow); err != nil {
		return Answer{}, err
	}
	a.Fits, a.MoreTenants = a.MostTenants >= a.Indexers, max(0, a.MostTenants-a.Indexers)
	if a.MostTenants > 0 {
		a.Services = (a.Indexers + a.MostTenants - 1) / a.MostTenants
	}
	if lab.reduced {
		a.Notes = append(a.Notes, `Large weeks were simulated at a smaller scale, so the figures that rest on waits are rough. "indexpacer simulate" plays a trace in full.`)
	}
	return a, nil
}

// playPresent fills in the waits of the load as it is, and with a backfill.
func (l *lab) playPresent(ctx context.Context, a *Answer) (fits bool, err error) {
	if a.Headroom < 0 {
		return false, nil
	}
	var present, loaded trial
	backfill := l.backfillWork(*a)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		present, err = l.play(ctx, l.Load.indexers, 0)
		return err
	})
	if backfill > 0 {
		group.Go(func() (err error) {
			loaded, err = l.play(ctx, l.Load.indexers, backfill)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return false, err
	}
	if a.Waits = &present.waits; backfill > 0 {
		a.Backfill = newBackfill(l.Backfill, present, loaded)
	}
	return present.fits, nil
}

// sums fills in what needs no simulation.
func (q Question) sums() Answer {
	works, startUps := q.Load.days(q.Setup.Overhead)
	seconds := func(d time.Duration) float64 { return math.Round(d.Seconds()) }
	a := Answer{
		Indexers: q.Load.indexers, Notes: append([]string{}, q.Load.notes...),
		Quota: seconds(q.Setup.Quota), Work: seconds(mean(works)), StartUps: seconds(mean(startUps)), Other: seconds(q.Load.other),
	}
	a.Reserve = seconds(cmp.Or(q.Setup.Policy, &plan.Policy{}).Headroom(q.Setup.Quota))
	usable := a.Quota - a.Other - a.Reserve
	if count, work := q.Load.documents, mean(works).Seconds(); count > 0 && work > 0 {
		each := count / float64(a.Indexers)
		a.Documents = &Documents{Cost: work / count, Each: tenths(each), MostEach: tenths(each * max(0, usable-a.StartUps) / work)}
	} else {
		a.Notes = append(a.Notes, "The history does not show what a document costs, so documents and backfills are left out.")
	}
	if name, work := q.Load.largest(); work.Seconds() > min(usable, day.Seconds()) {
		a.Notes = append(a.Notes, fmt.Sprintf("The largest indexer, %s, needs %s a day by itself, so more services won't help unless its source is split.", name, words.Roughly(work)))
	}
	for i := range works {
		works[i] += startUps[i]
	}
	a.Headroom, a.BusiestHeadroom = usable-a.Work-a.StartUps, usable-seconds(slices.Max(works[:]))
	return a
}
