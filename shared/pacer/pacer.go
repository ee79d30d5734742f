// Package pacer is the engine behind every function. A Fleet (fleet.go) hands
// each call to a service's Pacer, which records requests (accept.go), reads the service (observe.go), settles runs (settle.go), and
// starts what the planner chooses (start.go), in the order that pass.go gives.
//
// It reaches the world only through Config, and keeps nothing that matters in
// memory: any step can be repeated, or die halfway, on any instance.
package pacer

import (
	"context"
	"errors"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/search"
)

// Config is everything that the engine touches.
type Config struct {
	// Service is the search service's name.
	Service string
	Store   ledger.Store
	// Search is also the only clock.
	Search   search.Service
	Defaults plan.Defaults
	// Tick is the period of Sample.
	Tick time.Duration
	// Wake has request.WakeBody delivered to Dispatch after a delay.
	Wake func(ctx context.Context, after time.Duration) error
	// DeadLetters, if set, passes dead-lettered messages to record, and removes
	// them from the queue if it succeeds. Only the default service's is called.
	DeadLetters func(ctx context.Context, record func(context.Context, []request.Message) error) error
	// Publish, if set, sends CloudEvents to subscribers.
	Publish func(ctx context.Context, events [][]byte) error
	// Serial makes every call in turn, so that a simulation can be replayed.
	Serial bool
}

// Pacer paces one search service. It is safe for concurrent use.
type Pacer struct {
	*report.Reader
	config  Config
	ledger  *ledger.Ledger
	catalog catalog
	told    told
	lane    lane
}

// New returns an engine. It does no I/O.
func New(config Config) *Pacer {
	p := &Pacer{config: config, ledger: ledger.New(config.Store, config.Service, config.Defaults), told: told{}, lane: lane{running: make(chan struct{}, 1)}}
	p.Reader = report.NewReader(config.Service, p.ledger, p.now)
	return p
}

// sample is a tick with its housekeeping, where one failure stops no other part.
func (p *Pacer) sample(ctx context.Context) error {
	if err := p.tick(ctx); err != nil {
		return err
	}
	return errors.Join(p.heartbeat(ctx), p.inquire(ctx), p.keepUsage(ctx), p.sweep(ctx))
}

func (p *Pacer) tick(ctx context.Context) error {
	if err := p.ledger.Refresh(ctx); err != nil {
		return err
	}
	if err := p.refresh(ctx); err != nil {
		p.trouble(ctx, "could not make refreshes", err)
	}
	return p.advance(ctx, pass{tick: true})
}

func (p *Pacer) now() time.Time {
	now, _ := p.config.Search.Now()
	return now.UTC()
}

// change is one attempt at a transaction.
type change struct {
	*ledger.Tx
	config  *Config
	now     time.Time
	notices []notice
}

// update commits a change, and only then logs it: it may take several attempts.
func (p *Pacer) update(ctx context.Context, apply func(*change)) error {
	var last change
	err := p.ledger.Update(ctx, func(tx *ledger.Tx) {
		last = change{Tx: tx, config: &p.config, now: p.now()}
		apply(&last)
	})
	if err == nil {
		for _, notice := range last.notices {
			p.log(ctx, notice)
		}
	}
	return err
}
