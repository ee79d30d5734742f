package report

import (
	"context"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
)

// Idle is the state of an indexer for which nothing waits, runs or has failed.
const Idle State = "idle"

// IndexerStatus is one indexer in a line.
type IndexerStatus struct {
	Indexer string `json:"indexer"`
	Tenant  string `json:"tenant"`
	// State is the first that holds of running, waiting, failed and idle.
	State  State `json:"state"`
	Paused bool  `json:"paused,omitempty"`
	// Requests counts the unserved ones, those of a run in flight too.
	Requests       int         `json:"requests"`
	FailedRequests int         `json:"failedRequests,omitempty"`
	Reason         plan.Reason `json:"reason,omitempty"`
	StartEstimate
	// Seconds and Runs are its finished runs in this window.
	Seconds       float64   `json:"seconds"`
	Runs          int       `json:"runs"`
	LastStart     time.Time `json:"lastStart,omitzero"`
	ServedThrough time.Time `json:"servedThrough,omitzero"`
}

// Indexers lists every indexer on record, in name order.
func (r *Reader) Indexers(ctx context.Context) ([]IndexerStatus, error) {
	indexers := []IndexerStatus{}
	err := r.ledger.Read(ctx, func(state *ledger.State) {
		waits := map[string]*WaitStatus{}
		for _, wait := range plan.Explain(state.Snapshot(), r.nowIn(state)) {
			waits[wait.Indexer.Name] = new(waitStatus(state, wait))
		}
		for ix := range state.Indexers() {
			indexers = append(indexers, indexerStatus(state, ix, waits[ix.Name]))
		}
	})
	return indexers, err
}

func indexerStatus(state *ledger.State, ix *ledger.Indexer, wait *WaitStatus) IndexerStatus {
	usage := ix.UsageIn(state.Service().Budget.Sample.Begin)
	status := IndexerStatus{
		Indexer: ix.Name, Tenant: ix.Terms.Tenant, State: Idle, Paused: ix.Terms.Paused,
		Requests: ix.Demand.Total().Requests, FailedRequests: ix.Failed.Requests.Requests,
		Seconds: Seconds(usage.Runtime), Runs: usage.Runs, LastStart: ix.LastStart, ServedThrough: ix.ServedThrough,
	}
	switch {
	case ix.Running():
		status.State = Running
	case status.Requests > 0:
		status.State = Waiting
	case status.FailedRequests > 0:
		status.State = Failed
	}
	if wait != nil {
		status.Reason, status.StartEstimate = wait.Reason, wait.StartEstimate
	}
	return status
}
