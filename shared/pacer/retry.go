package pacer

import (
	"context"
	"slices"
	"strings"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/words"
)

// Retried is what Retry put back in line.
type Retried struct {
	Indexers []string `json:"indexers"`
	Requests int      `json:"requests"`
}

// Retry puts the failed requests of the named indexers, or with nil of all, back
// in line, and ends their back-off. Their receipts say "waiting" again. Cancelled
// requests come back only by name.
func (p *Pacer) Retry(ctx context.Context, indexers []string) (Retried, error) {
	retried := Retried{Indexers: []string{}}
	var names []string
	err := p.ledger.Read(ctx, func(state *ledger.State) {
		for ix := range state.Indexers() {
			setBack := ix.Failed.Requests.Requests > 0 || ix.Hold.Reason == plan.BackingOff
			if setBack && ((indexers == nil && ix.Failed.Cause != causeCancelled) || slices.Contains(indexers, ix.Name)) {
				names = append(names, ix.Name)
			}
		}
	})
	if err != nil {
		return retried, err
	}
	for chunk := range slices.Chunk(names, ledger.MaxEdits) {
		var requests int
		_, err := p.act(ctx, "retry", strings.Join(chunk, " "), func(c *change) (string, error) {
			requests = 0
			for _, name := range chunk {
				requests += requeue(c.Edit(name))
			}
			return "put " + words.Plural(requests, "request") + " back in line", nil
		})
		if err != nil {
			return retried, err
		}
		retried.Indexers, retried.Requests = append(retried.Indexers, chunk...), retried.Requests+requests
	}
	return retried, nil
}

func requeue(ix *ledger.Indexer) int {
	failed := ix.Failed.Requests
	if failed.Requests > 0 {
		ix.Demand = ix.Demand.With(failed, ix.Run.Covers)
	}
	ix.Failed, ix.Streak, ix.Hold = ledger.Failure{}, ledger.Streak{}, plan.Hold{}
	return failed.Requests
}
