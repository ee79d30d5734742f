package report

import (
	"context"
	"slices"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
)

// History lists up to limit of an indexer's finished runs, newest first.
func (r *Reader) History(ctx context.Context, indexer string, limit int) ([]ledger.Run, error) {
	var latest time.Time
	err := r.ledger.Read(ctx, func(state *ledger.State) {
		if ix := state.Indexer(indexer); ix != nil {
			latest = ix.LastRun.Start
		}
	})
	runs := []ledger.Run{}
	if err != nil || latest.IsZero() {
		return runs, err
	}
	// Rows come oldest first, so it reaches back in steps rather than read them all.
	to := latest.Add(time.Nanosecond)
	for _, back := range []time.Duration{time.Hour, 24 * time.Hour, ledger.ReceiptRetention, ledger.Retention} {
		older, err := r.ledger.RunsOf(ctx, indexer, latest.Add(-back), to)
		if err != nil {
			return nil, err
		}
		slices.Reverse(older)
		if runs, to = append(runs, older...), latest.Add(-back); len(runs) >= limit {
			return runs[:max(0, limit)], nil
		}
	}
	return runs, nil
}

// Week is the requests and runs of the last seven days, by indexer.
type Week struct {
	Requests []ledger.Receipt `json:"requests"`
	Runs     []ledger.Run     `json:"runs"`
}

// Week reads all of the last seven days, so its cost grows with the traffic.
// It leaves out ids and errors, which a replay has no use for.
func (r *Reader) Week(ctx context.Context) (Week, error) {
	var since time.Time
	if err := r.ledger.Read(ctx, func(state *ledger.State) { since = r.nowIn(state).Add(-ledger.ReceiptRetention) }); err != nil {
		return Week{}, err
	}
	receipts, runs, err := r.ledger.Since(ctx, since)
	for i := range receipts {
		receipts[i].ID = ""
	}
	for i := range runs {
		runs[i].Message, runs[i].Errors = "", nil
	}
	return Week{receipts, runs}, err
}
