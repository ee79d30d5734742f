package report

import (
	"fmt"
	"time"

	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/words"
)

// StartEstimate is when a run should start, and the likely range around that.
// All three are zero when it is not the planner's to know.
type StartEstimate struct {
	EstimatedStart time.Time `json:"estimatedStart,omitzero"`
	EarliestStart  time.Time `json:"earliestStart,omitzero"`
	LatestStart    time.Time `json:"latestStart,omitzero"`
}

func startEstimate(wait plan.Wait) StartEstimate {
	// The planner reckons in floats, which would put midnight at 23:59:59.9997.
	const precision = time.Second
	return StartEstimate{wait.Estimate.Round(precision), wait.Earliest.Round(precision), wait.Latest.Round(precision)}
}

// Sentence says it in plain words.
func (e StartEstimate) Sentence(now time.Time) string {
	if e.EstimatedStart.IsZero() {
		return "When it will start is not up to the planner."
	}
	in := func(at time.Time) string { return words.Roughly(at.Sub(now)) }
	if in(e.EarliestStart) == in(e.LatestStart) {
		return fmt.Sprintf("It should start in about %s.", in(e.EstimatedStart))
	}
	return fmt.Sprintf("It should start in about %s, and likely between %s and %s from now.", in(e.EstimatedStart), in(e.EarliestStart), in(e.LatestStart))
}
