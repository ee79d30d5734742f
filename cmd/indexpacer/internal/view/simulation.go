package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/indexpacer/indexpacer/shared/simulate"
)

// TraceGroup is some traces that are scored together.
type TraceGroup struct {
	Name   string   `json:"name"`
	Traces []string `json:"traces"`
}

// Simulation is what simulate prints.
type Simulation struct {
	Cases  []simulate.Comparison `json:"cases"`
	Scores []groupScore          `json:"scores"`
}

type groupScore struct {
	TraceGroup
	simulate.Ratios
}

// NewSimulation scores each group of the results.
func NewSimulation(results []simulate.Comparison, groups []TraceGroup) Simulation {
	report := Simulation{Cases: results}
	for _, group := range groups {
		members := slices.DeleteFunc(slices.Clone(results), func(c simulate.Comparison) bool { return !slices.Contains(group.Traces, c.Name) })
		report.Scores = append(report.Scores, groupScore{group, simulate.Score(members)})
	}
	return report
}

// Text shows one case in full, or several in a row each.
func (r Simulation) Text() string {
	var text strings.Builder
	if len(r.Cases) == 1 {
		c := r.Cases[0]
		fmt.Fprintf(&text, "%s (simulated): %s\n\nWait from a request until its change is searchable:\n\n", c.Name, strings.Replace(c.Case.Describe(), ". ", ".\n", 1))
		fmt.Fprintf(&text, "%s\n%s\n", alignFigures(c.Table()), strings.Join(c.Verdict(), "\n"))
	} else {
		r.summarize(&text)
	}
	if table := simulate.EstimatesTable(r.Cases); len(table) > 1 {
		fmt.Fprintf(&text, "\nStart ranges in receipts. From \"in range\" to \"served in time\" is of the waits over 10 min, with medians:\n\n%s", alignFigures(table))
	}
	return text.String()
}

// summarize gives each case one row.
func (r Simulation) summarize(text *strings.Builder) {
	times := func(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }
	cases := [][]string{{"trace", "start-up", "planner", "best alternative", "its mean", "ratio", "to stagger", "p95", "worst", "cut", "work done", "a month", "rules"}}
	var broken []string
	for _, c := range r.Cases {
		p, best, rules := c.Planner, c.Alternative(c.Best), "hold"
		for _, rule := range c.Broken() {
			rules = "BROKEN"
			broken = append(broken, fmt.Sprintf("Rule broken on %s at %s: %s is %s.\n", c.Name, c.Case.Setup.Overhead, rule.Name, rule.Detail))
		}
		cases = append(cases, []string{
			c.Name, c.Case.Setup.Overhead.String(), p.Mean.String(), best.Label(), best.Mean.String(), times(c.ToBest), times(c.ToStagger),
			p.P95.String(), p.Worst.String(), strconv.Itoa(p.Cut), fmt.Sprintf("%.1f%%", 100*p.WorkDone), fmt.Sprintf("$%.2f", p.Bill.TotalDollars), rules,
		})
	}
	scores := [][]string{{"geometric mean", "to the best alternative", "to stagger"}}
	for _, score := range r.Scores {
		scores = append(scores, []string{score.Name, times(score.ToBest), times(score.ToStagger)})
	}
	fmt.Fprintf(text, "Mean wait from a request until its change is searchable (simulated):\n\n%s\n%s\n%s", alignFigures(cases), alignFigures(scores), strings.Join(broken, ""))
	if len(broken) == 0 {
		fmt.Fprintf(text, "Every rule holds in all %d cases.\n", len(r.Cases))
	}
}

// alignFigures sets the first column to the left and the others to the right.
func alignFigures(rows [][]string) string {
	var figures, text strings.Builder
	aligner := tabwriter.NewWriter(&figures, 0, 0, 2, ' ', tabwriter.AlignRight)
	width := 0
	for _, row := range rows {
		width = max(width, len([]rune(row[0])))
		fmt.Fprintln(aligner, strings.Join(row[1:], "\t")+"\t")
	}
	_ = aligner.Flush() // it writes to memory
	for i, line := range slices.Collect(strings.Lines(figures.String())) {
		fmt.Fprintf(&text, "%-*s%s", width, rows[i][0], line)
	}
	return text.String()
}
