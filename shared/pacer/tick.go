package pacer

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// tickLimit ends one service's tick before the next is due, since the host
// never overlaps a timer with itself.
const tickLimit = 50 * time.Second

// Sample is the tick: it reads each budget, settles runs, starts what is due,
// and then does the housekeeping.
func (f Fleet) Sample(ctx context.Context) error {
	return errors.Join(f.tick(ctx, (*Pacer).sample), f.recoverDeadLetters(ctx))
}

// Reset drains deferred work where a service shows a new window. Where it does
// not yet, the next Sample does, through the same code.
func (f Fleet) Reset(ctx context.Context) error { return f.tick(ctx, (*Pacer).tick) }

func (f Fleet) tick(ctx context.Context, do func(*Pacer, context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, tickLimit)
	defer cancel()
	return each(f, f, func(p *Pacer) error { return do(p, ctx) })
}

func (f Fleet) recoverDeadLetters(ctx context.Context) error {
	if f[0].config.DeadLetters == nil {
		return nil
	}
	// Dispatch rejects a bad message instead of failing, so none can come round again.
	if err := f[0].config.DeadLetters(ctx, f.Dispatch); err != nil {
		return fmt.Errorf("recover dead letters: %w", err)
	}
	return nil
}

// sample is a tick with its housekeeping, where one failure stops no other part.
func (p *Pacer) sample(ctx context.Context) error {
	if err := p.tick(ctx); err != nil {
		return err
	}
	return errors.Join(p.heartbeat(ctx), p.inquire(ctx), p.keepUsage(ctx), p.sweep(ctx))
}

func (p *Pacer) tick(ctx context.Context) error {
	if err := p.ledger.CatchUp(ctx); err != nil {
		return err
	}
	if err := p.requestRefreshes(ctx); err != nil {
		p.trouble(ctx, "could not make refreshes", err)
	}
	return p.advance(ctx, pass{tick: true})
}
