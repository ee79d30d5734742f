package plan

// Reason is why an indexer waits. The values are public names.
type Reason string

// The reasons that the planner gives.
const (
	Due           Reason = "due"
	BudgetUnknown Reason = "budget_unknown"
	NoBudget      Reason = "no_budget"
	NoSlot        Reason = "no_slot"
	Lookback      Reason = "lookback"
	BehindRun     Reason = "behind_run"
	Batching      Reason = "batching"
	AfterReset    Reason = "after_reset"
	Backfill      Reason = "backfill"
	Flooding      Reason = "flooding"
	BudgetHeld    Reason = "budget_held"
	DailyCap      Reason = "daily_cap"
	RuleLimit     Reason = "rule_limit"
	Spacing       Reason = "spacing"
	Paused        Reason = "paused"
)

// The reasons of a Hold, which the engine sets.
const (
	Disabled       Reason = "disabled"
	UnknownIndexer Reason = "unknown_indexer"
	BackingOff     Reason = "backing_off"
	Refused        Reason = "refused"
)

var sentences = map[Reason]string{
	Due:            "it is about to start",
	BudgetUnknown:  "the budget could not be read lately, so nothing starts",
	NoBudget:       "its run does not fit in what is left of today's budget",
	NoSlot:         "as many runs as allowed are in flight",
	Lookback:       "a run that began now could miss the latest change",
	BehindRun:      "the run in flight began too early to serve it",
	Paused:         "an operator has paused it",
	Batching:       "the budget is short, and more requests are likely to share its run soon",
	AfterReset:     "the budget is short, and what is left today ends more waiting elsewhere",
	Backfill:       "it has over an hour of work, which gets spare budget or takes turns",
	Flooding:       "its tenant sends far more than its share of requests, so the others go first",
	BudgetHeld:     "the budget is held for a run that has waited too long",
	DailyCap:       "its tenant has reached its daily cap",
	RuleLimit:      "as many runs as its rule allows are in flight",
	Spacing:        "its rule asks for more time since its last run",
	Disabled:       "the indexer is disabled",
	UnknownIndexer: "the service has no indexer of this name",
	BackingOff:     "its last run failed, and it is tried again after a pause",
	Refused:        "the service did not take the run, and it is tried again after a pause",
}

// Sentence says the reason in plain words.
func (r Reason) Sentence() string { return sentences[r] }

// Sentence says in plain words why an indexer is set aside.
func (h Hold) Sentence() string {
	if h.Detail == "" {
		return h.Reason.Sentence()
	}
	return h.Reason.Sentence() + ": " + h.Detail
}

// Detail says in plain words why an indexer waits.
func (w Wait) Detail() string {
	if hold := w.Indexer.Hold; hold.Reason == w.Reason {
		return hold.Sentence()
	}
	return w.Reason.Sentence()
}
