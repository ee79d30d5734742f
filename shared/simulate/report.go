package simulate

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"time"
)

// Describe says in a sentence what was simulated.
func (c Case) Describe() string {
	begin, end := c.Trace.Period()
	days := end.Sub(begin) / day
	text := fmt.Sprintf("%d requests for %d indexers from %s to %s, with %s of work a day. Quota %s, %d slots, start-up %s, look-back %s",
		len(c.Trace.Arrivals), len(c.Trace.Indexers()), begin.Format(time.DateOnly), end.Add(-day).Format(time.DateOnly), Seconds((c.Trace.Work() / days).Seconds()),
		Seconds(c.Setup.Quota.Seconds()), c.Setup.Slots, c.Setup.Overhead, c.Setup.Lookback)
	if c.Setup.NoHints {
		text += ", no hints"
	}
	if c.Setup.ChargeAtEnd {
		text += ", usage charged as runs end"
	}
	return text + "."
}

// Table is a header, and a row for the planner and each alternative.
func (c Comparison) Table() [][]string {
	rows := [][]string{{"", "mean", "median", "p95", "worst", "runs", "cut", "no quota", "lost", "work done"}}
	for _, o := range c.Outcomes() {
		rows = append(rows, []string{
			o.Label(), o.Mean.String(), o.Median.String(), o.P95.String(), o.Worst.String(), strconv.Itoa(o.Runs), strconv.Itoa(o.Cut),
			fmt.Sprintf("%.1f h", float64(o.WithoutQuota)/3600), strconv.Itoa(o.Lost), fmt.Sprintf("%.1f%%", 100*o.WorkDone),
		})
	}
	return rows
}

// Verdict gives the ratios, the rules and the bill, a sentence each.
func (c Comparison) Verdict() []string {
	lines := []string{
		fmt.Sprintf("The best alternative (%s) waits %.2f× as long as the planner, and staggered schedules %.2f×.", c.Alternative(c.Best).Label(), c.ToBest, c.ToStagger),
	}
	for _, rule := range c.Broken() {
		lines = append(lines, fmt.Sprintf("Rule broken: %s is %s.", rule.Name, rule.Detail))
	}
	if len(c.Broken()) == 0 {
		lines = append(lines, fmt.Sprintf("All %d rules hold.", len(c.Rules)))
	}
	return append(lines, c.Planner.Bill.Describe())
}

// WriteStarts writes the log of runs that lets anyone replay a simulation.
func WriteStarts(w io.Writer, starts []Start) error {
	rows := [][]string{{"start", "indexer"}}
	for _, start := range starts {
		rows = append(rows, []string{start.At.Format(time.RFC3339Nano), start.Indexer})
	}
	return csv.NewWriter(w).WriteAll(rows)
}
