package plan

import (
	"cmp"
	"time"
)

// RunCap is the most that one run can cost: the service cuts it there.
const RunCap = 2 * time.Hour

// StartWindow is how long after its reservation a run may be asked for. Until its
// starter has answered or this has passed, a new run in the history may be
// someone else's, so it is not polled.
const StartWindow = 2 * time.Minute

// Run is a run in flight. It holds a slot and its share of the budget.
type Run struct {
	// At is when it was reserved or, for an outside run, first noticed.
	At time.Time `json:"at"`
	// Estimate is what was reserved. It has a margin over Expected, if that is known.
	Estimate time.Duration `json:"estimate"`
	Expected time.Duration `json:"expected,omitempty"`
	// Covers is the date of the newest request that it was started for.
	Covers time.Time `json:"covers,omitzero"`
	// Accepted is set once search.run has answered 202.
	Accepted bool `json:"accepted,omitempty"`
	// Outside marks a run that something else started.
	Outside bool `json:"outside,omitempty"`
	// Began is zero until the history shows the run.
	Began time.Time `json:"began,omitzero"`
	// Checked is the latest poll, and Alive the latest that showed it executing.
	Checked time.Time `json:"checked,omitzero"`
	Alive   time.Time `json:"alive,omitzero"`
	Meter   Meter     `json:"meter,omitzero"`
}

// Meter follows the indexer's own runtime counter while a run executes.
type Meter struct {
	Window time.Time `json:"window"`
	// Base is the counter when first read, and Charged its growth since, which
	// the budget's sample is known to include.
	Base    time.Duration `json:"base"`
	Charged time.Duration `json:"charged,omitempty"`
}

// ChargedIn is what the service is seen to have charged within a window.
func (m Meter) ChargedIn(window time.Time) time.Duration {
	if m.Window.Equal(window) {
		return m.Charged
	}
	return 0
}

// Start is when the run began, or the earliest that it can have.
func (r Run) Start() time.Time {
	if r.Began.IsZero() {
		return r.At
	}
	return r.Began
}

func (r Run) expected() time.Duration { return cmp.Or(r.Expected, r.Estimate) }

// seen is how long the run is known to have executed for.
func (r Run) seen() time.Duration { return r.Alive.Sub(r.Start()) }

func (r Run) overstays() bool { return r.seen() > r.Estimate }

// runLength is what to hold for the run in flight. One that outlasts its
// reservation is taken to be half done, but a long first run to be a backfill.
func (ix *Indexer) runLength(now time.Time) time.Duration {
	run := &ix.Run
	length := now.Sub(run.Start())
	if run.overstays() {
		length = max(length, 2*run.seen())
		if ix.neverRun() && run.seen() > longRun {
			length = RunCap
		}
	}
	return max(run.Estimate, min(length, RunCap))
}

// expectedEnd is when the run should end, which is never in the past.
func (r Run) expectedEnd(now time.Time) time.Time {
	end := r.Start().Add(r.expected())
	if end.After(now) {
		return end
	}
	return now.Add(max(time.Second, now.Sub(end)/2))
}

// NextCheck is when the run is worth polling between ticks: from a little before
// its expected end, and then ever less often. Every tick polls it anyway.
func (r Run) NextCheck() time.Time {
	first := r.Start().Add(r.expected() * 3 / 4)
	switch {
	case r.Outside && r.Began.IsZero() && !r.Checked.IsZero():
		return r.Checked.Add(time.Minute) // It is queued, or not there at all.
	case !r.Outside && !r.Accepted:
		first = Latest(first, r.At.Add(StartWindow))
	}
	if r.Checked.Before(first) {
		return first
	}
	return r.Checked.Add(max(time.Second, r.Checked.Sub(r.Start())/8))
}
