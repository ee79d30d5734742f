package report

import (
	"context"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
)

// DayUsage is one window's runtime.
type DayUsage struct {
	// Day is when the window began.
	Day time.Time `json:"day"`
	// Seconds is the service's own total, which may exceed what Indexers explain.
	Seconds  float64    `json:"seconds"`
	Indexers []Consumer `json:"indexers"`
}

// Usage gives the runtime of the latest windows by indexer, oldest first and
// today's last. Tenants are as today's policy has them.
func (r *Reader) Usage(ctx context.Context, days int) ([]DayUsage, error) {
	if err := r.ledger.CatchUp(ctx); err != nil {
		return nil, err
	}
	closed, err := r.ledger.Days(ctx)
	if err != nil {
		return nil, err
	}
	closed = closed[max(0, len(closed)-max(0, days-1)):]
	var parts []ledger.Usage
	if len(closed) > 0 {
		if parts, err = r.ledger.Usage(ctx, closed[0].Begin); err != nil {
			return nil, err
		}
	}
	usage := []DayUsage{}
	err = r.ledger.View(ctx, func(state *ledger.State) {
		if today := state.Service().Budget.Sample; !today.At.IsZero() {
			closed = append(closed, ledger.Day{Sample: today})
		}
		tenants := map[string]string{}
		for _, day := range closed {
			report := DayUsage{Day: day.Begin, Seconds: Seconds(day.Used), Indexers: []Consumer{}}
			for _, u := range state.UsageIn(day.Begin, parts) {
				if tenants[u.Name] == "" {
					tenants[u.Name] = state.Terms(u.Name).Tenant
				}
				report.Indexers = append(report.Indexers, Consumer{u.Name, tenants[u.Name], Seconds(u.Runtime), u.Runs})
			}
			usage = append(usage, report)
		}
	})
	return usage, err
}

// Runtimes is what each indexer on record used in the last window that it ran in.
func (r *Reader) Runtimes(ctx context.Context) (map[string]time.Duration, error) {
	runtimes := map[string]time.Duration{}
	err := r.ledger.Read(ctx, func(state *ledger.State) {
		for ix := range state.Indexers() {
			runtimes[ix.Name] = ix.Usage.Runtime
		}
	})
	return runtimes, err
}
