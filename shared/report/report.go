// Package report answers questions about one search service: what waits and why,
// what became of a request, and where the runtime went. Its types are the JSON of
// the HTTP API.
//
// It reads the ledger and asks the planner, and changes nothing.
package report

import (
	"context"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
)

const maxActionsShown = 200

// Reader makes the reports of one search service. It is safe for concurrent use.
type Reader struct {
	service string
	ledger  *ledger.Ledger
	now     func() time.Time
}

// NewReader returns the reader of a service's ledger. now is that service's clock.
func NewReader(service string, book *ledger.Ledger, now func() time.Time) *Reader {
	return &Reader{service: service, ledger: book, now: now}
}

// Name is the search service's name.
func (r *Reader) Name() string { return r.service }

// Policy returns the stored policy, which is empty until one is applied.
func (r *Reader) Policy(ctx context.Context) (plan.Policy, error) {
	var policy plan.Policy
	err := r.ledger.Read(ctx, func(state *ledger.State) { policy = state.Policy() })
	return policy, err
}

// Actions lists the operators' latest actions, newest first.
func (r *Reader) Actions(ctx context.Context) ([]ledger.Action, error) {
	return r.ledger.Actions(ctx, maxActionsShown)
}

// nowIn is the time, on an instance that the service may never have told it.
func (r *Reader) nowIn(state *ledger.State) time.Time {
	return plan.Latest(r.now(), state.Service().Budget.Sample.At)
}

// Seconds is a duration as the API, the events and the log give it.
func Seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }
