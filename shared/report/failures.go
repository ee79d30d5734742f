package report

import (
	"context"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
)

// maxRejectedShown is how many rejected messages Failures lists.
const maxRejectedShown = 200

// Failures is what was given up or never taken.
type Failures struct {
	Failed []FailedRequests `json:"failed"`
	// Rejected holds the newest rejected messages.
	Rejected []ledger.Rejected `json:"rejected"`
}

// FailedRequests is the failed requests of one indexer, dated First to Last.
type FailedRequests struct {
	Indexer  string    `json:"indexer"`
	Requests int       `json:"requests"`
	First    time.Time `json:"first"`
	Last     time.Time `json:"last"`
	FailedAt time.Time `json:"failedAt"`
	Cause    string    `json:"cause"`
	Detail   string    `json:"detail"`
}

// Failures lists failed requests and rejected messages, with their causes.
func (r *Reader) Failures(ctx context.Context) (Failures, error) {
	failures := Failures{Failed: []FailedRequests{}}
	err := r.ledger.Read(ctx, func(state *ledger.State) {
		for ix := range state.Indexers() {
			if ix.Failed.Requests.Requests > 0 {
				failures.Failed = append(failures.Failed, failedRequests(ix))
			}
		}
	})
	if err == nil {
		failures.Rejected, err = r.ledger.Rejected(ctx, maxRejectedShown)
	}
	return failures, err
}

func failedRequests(ix *ledger.Indexer) FailedRequests {
	failed := ix.Failed
	return FailedRequests{ix.Name, failed.Requests.Requests, failed.Requests.First, failed.Requests.Last, failed.At, failed.Cause, failed.Detail}
}
