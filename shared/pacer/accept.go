package pacer

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
)

// loggedIDs bounds the request ids in one line of the log.
const loggedIDs = 10

// accept makes requests durable, and runs a pass meanwhile. An arrival with no
// indexer is a blob event that fed none.
func (p *Pacer) accept(ctx context.Context, arrivals []arrival, hurried bool) error {
	byIndexer := map[string][]*arrival{}
	for i := range arrivals {
		byIndexer[arrivals[i].Indexer] = append(byIndexer[arrivals[i].Indexer], &arrivals[i])
	}
	names := slices.Sorted(maps.Keys(byIndexer))
	calendar, why := p.calendar(ctx, arrivals), pass{asked: names}
	clerk := clerk{ledger: p.ledger, crew: p.crew(receiptWriters)}
	for chunk := range slices.Chunk(names, ledger.MaxEdits) {
		err := p.update(ctx, func(c *change) {
			for _, name := range chunk {
				if name == "" {
					c.countUnmatched(byIndexer[name])
				} else {
					c.record(name, byIndexer[name], calendar, p.catalog.has(name))
				}
			}
			why.first = c.decideEarly(why)
		})
		if err != nil {
			return errors.Join(err, clerk.wait())
		}
		for _, name := range chunk {
			clerk.file(ctx, byIndexer[name])
		}
	}
	clerk.flush(ctx)
	p.follow(ctx, why, hurried)
	return errors.Join(clerk.wait(), p.reportMoves(ctx, arrivals))
}

// record adds one indexer's arrivals to its demand.
func (c *change) record(name string, arrivals []*arrival, calendar calendar, listed bool) {
	service, ix := c.EditService(), c.Edit(name)
	ix.Known = ix.Known || listed
	late := Settlement{Indexer: name, Through: ix.ServedThrough}
	for _, a := range arrivals {
		a.date = calendar.date(a.enqueued(), c.now, plan.Latest(ix.ServedThrough, ix.Run.Covers))
		service.Today.Requests++
		if !a.date.After(ix.ServedThrough) {
			if late.Requests++; a.moved() {
				late.FailedItems++
			}
			continue
		}
		if a.moved() {
			noteMove(ix, a.date)
		}
		batch := plan.BatchOf(a.Request, a.date)
		plan.Arrived(&service.Memory, &ix.Indexer, batch)
		ix.Demand = ix.Demand.With(batch, ix.Run.Covers)
	}
	if late.Requests > 0 {
		c.emitServed(late)
	}
	demand := ix.Demand
	c.notify(zerolog.DebugLevel, "recorded", "recorded requests", func(e *zerolog.Event) {
		ids := zerolog.Arr()
		for _, a := range arrivals[:min(len(arrivals), loggedIDs)] {
			ids.Str(a.ID)
		}
		e.Str("indexer", name).Int("requests", len(arrivals)).Array("request_ids", ids).Int("waiting", demand.Total().Requests)
	})
}
