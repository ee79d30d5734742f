package pacer

import (
	"context"
	"slices"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/search"
)

// refreshListLife is how long a new indexer may go without its refreshes.
const refreshListLife = 15 * time.Minute

// requestRefreshes makes a request for each indexer whose turn has come since the last
// tick. It is of low priority, so it yields to the real ones.
func (p *Pacer) requestRefreshes(ctx context.Context) error {
	wanted := false
	err := p.ledger.View(ctx, func(state *ledger.State) { wanted = refreshes(state.Policy()) })
	if err != nil || !wanted {
		return err
	}
	indexers, err := p.indexers(ctx, refreshListLife)
	if err != nil {
		return err
	}
	for done := false; !done && err == nil; {
		err = p.update(ctx, func(c *change) {
			due := dueForRefresh(c.State, indexers, c.now)
			for _, name := range due[:min(len(due), ledger.MaxEdits)] {
				ix := c.Edit(name)
				// Dated a look-back ago, it can start at once.
				date := plan.Latest(c.now.Add(-ix.Terms.Lookback), ix.ServedThrough.Add(time.Nanosecond))
				batch := plan.BatchOf(request.Request{Priority: request.Low}, date)
				batch.Refreshes = 1
				ix.Known, ix.Demand = true, ix.Demand.With(batch, ix.Run.Covers)
			}
			if done = len(due) <= ledger.MaxEdits; done {
				c.EditService().Refreshed = plan.Latest(c.Service().Refreshed, c.now)
			}
		})
	}
	return err
}

func refreshes(policy plan.Policy) bool {
	return slices.ContainsFunc(policy.Rules, func(rule plan.Rule) bool { return rule.Refresh > 0 })
}

// dueForRefresh spreads the indexers that share an interval evenly over it, in
// name order. It passes over those that already wait.
func dueForRefresh(state *ledger.State, indexers []search.Indexer, now time.Time) []string {
	since := state.Service().Refreshed
	byInterval := map[time.Duration][]string{}
	for _, ix := range indexers {
		if interval := state.Terms(ix.Name).Refresh; interval > 0 && !ix.Disabled {
			byInterval[interval] = append(byInterval[interval], ix.Name)
		}
	}
	var due []string
	for interval, names := range byInterval {
		for rank, name := range names {
			offset := interval / time.Duration(len(names)) * time.Duration(rank)
			turn := now.Add(-offset).Truncate(interval).Add(offset)
			if ix := state.Indexer(name); turn.After(since) && (ix == nil || len(ix.Demand) == 0) {
				due = append(due, name)
			}
		}
	}
	slices.Sort(due)
	return due
}
