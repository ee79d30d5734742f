package view

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/usage"
	"github.com/indexpacer/indexpacer/shared/words"
)

// Usage is a table, in which the rows that are left out are summed in one.
func (s Screen) Usage(r usage.Report) string {
	if len(r.Rows) == 0 {
		return "No runtime is on record for these days.\n"
	}
	var p page
	p.row(fmt.Sprintf("Runtime from %s to %s, UTC", r.FirstDay, r.LastDay))
	p.row()
	p.cells(usageHeader(r, strings.ToUpper, "runs", "runtime", "share"))
	line := func(names []string, a usage.Amount) {
		blanks := make([]string, len(r.Columns)-len(names))
		cells := append(slices.Concat(names, blanks), strconv.Itoa(a.Runs), words.RoughSeconds(a.Seconds), fmt.Sprintf("%.1f%%", 100*a.Seconds/max(r.Total.Seconds, 0.001)))
		if a.Cost != nil {
			cells = append(cells, fmt.Sprintf("%.4f", *a.Cost))
		}
		p.cells(cells)
	}
	// Days come in order, and cutting them short would hide the latest.
	s.All = s.All || r.Columns[0] == usage.Day
	shown := s.fitting(len(r.Rows))
	for _, row := range r.Rows[:shown] {
		line(usageNames(r, row, words.Printable), row.Amount)
	}
	if rest := r.Rows[shown:]; len(rest) > 0 {
		line([]string{fmt.Sprintf("%d more (--all)", len(rest))}, r.Sum(rest))
	}
	line([]string{"Total"}, r.Total)
	if r.UnattributedSeconds > 0 {
		p.section(words.RoughSeconds(r.UnattributedSeconds) + " is unattributed: runs still in flight, others' runs that are not identified, or forgotten indexers.")
	}
	if r.Note != "" {
		p.section(r.Note)
	}
	return p.String()
}

// UsageCSV has every row, and no total.
func UsageCSV(r usage.Report) string {
	records := [][]string{usageHeader(r, strings.ToLower, "runs", "seconds")}
	for _, row := range r.Rows {
		record := append(usageNames(r, row, inertCell), strconv.Itoa(row.Runs), figure(row.Seconds))
		if row.Cost != nil {
			record = append(record, figure(*row.Cost))
		}
		records = append(records, record)
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(records) // it writes to memory
	return text.String()
}

func usageHeader(r usage.Report, spell func(string) string, amounts ...string) (header []string) {
	for _, column := range r.Columns {
		header = append(header, spell(string(column)))
	}
	if r.Price > 0 {
		amounts = append(amounts, "cost")
	}
	for _, amount := range amounts {
		header = append(header, spell(amount))
	}
	return header
}

func usageNames(r usage.Report, row usage.Row, spell func(string) string) (names []string) {
	for _, column := range r.Columns {
		names = append(names, spell(row.Cell(column)))
	}
	return names
}

// inertCell keeps a spreadsheet from running a name as a formula.
func inertCell(text string) string {
	if text = words.Printable(text); strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}
