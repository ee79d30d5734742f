package pacer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/report"
)

// The types of event. They are public names.
const (
	EventServed     = "indexpacer.requests.served"
	EventFailed     = "indexpacer.requests.failed"
	EventBudgetLow  = "indexpacer.budget.low"
	EventSpent      = "indexpacer.budget.spent"
	EventBudgetBack = "indexpacer.budget.back"
)

// Event is a CloudEvent 1.0 in the structured JSON form.
type Event struct {
	SpecVersion string    `json:"specversion"`
	ID          string    `json:"id"`
	Source      string    `json:"source"`
	Type        string    `json:"type"`
	Subject     string    `json:"subject,omitempty"`
	Time        time.Time `json:"time"`
	ContentType string    `json:"datacontenttype"`
	Data        any       `json:"data"`
}

// Settlement is the data of a served or failed event. It speaks of all the
// indexer's requests dated up to Through.
type Settlement struct {
	Service  string       `json:"service"`
	Indexer  string       `json:"indexer"`
	State    report.State `json:"state"`
	Through  time.Time    `json:"through"`
	Requests int          `json:"requests"`
	// FailedItems is the serving run's. A receipt names them.
	FailedItems int    `json:"failedItems,omitempty"`
	Reason      string `json:"reason,omitempty"`
	Detail      string `json:"detail,omitempty"`
}

// BudgetLevel is the data of a budget event.
type BudgetLevel struct {
	Service          string    `json:"service"`
	QuotaSeconds     float64   `json:"quotaSeconds"`
	RemainingSeconds float64   `json:"remainingSeconds"`
	WindowEnd        time.Time `json:"windowEnd"`
}

// emit puts an event in the outbox, in the same commit as what it tells of.
func (c *change) emit(kind, subject string, data any) {
	if c.pacer.config.Publish == nil {
		return
	}
	c.Emit(func(name string) []byte {
		// The time keeps ids apart if the table is ever restored or made anew.
		id := fmt.Sprintf("%d-%s", c.now.UnixMilli(), name)
		body, _ := json.Marshal(Event{"1.0", id, "/indexpacer/" + c.pacer.config.Service, kind, subject, c.now, "application/json", data}) // Plain structs always encode.
		return body
	})
}

func (c *change) emitSettlement(kind string, s Settlement) {
	s.Service = c.pacer.Name()
	c.emit(kind, s.Indexer, s)
}

func (c *change) emitServed(s Settlement) {
	if s.State = report.Served; s.FailedItems > 0 {
		s.State = report.ServedWithErrors
	}
	c.emitSettlement(EventServed, s)
}

// emitLevel tells of the budget when it passes a mark. Within a window it only
// falls, unless the quota is raised.
func (c *change) emitLevel() {
	snapshot := c.Snapshot()
	sample, level := snapshot.Budget.Sample, ""
	switch {
	case !sample.Limited:
	// The planner stops a little short of the headroom, when no run fits in the rest.
	case sample.Remaining <= snapshot.Headroom()+sample.Quota/1000:
		level = EventSpent
	case sample.Remaining <= sample.Quota/10:
		level = EventBudgetLow
	}
	if level != c.Service().Level {
		c.EditService().Level = level
		c.emit(cmp.Or(level, EventBudgetBack), "", BudgetLevel{c.pacer.config.Service, report.Seconds(sample.Quota), report.Seconds(max(0, sample.Remaining)), sample.End})
	}
}

// post sends the outbox's events, and only then deletes them: after a crash
// between the two, they are sent again.
func (p *Pacer) post(ctx context.Context) error {
	for p.config.Publish != nil {
		posts, err := p.ledger.Unsent(ctx)
		if err != nil || len(posts) == 0 {
			return err
		}
		var events [][]byte
		for _, post := range posts {
			for _, event := range post.Events {
				events = append(events, event)
			}
		}
		if err := p.config.Publish(ctx, events); err != nil {
			return fmt.Errorf("publish events: %w", err)
		}
		if err := p.ledger.Update(ctx, func(tx *ledger.Tx) { tx.MarkSent(posts) }); err != nil {
			return err
		}
	}
	return nil
}
