package pacer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
)

// loggedNames bounds the indexers that the heartbeat names for one cause.
const loggedNames = 5

// heartbeat adds the tick's sample to the history, and logs what alerts go by.
func (p *Pacer) heartbeat(ctx context.Context) error {
	var sample ledger.Sample
	now := p.now()
	err := p.ledger.View(ctx, func(state *ledger.State) {
		snapshot := state.Snapshot()
		sample = ledger.Sample{Sample: snapshot.Budget.Sample, Reserved: snapshot.Reserved(now)}
		sample.Waiting, sample.Running, _ = count(snapshot.Active)
		p.log(ctx, notice{zerolog.InfoLevel, "sampled", "sampled the budget", func(e *zerolog.Event) {
			logBudget(e, state, now)
			logBacklog(e, state, now)
			logOutside(e, state)
		}})
	})
	if err != nil || sample.At.IsZero() {
		return err
	}
	return p.ledger.PutSample(ctx, sample)
}

func count(active []*plan.Indexer) (waiting, running, requests int) {
	for _, ix := range active {
		if ix.Running() {
			running++
		}
		for _, batch := range ix.Demand {
			requests += batch.Requests - batch.Refreshes
		}
	}
	return len(active) - running, running, requests
}

func logBudget(e *zerolog.Event, state *ledger.State, now time.Time) {
	budget := report.BudgetOf(state, now)
	e.Bool("usable", budget.Known).Float64("used_s", budget.UsedSeconds)
	if budget.Limited {
		e.Float64("remaining_s", budget.RemainingSeconds).Float64("quota_s", budget.QuotaSeconds).Float64("free_s", budget.FreeSeconds).
			Bool("exhausted", state.Service().Budget.Sample.Spent())
	}
}

func logBacklog(e *zerolog.Event, state *ledger.State, now time.Time) {
	var overdue []string
	failed := 0
	for ix := range state.Indexers() {
		failed += ix.Failed.Requests.Requests
		// Whoever paused an indexer needs no alert that it waits.
		if ix.Overdue(now) && !ix.Terms.Paused {
			overdue = append(overdue, ix.Name)
		}
	}
	waiting, running, requests := count(state.Snapshot().Active)
	e.Int("waiting", waiting).Int("running", running).Int("backlog_requests", requests).Int("failed_requests", failed).
		Int("overdue", len(overdue)).Strs("overdue_indexers", overdue[:min(len(overdue), loggedNames)])
}

// logOutside says whether, at their rate so far, runs that others start would
// use up the budget by themselves.
func logOutside(e *zerolog.Event, state *ledger.State) {
	budget := state.Snapshot().Budget
	sample := budget.Sample
	outside := sample.Used - budget.Own
	var suspects []*ledger.Indexer
	for ix := range state.Indexers() {
		if ix.Running() && !ix.Run.Outside {
			outside -= sample.Within(ix.Run.Start(), sample.At)
		}
		if ix.Run.Outside || (ix.RunsOutside && ix.UsageIn(sample.Begin).Runtime > 0) {
			suspects = append(suspects, ix)
		}
	}
	outside = max(0, outside)
	e.Float64("outside_s", report.Seconds(outside))
	if !sample.Limited {
		return
	}
	slices.SortStableFunc(suspects, func(a, b *ledger.Indexer) int { return cmp.Compare(b.Spent(sample), a.Spent(sample)) })
	names := zerolog.Arr()
	for _, ix := range suspects[:min(len(suspects), loggedNames)] {
		names.Str(ix.Name)
	}
	// Schedules bunch at midnight, so the first hours' rate says little.
	elapsed := max(sample.At.Sub(sample.Begin).Seconds()/sample.End.Sub(sample.Begin).Seconds(), 0.25)
	e.Bool("outside_threat", outside.Seconds() > elapsed*sample.Quota.Seconds()).Array("outside_indexers", names)
}
