package pacer

import (
	"context"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
)

const sweepEvery = 24 * time.Hour

// sweep deletes finished history that is past its retention. It does one page
// of one shelf in a tick, so a tick's cost does not grow with the history.
func (p *Pacer) sweep(ctx context.Context) error {
	now, synced := p.config.Search.Now()
	var sweep ledger.Sweep
	unserved := map[string]time.Time{}
	err := p.ledger.View(ctx, func(state *ledger.State) {
		if sweep = state.Service().Sweep; now.Before(sweep.Due) || ledger.Shelf(sweep.Shelf) != ledger.Receipts {
			return
		}
		for ix := range state.Indexers() {
			if len(ix.Demand) > 0 || ix.Failed.Requests.Requests > 0 {
				unserved[ix.Name] = ix.ServedThrough
			}
		}
	})
	if err != nil || !synced || now.Before(sweep.Due) {
		return err
	}
	shelf := ledger.Shelf(sweep.Shelf)
	if shelf >= ledger.Shelves {
		return p.update(ctx, (*change).eraseIdle)
	}
	age := ledger.Retention
	if shelf == ledger.Receipts {
		age = ledger.ReceiptRetention
	}
	sweep.From, err = p.ledger.Expire(ctx, shelf, sweep.From, now.Add(-age), func(indexer string, date time.Time) bool {
		servedThrough, found := unserved[indexer]
		return found && date.After(servedThrough)
	})
	if err != nil {
		return err
	}
	if sweep.From == "" {
		sweep.Shelf++
	}
	return p.update(ctx, func(c *change) { c.EditService().Sweep = sweep })
}

// eraseIdle ends a sweep by deleting the rows of indexers that nothing has
// happened to for the whole retention period.
func (c *change) eraseIdle() {
	var idle []string
	for ix := range c.Indexers() {
		last := plan.Latest(plan.Latest(ix.LastRun.End, ix.Failed.At), ix.Hold.Until)
		if !ix.Active() && c.now.Sub(last) > ledger.Retention {
			idle = append(idle, ix.Name)
		}
	}
	for _, name := range idle[:min(len(idle), ledger.MaxEdits)] {
		c.Erase(name)
	}
	if len(idle) <= ledger.MaxEdits {
		c.EditService().Sweep = ledger.Sweep{Due: c.now.Add(sweepEvery)}
	}
}
