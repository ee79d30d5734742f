package pacer

import (
	"cmp"
	"context"
	"errors"

	"maps"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
)

// loggedIDs bounds the request ids in one line of the log.
const loggedIDs = 10

// arrival is a request on its way into the ledger.
type arrival struct {
	request.Request
	// date is when it was made, on the service's clock. record sets it.
	date time.Time
	// message is what carried it, or nil over HTTP.
	message *request.Message
	// refusal is why it can't be taken.
	refusal error
}

func (a arrival) refused() bool { return a.refusal != nil }

// enqueued is zero over HTTP, and if the host gave no time.
func (a arrival) enqueued() time.Time {
	if a.message == nil {
		return time.Time{}
	}
	return a.message.Enqueued.UTC()
}

// parse also reports whether a wake-up is among the messages.
func parse(messages []request.Message) (arrivals []arrival, woken bool) {
	arrivals = make([]arrival, 0, len(messages))
	for i := range messages {
		message := &messages[i]
		if string(message.Body) == request.WakeBody {
			woken = true
			continue
		}
		requests, err := request.Parse(message.Body)
		if err != nil {
			arrivals = append(arrivals, arrival{message: message, refusal: err})
		}
		for _, r := range requests {
			r.ID = cmp.Or(r.ID, message.ID)
			arrivals = append(arrivals, arrival{Request: r, message: message})
		}
	}
	return arrivals, woken
}

// reject stores the first refusal of each message.
func (p *Pacer) reject(ctx context.Context, arrivals []arrival) error {
	var rejected []ledger.Rejected
	var last *request.Message
	for _, a := range arrivals {
		if a.refusal == nil || a.message == last {
			continue
		}
		last = a.message
		row := ledger.Rejected{MessageID: last.ID, Enqueued: last.Enqueued.UTC(), Bytes: len(last.Body), Detail: a.refusal.Error()}
		if row.Enqueued.IsZero() {
			row.Enqueued = p.now()
		}
		rejected = append(rejected, row)
		p.log(ctx, notice{zerolog.WarnLevel, "rejected", "rejected a message", func(e *zerolog.Event) {
			e.Str("message_id", row.MessageID).Str("detail", row.Detail)
		}})
	}
	return p.ledger.PutRejected(ctx, rejected)
}

// accept makes requests durable, and runs a pass meanwhile. An arrival with no
// indexer is a blob event that fed none.
func (p *Pacer) accept(ctx context.Context, arrivals []arrival, hurried bool) error {
	byIndexer := map[string][]*arrival{}
	for i := range arrivals {
		byIndexer[arrivals[i].Indexer] = append(byIndexer[arrivals[i].Indexer], &arrivals[i])
	}
	names := slices.Sorted(maps.Keys(byIndexer))
	calendar := p.calendar(ctx, arrivals)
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
		})
		if err != nil {
			return errors.Join(err, clerk.wait())
		}
		for _, name := range chunk {
			clerk.file(ctx, byIndexer[name])
		}
	}
	clerk.flush(ctx)
	p.follow(ctx, pass{asked: names}, hurried)
	return clerk.wait()
}

// record adds one indexer's arrivals to its demand.
func (c *change) record(name string, arrivals []*arrival, calendar calendar, listed bool) {
	service, ix := c.EditService(), c.Edit(name)
	ix.Known = ix.Known || listed
	late := 0
	for _, a := range arrivals {
		a.date = calendar.date(a.enqueued(), c.now, plan.Latest(ix.ServedThrough, ix.Run.Covers))
		service.Today.Requests++
		if !a.date.After(ix.ServedThrough) {
			late++
			continue
		}
		batch := plan.BatchOf(a.Request, a.date)
		plan.Arrived(&service.Memory, &ix.Indexer, batch)
		ix.Demand = ix.Demand.With(batch, ix.Run.Covers)
	}
	if late > 0 {
		c.emitSettlement(Settlement{Indexer: name, State: report.Served, Through: ix.ServedThrough, Requests: late})
	}
	demand := ix.Demand
	c.notify(zerolog.InfoLevel, "recorded", "recorded requests", func(e *zerolog.Event) {
		ids := zerolog.Arr()
		for _, a := range arrivals[:min(len(arrivals), loggedIDs)] {
			ids.Str(a.ID)
		}
		e.Str("indexer", name).Int("requests", len(arrivals)).Array("request_ids", ids).Int("waiting", demand.Total().Requests)
	})
}
