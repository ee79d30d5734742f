package report

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/search"
)

// ErrNotFound means that no request has the id, or its receipt has expired.
var ErrNotFound = ledger.ErrNotFound

// State is where a request stands.
type State string

// The states of a request. Failed can still turn into served, by a retry or
// any later run.
const (
	Waiting          State = "waiting"
	Running          State = "running"
	Served           State = "served"
	ServedWithErrors State = "served_with_errors"
	Failed           State = "failed"
)

// Receipt is what has become of one request.
type Receipt struct {
	Service string    `json:"service"`
	Indexer string    `json:"indexer"`
	ID      string    `json:"id"`
	Date    time.Time `json:"date"`
	State   State     `json:"state"`
	// Reason and Detail say why it waits or failed, as a name and in words.
	Reason string `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
	StartEstimate
	// Run is the run that served it.
	Run *ServingRun `json:"run,omitempty"`
}

// ServingRun is a successful run.
type ServingRun struct {
	Start       time.Time `json:"start"`
	End         time.Time `json:"end"`
	Items       int       `json:"items"`
	FailedItems int       `json:"failedItems"`
	// Errors holds the first of the failed items.
	Errors []search.ItemError `json:"errors,omitempty"`
}

// Receipt looks up the latest request with the given id.
func (r *Reader) Receipt(ctx context.Context, indexer, id string) (Receipt, error) {
	// A receipt is written after its request, so the state read next includes it.
	stored, err := r.ledger.Receipt(ctx, indexer, id)
	if err != nil {
		return Receipt{}, err
	}
	if err := r.ledger.CatchUp(ctx); err != nil {
		return Receipt{}, err
	}
	receipts, err := r.Receipts(ctx, []ledger.Receipt{stored})
	if err != nil {
		return Receipt{}, err
	}
	return receipts[0], nil
}

// Receipts says how stored requests stand, as of the latest catch-up or commit.
func (r *Reader) Receipts(ctx context.Context, stored []ledger.Receipt) ([]Receipt, error) {
	receipts := make([]Receipt, len(stored))
	err := r.ledger.View(ctx, func(state *ledger.State) {
		waits := sync.OnceValue(func() map[string]plan.Wait {
			waits := map[string]plan.Wait{}
			for _, wait := range plan.Explain(state.Snapshot(), r.nowIn(state)) {
				waits[wait.Indexer.Name] = wait
			}
			return waits
		})
		for i, row := range stored {
			receipts[i] = receiptOf(row, state.Indexer(row.Indexer), waits)
			receipts[i].Service = r.Name()
		}
	})
	for i := 0; i < len(receipts) && err == nil; i++ {
		switch receipts[i].State {
		case "":
			err = ErrNotFound
		case Served:
			err = r.addServingRun(ctx, &receipts[i], stored[i].Moved)
		default:
		}
	}
	return receipts, err
}

// receiptOf leaves State empty if retention has erased what became of the request.
func receiptOf(row ledger.Receipt, ix *ledger.Indexer, waits func() map[string]plan.Wait) Receipt {
	receipt := Receipt{Indexer: row.Indexer, ID: row.ID, Date: row.Date}
	if ix == nil {
		return receipt
	}
	wanted := len(ix.Demand) > 0 && !row.Date.Before(ix.Demand[0].First)
	switch {
	case !row.Date.After(ix.ServedThrough):
		receipt.State = Served
	case !wanted && !row.Date.After(ix.Failed.Requests.Last):
		receipt.State, receipt.Reason, receipt.Detail = Failed, ix.Failed.Cause, ix.Failed.Detail
	case !wanted:
	case ix.Running() && !row.Date.After(plan.Latest(ix.Run.Covers, ix.Run.Began.Add(-ix.Terms.Lookback-plan.ClockMargin))):
		receipt.State = Running
	default:
		receipt.State = Waiting
		if wait, found := waits()[ix.Name]; found {
			receipt.Reason, receipt.Detail, receipt.StartEstimate = string(wait.Reason), wait.Detail(), startEstimate(wait)
		}
	}
	return receipt
}

func (r *Reader) addServingRun(ctx context.Context, receipt *Receipt, moved bool) error {
	if moved {
		receipt.State = ServedWithErrors
	}
	run, err := r.ledger.ServingRun(ctx, receipt.Indexer, receipt.Date)
	if errors.Is(err, ledger.ErrNotFound) {
		return nil // The run is older than the history.
	}
	if err != nil {
		return err
	}
	receipt.Run = &ServingRun{Start: run.Start, End: run.End, Items: run.Items, FailedItems: run.FailedItems, Errors: run.Errors}
	if moved {
		receipt.Run.FailedItems++
		receipt.Run.Errors = append([]search.ItemError{{Key: receipt.ID, Message: request.MovedAdvice}}, run.Errors...)
	}
	if run.FailedItems > 0 || len(run.Errors) > 0 {
		receipt.State = ServedWithErrors
	}
	return nil
}
