// Package pacer is the engine behind every function. A request goes one way:
//
//	intake.go   a Fleet gives it to its service's Pacer
//	accept.go   it is recorded, and can be acknowledged
//	pass.go     the planner is asked, and its choices are reserved
//	start.go    the run is asked for
//	observe.go  a later pass reads the run's status, and the budget
//	settle.go   the finished run is accounted for
//	outcome.go  and if it succeeded, the request is served
//
// The timers enter through tick.go, and operators through control.go.
//
// The engine reaches the world only through Config, and keeps nothing that matters in
// memory: any step can be repeated, or die halfway, on any instance.
package pacer

import (
	"context"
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
	p := &Pacer{config: config, ledger: ledger.New(config.Store, config.Service, config.Defaults), told: told{}, lane: lane{turn: make(chan struct{}, 1)}}
	p.Reader = report.NewReader(config.Service, p.ledger, p.now)
	return p
}

func (p *Pacer) now() time.Time {
	now, _ := p.config.Search.Now()
	return now.UTC()
}

// change is one attempt at a transaction.
type change struct {
	*ledger.Tx
	pacer   *Pacer
	now     time.Time
	notices []notice
}

// update commits a change, and only then logs it: it may take several attempts.
func (p *Pacer) update(ctx context.Context, apply func(*change)) error {
	var last change
	err := p.ledger.Update(ctx, func(tx *ledger.Tx) {
		last = change{Tx: tx, pacer: p, now: p.now()}
		apply(&last)
	})
	if err == nil {
		for _, notice := range last.notices {
			p.log(ctx, notice)
		}
	}
	return err
}
