package simulate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/standin"
)

const (
	// longWait is the time to a start from which an estimate matters most.
	longWait = 10 * time.Minute
	// mostAudited bounds the receipts read in a play, as each costs a whole plan.
	mostAudited = 4000
)

// statement is what a request was told and, once judged, what came of it.
type statement struct {
	report.StartEstimate
	indexer  string
	accepted time.Time
	deferred bool
	cost     time.Duration
	// start and served are zero if that never happened.
	start, served time.Time
}

// audit reads receipts, and watches the service for the truth about them.
type audit struct {
	search.Service
	every, seen int
	statements  []statement
	// runs holds each indexer's successful runs, and polls when the engine looked.
	runs  map[string][]standin.Span
	polls map[string][]time.Time
}

func newAudit(trace Trace, service search.Service) *audit {
	return &audit{
		Service: service, every: (len(trace.Arrivals) + mostAudited - 1) / mostAudited,
		runs: map[string][]standin.Span{}, polls: map[string][]time.Time{},
	}
}

// Status notes the poll, since a receipt says served from the first after its run.
func (a *audit) Status(ctx context.Context, name string) (search.Status, error) {
	now, _ := a.Now()
	a.polls[name] = append(a.polls[name], now)
	return a.Service.Status(ctx, name)
}

func (a *audit) ended(run standin.Run) {
	if run.Ending == standin.Finished {
		a.runs[run.Indexer] = append(a.runs[run.Indexer], standin.Span{From: run.Start, To: run.End})
	}
}

// readReceipts asks, off the bill, about arrivals that the messages have just carried.
func (h *host) readReceipts(ctx context.Context, arrived []Arrival, messages []request.Message) error {
	defer func(billed meter) { h.meter = billed }(h.meter)
	for i, arrival := range arrived {
		if h.audit.seen++; h.audit.seen%h.audit.every != 0 {
			continue
		}
		receipt, err := h.engine[0].Receipt(ctx, arrival.Indexer, messages[i].ID)
		if err != nil {
			return fmt.Errorf("reading a receipt of %s: %w", arrival.Indexer, err)
		}
		explanation, err := h.engine[0].Explain(ctx, arrival.Indexer)
		if err != nil {
			return err
		}
		s := statement{StartEstimate: receipt.StartEstimate, indexer: arrival.Indexer, accepted: h.now}
		var cost float64
		switch {
		case receipt.State == report.Running:
			s.StartEstimate = report.StartEstimate{EstimatedStart: h.now, EarliestStart: h.now, LatestStart: h.now}
			cost = explanation.Run.EstimateSeconds
		case explanation.Wait != nil:
			s.deferred, cost = true, explanation.Wait.CostSeconds
		}
		s.cost = time.Duration(cost * float64(time.Second))
		h.audit.statements = append(h.audit.statements, s)
	}
	return nil
}

// judge finds each request's run: the first to succeed that began at least the
// look-back after it. For a backfill that is the last of many.
func (a *audit) judge(lookback time.Duration, end time.Time) *Estimates {
	var deferred, long []statement
	for i := range a.statements {
		s := &a.statements[i]
		runs, polls := a.runs[s.indexer], a.polls[s.indexer]
		at, _ := slices.BinarySearchFunc(runs, s.accepted.Add(lookback), func(run standin.Span, t time.Time) int { return run.From.Compare(t) })
		if at < len(runs) {
			s.start = runs[at].From
			if poll, _ := slices.BinarySearchFunc(polls, runs[at].To, time.Time.Compare); poll < len(polls) {
				s.served = polls[poll]
			}
		}
		if s.deferred {
			deferred = append(deferred, *s)
		}
		if s.wait(end) > longWait {
			long = append(long, *s)
		}
	}
	return &Estimates{Every: a.every, All: accuracyOf(a.statements, end), Deferred: accuracyOf(deferred, end), Long: accuracyOf(long, end)}
}

// wait is the time to its start or, without one, to the end of the play.
func (s statement) wait(end time.Time) time.Duration {
	if s.start.IsZero() {
		return end.Sub(s.accepted)
	}
	return s.start.Sub(s.accepted)
}
