package pacer

import (
	"context"
	"slices"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/search"
)

const (
	// A tick polls this many indexers that are known to run by themselves, and
	// this many of all, while runtime is unexplained.
	suspectsPerTick = 15
	anyonePerTick   = 30
	// catalogLife is how long a list of indexers serves one round.
	catalogLife = time.Hour
)

// unexplained is what is worth searching for. The service counts whole seconds,
// so a little always is left over.
func unexplained(state *ledger.State) time.Duration {
	service := state.Service()
	rest := state.Unattributed() - service.Inquiry.Abandoned
	if rest <= 5*time.Second+service.Budget.Sample.Used/500 {
		return 0
	}
	return rest
}

// inquire looks for the indexers behind unexplained runtime, a few each tick.
// With none unexplained it polls nothing, however many indexers there are.
func (p *Pacer) inquire(ctx context.Context) error {
	var sought time.Duration
	var inquiry ledger.Inquiry
	err := p.update(ctx, func(c *change) {
		sought, inquiry = unexplained(c.State), c.Service().Inquiry
		if sought == 0 && inquiry.Sought > 0 {
			c.EditService().Inquiry.Sought = 0
		}
		if c.Service().Trouble.Detail != "" {
			sought = 0
		}
	})
	if err != nil || sought == 0 {
		return err
	}
	maxAge := catalogLife
	if inquiry.Anyone == "" {
		// Creating an indexer runs it, so a new round needs a new list.
		inquiry.Sought, maxAge = sought, 0
	}
	indexers, err := p.indexers(ctx, maxAge)
	if err != nil {
		return err
	}
	var names []string
	if err := p.ledger.View(ctx, func(state *ledger.State) { names = nextToPoll(state, indexers, &inquiry) }); err != nil {
		return err
	}
	polls := p.poll(ctx, names)
	return p.update(ctx, func(c *change) {
		for _, poll := range polls {
			if c.isNews(poll) {
				c.settle(poll, false)
			}
		}
		next := inquiry
		if next.Anyone == "" {
			next.Abandoned += min(next.Sought, unexplained(c.State))
			next.Sought = 0
		}
		c.EditService().Inquiry = next
	})
}

// nextToPoll advances both rounds, and returns the indexers that they reached.
func nextToPoll(state *ledger.State, indexers []search.Indexer, inquiry *ledger.Inquiry) []string {
	var names []string
	round := func(after string, quota int, wanted func(search.Indexer) bool) (last string) {
		from, found := slices.BinarySearchFunc(indexers, after, byName)
		if found {
			from++
		}
		for _, ix := range indexers[from:] {
			// Runs in flight are polled by the tick itself.
			if row := state.Indexer(ix.Name); (row != nil && row.Running()) || !wanted(ix) || slices.Contains(names, ix.Name) {
				continue
			}
			if quota == 0 {
				return last
			}
			names, last, quota = append(names, ix.Name), ix.Name, quota-1
		}
		return ""
	}
	inquiry.Suspect = round(inquiry.Suspect, suspectsPerTick, func(ix search.Indexer) bool {
		row := state.Indexer(ix.Name)
		return (ix.Scheduled && !ix.Disabled) || (row != nil && row.RunsOutside)
	})
	inquiry.Anyone = round(inquiry.Anyone, anyonePerTick, func(search.Indexer) bool { return true })
	return names
}

// isNews reports whether a poll is worth a write: idle indexers get no row. A
// run reserved since the poll is left to its own starter.
func (c *change) isNews(p poll) bool {
	ix := c.Indexer(p.indexer)
	if ix == nil {
		ix = &ledger.Indexer{}
	}
	runs := unsettled(ix, p.status)
	if len(runs) == 0 || ix.Running() {
		return false
	}
	end := runs[len(runs)-1].End
	return end.IsZero() || !end.Before(c.Service().Budget.Sample.Begin)
}
