package pacer

import (
	"context"
	"time"

	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
)

// takeReading makes a reading the budget's sample, unless it failed or is older
// than the one there. It reports whether it did.
func (c *change) takeReading(r reading) bool {
	if r.err != nil {
		c.EditService().Trouble = ledger.Trouble{At: c.now, Detail: r.err.Error(), Silent: !answered(r.err)}
		return false
	}
	last := c.Service().Budget.Sample
	sample := sampleOf(r, last)
	// A sample from the future would otherwise outrank every true one.
	if last.At.Sub(c.now) < hostSkew && (sample.At.Before(last.At) || sample.Begin.Before(last.Begin)) {
		return false
	}
	if !sample.Begin.Equal(last.Begin) && !last.At.IsZero() {
		c.closeWindow(sample)
	}
	service := c.EditService()
	service.Budget, service.Trouble = service.Budget.WithSample(sample), ledger.Trouble{}
	switch {
	case sample.Spent() && !last.Spent():
		service.Dry = ledger.Stretch{From: plan.Latest(last.At, sample.Begin)}
	case !sample.Spent() && last.Spent():
		service.Dry.To = sample.At
	}
	return true
}

func sampleOf(r reading, last plan.Sample) plan.Sample {
	runtime := r.runtime
	sample := plan.Sample{At: r.at, Begin: runtime.Begin.UTC(), End: runtime.End.UTC(), Used: runtime.Used, Limited: runtime.Limited}
	sameWindow := last.Limited && sample.Begin.Equal(last.Begin)
	switch {
	case sample.Limited:
		sample.Remaining, sample.Quota = runtime.Remaining, runtime.Used+runtime.Remaining
		// A remainder that stops at zero hides the overrun.
		if sameWindow && sample.Remaining == 0 {
			sample.Quota = min(sample.Quota, last.Quota)
		}
	case sameWindow:
		// A quota is not believed to vanish before its window ends.
		sample.Limited, sample.Quota = true, last.Quota
		sample.Remaining = min(last.Remaining, last.Quota-sample.Used)
	}
	return sample
}

func (c *change) closeWindow(next plan.Sample) {
	service := c.EditService()
	c.CloseDay(ledger.Day{Sample: c.Policy().Cap(service.Budget.Sample), Totals: service.Today, Own: service.Budget.Own})
	service.Today, service.Inquiry = ledger.Totals{}, ledger.Inquiry{}
	service.Closed = service.Budget.Sample.Begin
	waiting, _, requests := count(c.Snapshot().Active)
	quota := c.Policy().Cap(next).Quota
	c.notify(zerolog.InfoLevel, "window_opened", "a new window has opened", func(e *zerolog.Event) {
		e.Float64("quota_s", quota.Seconds()).Int("waiting", waiting).Int("backlog_requests", requests)
	})
}

// dryAt reports whether the quota may have been spent at a moment.
func (c *change) dryAt(moment time.Time) bool {
	dry := c.Service().Dry
	return !dry.From.IsZero() && !moment.Before(dry.From.Add(-plan.ClockMargin)) && (dry.To.IsZero() || !moment.After(dry.To))
}

// keepUsage copies the latest closed window's usage out of the indexers' rows,
// once the runs that crossed the reset are over.
func (p *Pacer) keepUsage(ctx context.Context) error {
	var window time.Time
	var usage []ledger.IndexerUsage
	err := p.ledger.View(ctx, func(state *ledger.State) {
		service := state.Service()
		if sample := service.Budget.Sample; !service.Kept.Equal(service.Closed) && sample.At.Sub(sample.Begin) > overlong {
			window, usage = service.Closed, state.UsageIn(service.Closed, nil)
		}
	})
	if err != nil || window.IsZero() {
		return err
	}
	if err := p.ledger.PutUsage(ctx, window, usage); err != nil {
		return err
	}
	return p.update(ctx, func(c *change) { c.EditService().Kept = window })
}
