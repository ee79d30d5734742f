package pacer

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/words"
)

const (
	maxPauses      = 2000
	causeCancelled = "cancelled"
)

var validPattern = regexp.MustCompile(`^[a-z0-9_*?-]{1,128}$`)

// Pause keeps the indexers that match a pattern from starting. Their requests
// are still taken, and runs in flight go on. "*" is all, present and future.
func (p *Pacer) Pause(ctx context.Context, pattern string) (ledger.Action, error) {
	return p.setPaused(ctx, "pause", pattern, true)
}

// Resume undoes Pause for the indexers that match a pattern.
func (p *Pacer) Resume(ctx context.Context, pattern string) (ledger.Action, error) {
	return p.setPaused(ctx, "resume", pattern, false)
}

func (p *Pacer) setPaused(ctx context.Context, verb, pattern string, paused bool) (ledger.Action, error) {
	pattern = strings.ToLower(strings.TrimSpace(pattern))
	return p.act(ctx, verb, pattern, func(c *change) (string, error) {
		if !validPattern.MatchString(pattern) {
			return "", fmt.Errorf("%.200q is not an indexer's name, or a pattern with * and ?", pattern)
		}
		pauses := c.Pauses().With(ledger.Pause{Match: pattern, Paused: paused})
		if len(pauses.Entries) > maxPauses {
			return "", fmt.Errorf("%d names and patterns are paused or resumed already: use a pattern in place of many names", maxPauses)
		}
		changed := 0
		for ix := range c.Indexers() {
			if pauses.Covers(ix.Name) != ix.Terms.Paused {
				changed++
			}
		}
		c.SetPauses(pauses)
		return fmt.Sprintf("%sd %s: %s so far, and any that match later", verb, pattern, words.Plural(changed, "indexer")), nil
	})
}

// Expedite puts an indexer's waiting requests first in line, lets their run use
// the headroom, and ends its back-off.
func (p *Pacer) Expedite(ctx context.Context, indexer string) (ledger.Action, error) {
	return p.act(ctx, "expedite", indexer, func(c *change) (string, error) {
		waiting, err := c.waiting(indexer)
		if err != nil {
			return "", err
		}
		ix := c.Edit(indexer)
		ix.Expedite, ix.Hold.Until = waiting.Last, time.Time{}
		result := "put " + words.Plural(waiting.Requests, "request") + " first in line"
		if ix.Terms.Paused {
			result += ", but the indexer is paused"
		}
		return result, nil
	})
}

// Cancel fails an indexer's unserved requests. A run can't be stopped, so one
// that is in flight may serve them after all.
func (p *Pacer) Cancel(ctx context.Context, indexer string) (ledger.Action, error) {
	return p.act(ctx, "cancel", indexer, func(c *change) (string, error) {
		waiting, err := c.waiting(indexer)
		if err != nil {
			return "", err
		}
		ix := c.Edit(indexer)
		c.fail(ix, waiting.Last, causeCancelled, "an operator cancelled it")
		result := "cancelled " + words.Plural(waiting.Requests, "request")
		if ix.Running() {
			result += "; the run in flight can't be stopped"
		}
		return result, nil
	})
}

func (c *change) waiting(indexer string) (plan.Batch, error) {
	if ix := c.Indexer(indexer); ix != nil && len(ix.Demand) > 0 {
		return ix.Demand.Total(), nil
	}
	return plan.Batch{}, fmt.Errorf("no request waits for %s", indexer)
}

// Forget erases an indexer's row, receipts, runs and usage. It refuses while the
// indexer waits or runs, and can be repeated if it is cut short.
func (p *Pacer) Forget(ctx context.Context, indexer string) (ledger.Action, error) {
	action, err := p.act(ctx, "forget", indexer, func(c *change) (string, error) {
		switch ix := c.Indexer(indexer); {
		case ix == nil:
			return indexer + " had no state on record, and any history of it is erased", nil
		case ix.Running():
			return "", fmt.Errorf("%s has a run in flight: wait for it to end", indexer)
		case ix.Active():
			return "", fmt.Errorf("requests wait for %s: cancel them first", indexer)
		}
		c.Erase(indexer)
		service := c.EditService()
		// Its runtime is now unexplained, and a search for it would bring the row back.
		service.Inquiry.Abandoned = c.Unattributed()
		return "erased the state and the history of " + indexer, nil
	})
	if err != nil {
		return action, err
	}
	// A request that comes from now on is a new beginning, and keeps its receipt.
	return action, p.ledger.EraseHistory(ctx, indexer, action.At.Add(time.Nanosecond))
}

// ApplyPolicy checks and stores a policy. The next pass on any instance obeys it.
func (p *Pacer) ApplyPolicy(ctx context.Context, policy plan.Policy) error {
	_, err := p.act(ctx, "policy", "", func(c *change) (string, error) {
		if err := policy.Check(); err != nil {
			return "", err
		}
		if !refreshes(c.Policy()) {
			c.EditService().Refreshed = c.now // Turns from before the first refresh rule are not made up for.
		}
		c.SetPolicy(policy)
		return "applied a policy of " + words.Plural(len(policy.Rules), "rule"), nil
	})
	return err
}
