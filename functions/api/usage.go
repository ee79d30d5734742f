package api

import (
	"net/http"
	"time"

	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/report"
)

const (
	defaultDays = 7
	// MaxDays is today, and the closed days that are kept.
	MaxDays = 36
)

// UsageList holds the latest days, with today last.
type UsageList struct {
	Days []report.DayUsage `json:"days"`
}

// Usage gives each day's runtime by indexer.
func Usage(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	count, err := reply.Count(r, "days", defaultDays, MaxDays)
	if err != nil {
		return err
	}
	days, err := engine.Usage(r.Context(), count)
	if err != nil {
		return err
	}
	return reply.List(w, "days", days)
}

// Timeline gives the budget over a day, by default today, and past days' totals.
func Timeline(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	var window time.Time
	if day := reply.Param(r, "day"); day != "" {
		var err error
		if window, err = time.Parse(time.DateOnly, day); err != nil {
			return reply.NewProblem(http.StatusBadRequest, "day must be a date in the form YYYY-MM-DD")
		}
	}
	timeline, err := engine.Timeline(r.Context(), window)
	return reply.Result(w, timeline, err)
}

// Week gives the last seven days' requests and runs, for a replay.
func Week(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	week, err := engine.Week(r.Context())
	return reply.Result(w, week, err)
}
