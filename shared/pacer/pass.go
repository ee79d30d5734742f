package pacer

import (
	"context"
	"slices"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
)

const (
	// perRound is how many runs one round polls or starts. A transaction holds
	// one round's answers and the next one's reservations.
	perRound = ledger.MaxEdits / 2
	// maxRounds ends a pass that keeps finding indexers which it can't start.
	maxRounds = 20
	// wakeSlack is how much later than wanted a wake-up may be.
	wakeSlack = time.Second
)

// pass is one turn of the engine: observe, settle, plan, start.
type pass struct {
	tick bool
	// asked holds the indexers that requests have just come for, in order.
	asked []string
	// first is set if the commit that recorded them made the first round too.
	first *round
}

// round is what one commit decided: runs to start or, with none, when to look again.
type round struct {
	launches []launch
	wake     time.Time
}

func (r round) empty() bool { return len(r.launches) == 0 && r.wake.IsZero() }

// advance makes a pass. Starts that the service turns down free their slots, so
// it plans again until nothing new starts.
func (p *Pacer) advance(ctx context.Context, why pass) error {
	next, err := p.firstRound(ctx, why)
	for rounds := 1; err == nil && len(next.launches) > 0; rounds++ {
		launches := next.launches
		p.each(len(launches), maxCalls, func(i int) { p.start(ctx, &launches[i]) })
		err = p.update(ctx, func(c *change) {
			for _, launch := range launches {
				c.answer(launch)
			}
			next = round{}
			if rounds < maxRounds && !slices.ContainsFunc(launches, launch.unavailable) {
				next = c.decide(why)
			}
		})
	}
	if err != nil {
		return err
	}
	p.wake(ctx, next.wake)
	if err := p.post(ctx); err != nil {
		p.trouble(ctx, "could not send events, which wait for the next pass", err)
	}
	return nil
}

func (p *Pacer) firstRound(ctx context.Context, why pass) (first round, err error) {
	if why.first != nil {
		return *why.first, nil
	}
	seen, err := p.observe(ctx, why.tick)
	if err != nil {
		return first, err
	}
	err = p.update(ctx, func(c *change) {
		c.absorb(seen, why.tick)
		first = c.decide(why)
	})
	return first, err
}

// absorb applies an observation: the budget first, since runs are judged by it.
func (c *change) absorb(seen observation, tick bool) {
	opened, sampled := false, false
	if seen.reading != nil {
		window := c.Service().Budget.Sample.Begin
		sampled = c.takeReading(*seen.reading)
		opened = !c.Service().Budget.Sample.Begin.Equal(window)
	}
	for _, poll := range seen.polls {
		c.settle(poll, sampled)
	}
	if sampled {
		c.emitLevel()
	}
	if tick {
		c.EditService().Heartbeat = c.now
	}
	if tick || opened {
		memory, forecast, changed := plan.Reforecast(c.Snapshot(), c.now)
		if c.EditService().Memory = memory; changed {
			c.SetForecast(forecast)
		}
	}
}

// decideEarly makes a pass's first round in the commit that records its requests,
// which saves a round trip. It returns nil if the pass has more to do than that.
func (c *change) decideEarly(why pass) *round {
	if len(why.asked) > perRound || c.HasUnsent() || !c.pacer.agenda(c.State, false).empty() {
		return nil
	}
	return new(c.decide(why))
}

// decide asks the planner, and reserves what it chooses.
func (c *change) decide(why pass) round {
	// A reservation dated by the wrong clock would be matched with the wrong run.
	if _, synced := c.pacer.config.Search.Now(); !synced {
		return round{}
	}
	decision := plan.Decide(c.Snapshot(), c.now)
	if len(decision.Starts) > 0 {
		c.pacer.told.forget(decision.Starts)
		return round{launches: c.reserve(decision.Starts)}
	}
	c.pacer.told.notify(c, decision.Waits, why)
	return round{wake: c.claimWake(decision.Wake)}
}

// claimWake returns the wake-up to schedule, or zero if a tick or an earlier
// wake-up comes in time.
func (c *change) claimWake(at time.Time) time.Time {
	service := c.Service()
	inTime := func(other time.Time) bool { return other.After(c.now) && other.Before(at.Add(wakeSlack)) }
	if at.IsZero() || inTime(service.Wake) || inTime(service.Heartbeat.Add(c.pacer.config.Tick)) {
		return time.Time{}
	}
	c.EditService().Wake = at
	return at
}

func (p *Pacer) wake(ctx context.Context, at time.Time) {
	if at.IsZero() {
		return
	}
	if err := p.config.Wake(ctx, max(0, at.Sub(p.now()))); err != nil {
		p.trouble(ctx, "could not schedule a wake-up, so the next tick decides", err)
	}
}
