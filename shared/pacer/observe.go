package pacer

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/search"
)

// resampleGap spaces the readings that are made between ticks, to stay inside
// the service's rate limit while it is late or in trouble.
const resampleGap = 5 * time.Second

// observation is what a pass has read from the service.
type observation struct {
	polls []poll
	// reading is nil if the budget was not read. It is made after the polls, so
	// it includes whatever they saw charged.
	reading *reading
}

// poll is an indexer's status, as of at or later.
type poll struct {
	indexer string
	at      time.Time
	status  search.Status
	err     error
}

// reading is the service's runtime, as of at or later.
type reading struct {
	at      time.Time
	runtime search.Runtime
	err     error
}

// agenda is what a pass must ask the service before it decides.
type agenda struct {
	runs   []string
	budget bool
}

func (a agenda) empty() bool { return len(a.runs) == 0 && !a.budget }

// agenda holds the runs that may have ended, and the budget if the last sample
// won't do. A tick polls every run and always reads the budget.
func (p *Pacer) agenda(state *ledger.State, tick bool) agenda {
	// Between ticks, nothing waits on a service that has stopped answering.
	if !tick && p.silent(state) {
		return agenda{}
	}
	now, synced := p.config.Search.Now()
	return agenda{
		runs:   runsToPoll(state.Snapshot().Active, now, tick),
		budget: tick || sampleIsStale(state.Service(), now, synced, p.config.Tick),
	}
}

func (p *Pacer) observe(ctx context.Context, tick bool) (observation, error) {
	var due agenda
	if err := p.ledger.View(ctx, func(state *ledger.State) { due = p.agenda(state, tick) }); err != nil {
		return observation{}, err
	}
	seen := observation{polls: p.poll(ctx, due.runs)}
	if due.budget || slices.ContainsFunc(seen.polls, poll.endedBadly) {
		seen.reading = p.readBudget(ctx)
	}
	return seen, nil
}

func runsToPoll(active []*plan.Indexer, now time.Time, tick bool) []string {
	var due []*plan.Indexer
	for _, ix := range active {
		if !ix.Running() {
			continue
		}
		starting := !ix.Run.Accepted && !ix.Run.Outside && now.Sub(ix.Run.At) < plan.StartWindow
		if !starting && (tick || !ix.Run.NextCheck().After(now)) {
			due = append(due, ix)
		}
	}
	slices.SortStableFunc(due, func(a, b *plan.Indexer) int { return a.Run.Checked.Compare(b.Run.Checked) })
	names := make([]string, min(len(due), perRound))
	for i := range names {
		names[i] = due[i].Name
	}
	return names
}

func sampleIsStale(service *ledger.Service, now time.Time, synced bool, tick time.Duration) bool {
	sample := service.Budget.Sample
	if now.Sub(service.Trouble.At).Abs() < resampleGap {
		return false
	}
	age := now.Sub(sample.At)
	return !synced || age > min(2*tick, plan.OldestSample/2) || (age >= resampleGap && !now.Before(sample.End))
}

func (p *Pacer) poll(ctx context.Context, indexers []string) []poll {
	polls := make([]poll, len(indexers))
	p.each(len(polls), maxCalls, func(i int) {
		polls[i].indexer = indexers[i]
		polls[i].at = p.dated(func() { polls[i].status, polls[i].err = p.config.Search.Status(ctx, indexers[i]) })
		if err := polls[i].err; err != nil && !polls[i].missing() {
			p.trouble(ctx, "could not read the status of "+indexers[i], err)
		}
	})
	return polls
}

func (p *Pacer) readBudget(ctx context.Context) *reading {
	var r reading
	r.at = p.dated(func() { r.runtime, r.err = p.config.Search.Runtime(ctx) })
	if r.err != nil {
		p.trouble(ctx, "could not read the budget", r.err)
	}
	return &r
}

// dated makes a call and returns a time no later than the service's answer.
func (p *Pacer) dated(call func()) time.Time {
	before := p.now()
	call()
	if after := p.now(); after.Sub(before) > plan.StartWindow {
		// The answer has corrected the clock, and would seem too old to use.
		before = after
		call()
	}
	return plan.Earliest(before, p.now())
}

// silent reports whether the latest tick got no answer from the service.
func (p *Pacer) silent(state *ledger.State) bool {
	trouble := state.Service().Trouble
	return trouble.Silent && p.now().Sub(trouble.At).Abs() < p.config.Tick
}

func (p *Pacer) isSilent(ctx context.Context) (silent bool) {
	_ = p.ledger.View(ctx, func(state *ledger.State) { silent = p.silent(state) }) // If this fails, so does the next call.
	return silent
}

// answered reports whether a call reached the service, whatever it said.
func answered(err error) bool {
	return err == nil || search.StatusOf(err) != 0 || errors.Is(err, search.ErrNoRuntime)
}

func (p poll) missing() bool { return search.StatusOf(p.err) == http.StatusNotFound }

// endedBadly reports whether the latest run failed, in which case only the
// budget can say if the quota was the cause.
func (p poll) endedBadly() bool {
	runs := p.status.Executions
	return len(runs) > 0 && !runs[len(runs)-1].End.IsZero() && runs[len(runs)-1].Result != search.Success
}
