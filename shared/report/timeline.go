package report

import (
	"context"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
)

// Timeline is the budget over one window, and the totals of the closed ones.
type Timeline struct {
	Samples []Point `json:"samples"`
	// Forecast runs from the latest sample to the reset. It is empty for a closed
	// window, and while the budget can't be read.
	Forecast []ForecastPoint `json:"forecast"`
	Days     []DayTotals     `json:"days"`
}

// Point is the budget and the queue at one tick.
type Point struct {
	At              time.Time `json:"at"`
	UsedSeconds     float64   `json:"usedSeconds"`
	ReservedSeconds float64   `json:"reservedSeconds"`
	Waiting         int       `json:"waiting"`
	Running         int       `json:"running"`
}

// ForecastPoint is the runtime that should have been used by a moment.
type ForecastPoint struct {
	At          time.Time `json:"at"`
	UsedSeconds float64   `json:"usedSeconds"`
}

// DayTotals is a closed window. QuotaSeconds is zero if it had no quota.
type DayTotals struct {
	Begin        time.Time `json:"begin"`
	End          time.Time `json:"end"`
	QuotaSeconds float64   `json:"quotaSeconds"`
	UsedSeconds  float64   `json:"usedSeconds"`
	// OwnSeconds is the part that indexpacer started.
	OwnSeconds float64 `json:"ownSeconds"`
	ledger.Totals
}

// Timeline gives the samples of the window that began at the given time, or
// with zero of the current one.
func (r *Reader) Timeline(ctx context.Context, window time.Time) (Timeline, error) {
	timeline := Timeline{Samples: []Point{}, Forecast: []ForecastPoint{}, Days: []DayTotals{}}
	err := r.ledger.Read(ctx, func(state *ledger.State) {
		if current := state.Service().Budget.Sample.Begin; window.IsZero() || window.Equal(current) {
			window = current
			for _, spent := range plan.Spending(state.Snapshot(), r.nowIn(state)) {
				timeline.Forecast = append(timeline.Forecast, ForecastPoint{spent.At, Seconds(spent.Used)})
			}
		}
	})
	if err != nil {
		return timeline, err
	}
	days, err := r.ledger.Days(ctx)
	if err != nil {
		return timeline, err
	}
	for _, day := range days {
		timeline.Days = append(timeline.Days, DayTotals{day.Begin, day.End, Seconds(day.Quota), Seconds(day.Used), Seconds(day.Own), day.Totals})
	}
	// A late reset makes a window a little longer than a day.
	samples, err := r.ledger.Samples(ctx, window, window.Add(25*time.Hour))
	for _, s := range samples {
		if s.Begin.Equal(window) {
			timeline.Samples = append(timeline.Samples, Point{s.At, Seconds(s.Used), Seconds(s.Reserved), s.Waiting, s.Running})
		}
	}
	return timeline, err
}
