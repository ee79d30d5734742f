package ledger

import (
	"time"

	"github.com/indexpacer/indexpacer/shared/plan"
)

// Service is the one row that every commit rewrites. Its ETag orders them all.
type Service struct {
	Budget plan.Budget `json:"budget,omitzero"`
	Memory plan.Memory `json:"memory,omitzero"`
	Today  Totals      `json:"today,omitzero"`
	// Dry is the latest stretch of time in which the quota may have been spent.
	Dry Stretch `json:"dry,omitzero"`
	// Trouble is why the latest attempt to read the budget failed, if it did.
	Trouble Trouble `json:"trouble,omitzero"`
	// Heartbeat is the latest tick, and Wake the latest wake-up scheduled.
	Heartbeat time.Time `json:"heartbeat,omitzero"`
	Wake      time.Time `json:"wake,omitzero"`
	Inquiry   Inquiry   `json:"inquiry,omitzero"`
	Sweep     Sweep     `json:"sweep,omitzero"`
	// Closed is when the latest closed window began, and Kept the latest whose usage is in the history.
	Closed time.Time `json:"closed,omitzero"`
	Kept   time.Time `json:"kept,omitzero"`
	// Refreshed is the time up to which refreshes have been made.
	Refreshed time.Time `json:"refreshed,omitzero"`
	// Unmatched holds the latest few blobs that fed no indexer.
	Unmatched []string `json:"unmatched,omitempty"`
	// Level is what the latest event said of the budget.
	Level string `json:"level,omitempty"`
	// Outbox is the latest revision that made events, and Posted the latest whose events are sent.
	Outbox int64 `json:"outbox,omitempty"`
	Posted int64 `json:"posted,omitempty"`
	// Erased is the latest revision that deleted an indexer's row.
	Erased int64 `json:"erased,omitempty"`
}

// Totals counts what happened within a window.
type Totals struct {
	Requests int `json:"requests,omitempty"`
	Runs     int `json:"runs,omitempty"`
	// Unmatched counts the blob events that fed no indexer.
	Unmatched int `json:"unmatched,omitempty"`
}

// Stretch is a span of time. To is zero while it lasts.
type Stretch struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to,omitzero"`
}

// Trouble is an error and when it happened.
type Trouble struct {
	At     time.Time `json:"at"`
	Detail string    `json:"detail"`
	// Silent is set if the service gave no answer at all.
	Silent bool `json:"silent,omitempty"`
}

// Inquiry is the state of the search for runtime that no known run explains.
type Inquiry struct {
	// Suspect and Anyone are the names polled last in the two rounds.
	Suspect string `json:"suspect,omitempty"`
	Anyone  string `json:"anyone,omitempty"`
	// Sought is what was unexplained when the round of all indexers began, and
	// Abandoned what whole rounds have failed to find.
	Sought    time.Duration `json:"sought,omitempty"`
	Abandoned time.Duration `json:"abandoned,omitempty"`
}

// Sweep is how far retention has come.
type Sweep struct {
	Due   time.Time `json:"due,omitzero"`
	Shelf int       `json:"shelf,omitempty"`
	From  string    `json:"from,omitempty"`
}

// Indexer is one indexer's row.
type Indexer struct {
	plan.Indexer
	// ServedThrough is the date up to which every request is served.
	ServedThrough time.Time `json:"servedThrough,omitzero"`
	// LastRun is the latest that has been accounted for, without its failed items.
	LastRun Run `json:"lastRun,omitzero"`
	// Previous is the usage of the window before Usage's, which late runs still add to.
	Previous plan.Usage `json:"previous,omitzero"`
	// Known is set while the service is seen to have the indexer.
	Known bool `json:"known,omitempty"`
	// RunsOutside is set once something else is seen to start it.
	RunsOutside bool    `json:"runsOutside,omitempty"`
	Streak      Streak  `json:"streak,omitzero"`
	Failed      Failure `json:"failed,omitzero"`
	// Moved spans the unserved requests for renamed directories, whose files no run takes.
	Moved Stretch `json:"moved,omitzero"`
}

// Streak is what has gone wrong since the latest success.
type Streak struct {
	Failures int `json:"failures,omitempty"`
	// Stalls counts runs that reached the two-hour cap and got no further.
	Stalls int `json:"stalls,omitempty"`
	// CappedFrom is a digest of the tracking state that the latest capped run began with.
	CappedFrom string `json:"cappedFrom,omitempty"`
	// Partials counts our runs that skipped ordinary changes.
	Partials int `json:"partials,omitempty"`
}

// Failure is the requests that were given up, until a retry or a later run.
type Failure struct {
	Requests plan.Batch `json:"requests"`
	At       time.Time  `json:"at"`
	Cause    string     `json:"cause"`
	Detail   string     `json:"detail"`
}
