package faults

import (
	"context"
	"slices"
	"time"

	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/standin"
)

// settleWithin allows for the longest rest of a broken indexer, and a backfill after it.
const settleWithin = 5 * 24 * time.Hour

// settle waits until nothing is queued, waiting, running or reserved.
func (w *world) settle() {
	observer := w.observer()
	for deadline := w.now.Add(settleWithin); w.violation == nil; {
		w.run(20 * time.Minute)
		status, err := observer.Status(w.context())
		busy := len(status.Running) + len(status.Waiting) + w.queue.unsettled
		switch {
		case err != nil:
			w.violate("status: %v", err)
		case busy == 0 && status.Budget.ReservedSeconds == 0:
			w.run(5 * time.Minute) // The last events go out.
			return
		case w.now.After(deadline):
			w.violate("not settled, %d messages on the queue: %+v", w.queue.unsettled, status)
		}
	}
}

func (w *world) checkSomeReceipts() {
	observer, runs := w.observer(), w.model.Record().Runs
	for _, s := range w.sent[max(0, len(w.sent)-8):] {
		w.checkReceipt(observer, runs, s)
	}
}

// checkEveryRequest requires each acknowledged request to be served, or to
// have failed for a cause that the world knows of.
func (w *world) checkEveryRequest() {
	observer, runs := w.observer(), w.model.Record().Runs
	failures, err := observer.Failures(w.context())
	if err != nil {
		w.violate("failures: %v", err)
	}
	if len(failures.Rejected) != w.tally["bad message"] {
		w.violate("%d bad messages were sent, and %d are on record", w.tally["bad message"], len(failures.Rejected))
	}
	for _, s := range w.sent {
		state := w.checkReceipt(observer, runs, s)
		w.tally["request "+string(state)]++
		listed := slices.ContainsFunc(failures.Failed, func(f report.FailedRequests) bool { return f.Indexer == s.indexer && f.Detail != "" })
		switch {
		case state == report.Waiting, state == report.Running:
			w.violate("%+v is %s, but nothing waits or runs", s, state)
		case state == report.Failed && (!listed || !w.broken[s.indexer]):
			w.violate("%+v failed; listed: %v, indexer broken: %v", s, listed, w.broken[s.indexer])
		case state != "" && !slices.ContainsFunc(w.events, s.toldOf(state)):
			w.violate("%+v is %s, but no event said so", s, state)
		}
	}
}

// toldOf matches an event that tells of the request's state.
func (s *sent) toldOf(state report.State) func(pacer.Settlement) bool {
	return func(event pacer.Settlement) bool {
		return event.Indexer == s.indexer && (event.State == report.Failed) == (state == report.Failed) && s.changed.Sub(event.Through) <= plan.ClockMargin
	}
}

// checkReceipt holds what a sender is told against what really ran. It returns
// no state for a request that was never acknowledged.
func (w *world) checkReceipt(observer *pacer.Pacer, runs []standin.Run, s *sent) report.State {
	if !s.acknowledged {
		return ""
	}
	receipt, err := observer.Receipt(w.context(), s.indexer, s.id)
	if err != nil {
		w.violate("%+v was acknowledged, but has no receipt: %v", s, err)
	}
	if receipt.State == report.Waiting && receipt.Reason == "" {
		w.violate("%+v waits for no reason", s)
	}
	if receipt.State != report.Served && receipt.State != report.ServedWithErrors {
		return receipt.State
	}
	lookback := w.defaults.Lookback
	if s.overHTTP || w.drift != 0 {
		// Its date is the handler's reading of the service's clock.
		lookback = max(0, lookback-plan.ClockMargin)
	}
	served := slices.ContainsFunc(runs, func(run standin.Run) bool {
		return run.Indexer == s.indexer && run.Result == search.Success && !run.Partial && !run.Start.Before(s.changed.Add(lookback)) &&
			receipt.Run != nil && receipt.Run.Start.Equal(run.Start) && (run.FailedItems > 0) == (receipt.State == report.ServedWithErrors)
	})
	if !served {
		w.violate("%+v is %s by %+v, but no such run served it", s, receipt.State, receipt.Run)
	}
	return receipt.State
}

// retryFailures replaces the broken indexers, and requires a retry to serve all that failed.
func (w *world) retryFailures() {
	if w.violation != nil || w.tally["request failed"] == 0 {
		return
	}
	for _, indexer := range w.indexers {
		if w.broken[indexer] {
			w.audit.lost[indexer] = true
			w.model.Delete(indexer)
			w.model.Add(indexer)
		}
	}
	clear(w.broken)
	w.invoke(func(ctx context.Context, engine pacer.Fleet) error {
		_, err := engine[0].Retry(ctx, w.indexers)
		return err
	}, func(bool) {})
	w.settle()
	w.checkEveryRequest()
}
