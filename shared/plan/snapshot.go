// Package plan decides which indexers run now and why the others wait. Every
// function is pure: it imports no SDK, does no I/O and reads no clock.
//
// Its types are stored as JSON and copied by value, so their slices and
// pointers are replaced, never changed in place.
//
// The engine calls [Arrived] for each request and [Learn] for each run, which
// fill the memory; [Reforecast] on each tick, which sets the price of the budget
// and the backfills' pace; and [Decide] whenever anything has changed. [Explain]
// and [Spending] look ahead, for reports alone.
package plan

import "time"

// Snapshot is all that a decision depends on, besides the time.
type Snapshot struct {
	Budget   Budget
	Memory   Memory
	Forecast Forecast
	Policy   Policy
	Defaults Defaults
	// Active holds the indexers that wait or run, and All every one on record.
	// Both are in name order and read-only.
	Active, All []*Indexer
}

// Indexer is what the planner knows of one indexer.
type Indexer struct {
	Name string `json:"name"`
	// Terms follow from the policy, so they are not stored.
	Terms Terms `json:"-"`
	// Demand stays until a run has served it, so it includes what Run covers.
	Demand Demand `json:"demand,omitempty"`
	Run    Run    `json:"run,omitzero"`
	Hold   Hold   `json:"hold,omitzero"`
	Usage  Usage  `json:"usage,omitzero"`
	Habits Habits `json:"habits,omitzero"`
	// LastStart is when the latest finished run began, and Progress when a run
	// last served requests or advanced a backfill.
	LastStart time.Time `json:"lastStart,omitzero"`
	Progress  time.Time `json:"progress,omitzero"`
	// Expedite is the date up to which an operator has put its requests first.
	Expedite time.Time `json:"expedite,omitzero"`
}

// Running reports whether a run is reserved, queued or executing.
func (ix *Indexer) Running() bool { return !ix.Run.At.IsZero() }

// Active reports whether the indexer waits or runs.
func (ix *Indexer) Active() bool { return len(ix.Demand) > 0 || ix.Running() }

func (ix *Indexer) neverRun() bool { return ix.Habits.Costs.Runs == 0 }

// Expedited reports whether requests that an operator has put first still wait.
func (ix *Indexer) Expedited() bool {
	return len(ix.Demand) > 0 && !ix.Demand[0].First.After(ix.Expedite)
}

// Overdue reports whether requests have gone without progress for the longest wait.
func (ix *Indexer) Overdue(now time.Time) bool {
	return len(ix.Demand) > 0 && now.Sub(Latest(ix.Demand[0].First, ix.Progress)) > ix.Terms.LongestWait
}

// Hold keeps an indexer from starting after the service or a run turned it away.
type Hold struct {
	Reason Reason    `json:"reason"`
	Detail string    `json:"detail,omitempty"`
	Since  time.Time `json:"since"`
	Until  time.Time `json:"until"`
}

// Usage is an indexer's finished runs within one window, whoever started them.
type Usage struct {
	Window  time.Time     `json:"window"`
	Runtime time.Duration `json:"runtime"`
	Runs    int           `json:"runs"`
}

// In is the usage within the window that began at the given time.
func (u Usage) In(window time.Time) Usage {
	if u.Window.Equal(window) {
		return u
	}
	return Usage{Window: window}
}

// Latest is the later of two times.
func Latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// Earliest is the earlier of two times.
func Earliest(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
