package pacer

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/indexpacer/indexpacer/shared/plan"
)

// slowPass is how long a hurried caller waits for a pass.
const slowPass = time.Second

// lane lets passes outlast their invocations. If the host ends the process
// meanwhile, that is a crash like any other.
type lane struct {
	// Passes that have yet to decide take turns: one runs, and one waits.
	turn    chan struct{}
	waiting atomic.Bool
	// slow is set while passes take too long to wait for.
	slow atomic.Bool
}

// follow makes a pass after a change that is already durable, so a failure is
// only logged: the next pass finds the change. A hurried caller has a sender or
// other services to answer, and does not wait for a slow pass.
func (p *Pacer) follow(ctx context.Context, why pass, hurried bool) {
	advance := func(ctx context.Context) {
		if err := p.advance(ctx, why); err != nil {
			p.trouble(ctx, "could not start runs", err)
		}
	}
	detached := func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), plan.StartWindow)
		defer cancel()
		if err := caught(func() { advance(ctx) }); err != nil {
			p.trouble(ctx, "could not start runs", err)
		}
	}
	switch {
	case !hurried || p.config.Serial:
		advance(ctx)
	case why.first == nil:
		p.lane.inTurn(detached)
	case !why.first.empty():
		p.lane.run(detached) // No other pass would carry out its round.
	}
}

// inTurn is run, unless a pass already waits its turn and will see the same change.
func (l *lane) inTurn(advance func()) {
	if l.waiting.Swap(true) {
		return
	}
	l.run(func() {
		l.turn <- struct{}{}
		defer func() { <-l.turn }()
		l.waiting.Store(false)
		advance()
	})
}

// run begins a pass, and waits for it unless it is slow or the last one was.
func (l *lane) run(advance func()) {
	done, wait := make(chan struct{}), !l.slow.Load()
	go func() {
		defer close(done)
		began := time.Now()
		advance()
		l.slow.Store(time.Since(began) > slowPass)
	}()
	if !wait {
		return
	}
	select {
	case <-done:
	case <-time.After(slowPass):
		l.slow.Store(true)
	}
}
