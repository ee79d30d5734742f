package standin

import (
	"slices"
	"strconv"
	"time"

	"github.com/indexpacer/indexpacer/shared/search"
)

// resetMarker is a history entry that is not a run.
const resetMarker search.Result = "reset"

type indexer struct {
	search.Indexer
	NoChangeDetection bool `json:",omitzero"`
	// Pending holds the changes that a run must process, oldest first.
	Pending []change `json:",omitzero"`
	// Corpus sums every change so far: it is the work that a reset brings back.
	Corpus job `json:",omitzero"`
	// ResetDocs is all that the next run will do, if set.
	ResetDocs  *job               `json:",omitzero"`
	Fault      *Fault             `json:",omitzero"`
	ItemErrors []search.ItemError `json:",omitzero"`
	// Mark is the change-tracking state, which counts the runs that progressed.
	Mark int `json:",omitzero"`
	// Used is this window's charge for the runs that have ended.
	Used time.Duration `json:",omitzero"`
	// History is oldest first. Callers share it, so an entry is never changed.
	History []search.Execution `json:",omitzero"`

	// active is the run that is waiting or executing.
	active *run
	// view caches executions until the history or the active run changes.
	view []search.Execution
}

type job struct {
	Documents int
	Work      time.Duration
}

type change struct {
	job
	At   time.Time
	Done time.Duration `json:",omitzero"`
	// Repeat marks a change that is searchable and will be processed again.
	Repeat bool `json:",omitzero"`
	// recorded is its position in Record.Changes plus one, or zero.
	recorded int
}

// documentsIn is how many documents the first part of a job's work covers.
func (j job) documentsIn(part time.Duration) int {
	if part >= j.Work {
		return j.Documents
	}
	return int(float64(j.Documents) * float64(part) / float64(j.Work))
}

func (ix *indexer) trackingState() string {
	if ix.Mark == 0 {
		return ""
	}
	return strconv.Itoa(ix.Mark)
}

func (ix *indexer) remember(e search.Execution) {
	ix.History = append(ix.History, e)
	ix.History = ix.History[max(0, len(ix.History)-historyLength):]
	ix.view = nil
}

// shown is the history and the run in progress as the service shows them.
func (m *Model) shown(ix *indexer) (history []search.Execution, running *search.Execution) {
	r := ix.active
	if r == nil || r.Start.IsZero() {
		return ix.History, nil
	}
	history = ix.History
	if len(history) == historyLength && !m.config.HistoryOmitsRunning {
		history = history[1:]
	}
	return history, &search.Execution{Result: search.InProgress, Start: r.Start, Partial: r.Partial != nil, InitialState: ix.trackingState()}
}

// executions copies the history only if it must, and then once per change.
func (m *Model) executions(ix *indexer) []search.Execution {
	if ix.view != nil {
		return ix.view
	}
	view, running := m.shown(ix)
	if running != nil {
		view = slices.Concat(view, []search.Execution{*running})
	}
	for i := range view {
		if view[i].Result == resetMarker {
			view = slices.DeleteFunc(slices.Clone(view), func(e search.Execution) bool { return e.Result == resetMarker })
			break
		}
	}
	if len(view) > 0 {
		ix.view = slices.Clip(view)
	}
	return ix.view
}
