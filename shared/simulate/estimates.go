package simulate

import (
	"fmt"
	"strconv"
)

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
