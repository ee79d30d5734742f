package simulate

import (
	"cmp"
	"fmt"
	"strconv"
	"time"
)

// Estimates is how the ranges in receipts, read as each request was accepted,
// compare with the true start of the run that served it.
type Estimates struct {
	// Every is how many requests there are for each one that was checked.
	Every int `json:"every"`
	// All is every request checked. A receipt that says running states a start at once.
	All Accuracy `json:"all"`
	// Deferred is those whose receipt said waiting.
	Deferred Accuracy `json:"deferred"`
	// Long is those whose run in fact began over ten minutes later, whatever was stated.
	Long Accuracy `json:"over_ten_minutes"`
}

// Accuracy sums up some requests. One that got no range or no run is a miss.
type Accuracy struct {
	Requests int `json:"requests"`
	// Held is the share whose start was in the range, and Early the share before it.
	Held  float64 `json:"held"`
	Early float64 `json:"early"`
	// ServedInTime is the share whose receipt said served by the range's end
	// plus the stated cost of the run.
	ServedInTime float64 `json:"served_in_time"`
	// Wait is the median time to the start, Width the median range, and Error
	// the median distance of the estimate from the start.
	Wait  Seconds `json:"median_wait_s"`
	Width Seconds `json:"median_width_s"`
	Error Seconds `json:"median_error_s"`
	// RelativeWidth is the median of each range over its true wait.
	RelativeWidth float64 `json:"median_relative_width"`
}

func accuracyOf(statements []statement, end time.Time) Accuracy {
	var held, early, inTime float64
	var waits, widths, errors, relative []float64
	for _, s := range statements {
		wait := s.wait(end)
		waits = append(waits, wait.Seconds())
		if s.EstimatedStart.IsZero() {
			continue
		}
		width := s.LatestStart.Sub(s.EarliestStart).Seconds()
		widths, relative = append(widths, width), append(relative, width/max(1, wait.Seconds()))
		errors = append(errors, s.accepted.Add(wait).Sub(s.EstimatedStart).Abs().Seconds())
		switch {
		case s.start.IsZero():
		case s.start.Before(s.EarliestStart):
			early++
		case !s.start.After(s.LatestStart):
			held++
		}
		if !s.served.IsZero() && !s.served.After(s.LatestStart.Add(s.cost)) {
			inTime++
		}
	}
	all := float64(max(1, len(statements)))
	return Accuracy{
		Requests: len(statements), Held: held / all, Early: early / all, ServedInTime: inTime / all,
		Wait: Seconds(middle(waits)), Width: Seconds(middle(widths)), Error: Seconds(middle(errors)), RelativeWidth: middle(relative),
	}
}

// middle is the median, or zero if there are no values.
func middle(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return median(values, cmp.Compare)
}

// EstimatesTable is a header, and a row for each comparison that checked its
// estimates. Its first columns are of the requests that waited over ten minutes.
func EstimatesTable(comparisons []Comparison) [][]string {
	rows := [][]string{{"trace", "start-up", "checked", "over 10 min", "in range", "wait", "error", "width", "to wait", "served in time", "all deferred", "all", "all served"}}
	for _, c := range comparisons {
		e := c.Planner.Estimates
		if e == nil {
			continue
		}
		long := e.Long
		figures := []string{"-", "-", "-", "-"}
		if long.Requests > 0 {
			figures = []string{long.Wait.String(), long.Error.String(), long.Width.String(), fmt.Sprintf("%.1f×", long.RelativeWidth)}
		}
		row := []string{c.Name, c.Case.Setup.Overhead.String(), strconv.Itoa(e.All.Requests), strconv.Itoa(long.Requests), long.percent(long.Held)}
		row = append(row, figures...)
		rows = append(rows, append(row, long.percent(long.ServedInTime), e.Deferred.percent(e.Deferred.Held), e.All.percent(e.All.Held), e.All.percent(e.All.ServedInTime)))
	}
	return rows
}

func (a Accuracy) percent(share float64) string {
	if a.Requests == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}
