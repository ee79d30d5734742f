package report

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/words"
)

// aheadShown is how many of the indexers ahead an explanation names.
const aheadShown = 5

// Explanation answers "why is this not searchable yet?" for one indexer.
type Explanation struct {
	IndexerStatus
	// Unknown is set if nothing is on record, and the search service has no such indexer.
	Unknown bool `json:"unknown,omitempty"`
	// Story says it in plain sentences.
	Story []string `json:"story"`
	// Ahead names the first of the AheadCount indexers that should start sooner.
	Ahead      []string        `json:"ahead"`
	AheadCount int             `json:"aheadCount"`
	Wait       *WaitStatus     `json:"wait,omitempty"`
	Run        *RunStatus      `json:"run,omitempty"`
	Failed     *FailedRequests `json:"failed,omitempty"`
	LastRun    *ledger.Run     `json:"lastRun,omitempty"`
	// Rule is the policy's rule that applies, if any does.
	Rule *plan.Rule `json:"rule,omitempty"`
}

// Explain says where an indexer stands, and changes nothing.
func (r *Reader) Explain(ctx context.Context, indexer string) (Explanation, error) {
	e := Explanation{Ahead: []string{}}
	err := r.ledger.Read(ctx, func(state *ledger.State) {
		ix := state.Indexer(indexer)
		if ix == nil {
			ix = &ledger.Indexer{Indexer: plan.Indexer{Name: indexer, Terms: state.Terms(indexer)}}
		}
		e.fill(state, ix, r.nowIn(state))
	})
	if err != nil || e.LastRun == nil || e.LastRun.FailedItems == 0 {
		return e, err
	}
	// Only the history names the failed items.
	runs, err := r.ledger.RunsOf(ctx, indexer, e.LastRun.Start, e.LastRun.Start.Add(time.Nanosecond))
	if len(runs) > 0 {
		e.LastRun = &runs[len(runs)-1]
	}
	return e, err
}

func (e *Explanation) fill(state *ledger.State, ix *ledger.Indexer, now time.Time) {
	waits := plan.Explain(state.Snapshot(), now)
	if at := slices.IndexFunc(waits, func(w plan.Wait) bool { return w.Indexer.Name == ix.Name }); at >= 0 {
		e.Wait = new(waitStatus(state, waits[at]))
		for _, other := range waits[:at] {
			// A look-back ends by the clock, whoever else starts meanwhile.
			if other.Estimate.IsZero() || waits[at].Estimate.IsZero() || waits[at].Reason == plan.Lookback {
				continue
			}
			if e.AheadCount++; len(e.Ahead) < aheadShown {
				e.Ahead = append(e.Ahead, other.Indexer.Name)
			}
		}
	}
	if ix.Running() {
		e.Run = new(runStatus(ix))
	}
	if ix.Failed.Requests.Requests > 0 {
		e.Failed = new(failedRequests(ix))
	}
	if !ix.LastRun.Start.IsZero() {
		e.LastRun = new(ix.LastRun)
	}
	if ix.Terms.Rule > 0 {
		e.Rule = new(state.Policy().Rules[ix.Terms.Rule-1])
	}
	e.IndexerStatus = indexerStatus(state, ix, e.Wait)
	e.tellPresent(BudgetOf(state, now), now)
	e.tellPast(now)
}

func (e *Explanation) say(format string, args ...any) {
	e.Story = append(e.Story, fmt.Sprintf(format, args...))
}

func (e *Explanation) tellPresent(budget BudgetStatus, now time.Time) {
	switch run := e.Run; {
	case run != nil && run.Outside:
		e.say("A run that something else started has been in flight for %s.", words.Roughly(now.Sub(run.Since)))
	case run != nil:
		e.say("A run for %s has been in flight for %s, and should take up to %s.",
			words.Plural(run.Requests, "request"), words.Roughly(now.Sub(run.Since)), words.RoughSeconds(run.EstimateSeconds))
	case e.Wait == nil && e.Failed == nil:
		e.say("No request waits for %s.", e.Indexer)
	}
	wait := e.Wait
	if wait == nil {
		if e.Paused {
			e.say("It is paused, so new requests will wait.")
		}
		return
	}
	e.say("It has %s waiting, the oldest for %s, because %s.", words.Plural(wait.Requests, "request"), words.Roughly(now.Sub(wait.Since)), strings.TrimRight(wait.Detail, ".;:,! "))
	if wait.Reason == plan.UnknownIndexer {
		e.say("Check the name, or create the indexer: a request fails once it has waited for an hour.")
		return
	}
	if budget.Trouble != "" {
		e.say("The latest reading of the budget failed: %s", budget.Trouble)
	} else if budget.Limited && budget.Known {
		e.say("Its run should cost up to %s. %s of today's %s is free, and the budget resets in %s.", words.RoughSeconds(wait.CostSeconds),
			words.RoughSeconds(budget.FreeSeconds), words.RoughSeconds(budget.QuotaSeconds), words.Roughly(budget.WindowEnd.Sub(now)))
	}
	if e.AheadCount > 0 {
		e.say("It is behind %s, beginning with %s.", words.Plural(e.AheadCount, "indexer"), strings.Join(e.Ahead, ", "))
	}
	e.say("%s", wait.Sentence(now))
}

func (e *Explanation) tellPast(now time.Time) {
	if e.Failed != nil {
		e.say("%s failed %s ago: %s. To try again, run `indexpacer retry %s`.", words.Plural(e.Failed.Requests, "request"),
			words.Roughly(now.Sub(e.Failed.FailedAt)), strings.TrimRight(e.Failed.Detail, ".;:,! "), e.Indexer)
	}
	run := e.LastRun
	if run == nil {
		e.say("No finished run of it is on record.")
		return
	}
	last := fmt.Sprintf("Its last run ended %s ago, after %s,", words.Roughly(now.Sub(run.End)), words.Roughly(run.End.Sub(run.Start)))
	switch run.Outcome {
	case ledger.Faulted:
		told := strings.Contains(strings.Join(e.Story, " "), strings.TrimRight(run.Message, ".;:,! "))
		if e.say("%s and failed while budget remained, so the quota is not the cause.", last); !told {
			e.say("The service said: %s", run.Message)
		}
	case ledger.Starved:
		e.say("%s when the quota was spent. It goes on once there is budget.", last)
	case ledger.Capped:
		e.say("%s at the service's two-hour cap, which is not the daily quota.", last)
	case ledger.Partial:
		e.say("%s and handled only reset documents, so ordinary changes needed another.", last)
	default:
		e.say("%s with %s processed and %d failed.", last, words.Plural(run.Items, "item"), run.FailedItems)
	}
}
