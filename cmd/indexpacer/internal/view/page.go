// Package view puts results in the form in which commands print them: as text
// for a terminal, or as JSON. It touches nothing. Text from a sender or a
// service comes out as text, which a terminal or a spreadsheet won't obey.
package view

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf16"

	"github.com/indexpacer/indexpacer/shared/words"
)

// Screenful is how many rows of a list are shown by default.
const Screenful = 15

// Screen lays out the results whose lists can be long.
type Screen struct {
	// All shows every row, and not just a screenful.
	All bool
}

func (s Screen) fitting(rows int) int {
	if s.All {
		return rows
	}
	return min(rows, Screenful)
}

// firstRows lays out as many rows as fit, and counts the rest.
func firstRows[T any](s Screen, p *page, rows []T, layOut func(T)) {
	shown := s.fitting(len(rows))
	for _, row := range rows[:shown] {
		layOut(row)
	}
	p.leftOut(len(rows) - shown)
}

func (p *page) leftOut(rows int) {
	if rows > 0 {
		p.row(fmt.Sprintf("  and %d more, which --all shows", rows))
	}
}

// page gathers text in aligned columns, with every cell made printable.
type page struct{ text strings.Builder }

func (p *page) row(values ...any) {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = fmt.Sprint(value)
	}
	p.cells(cells)
}

func (p *page) cells(cells []string) {
	for i, cell := range cells {
		if i > 0 {
			p.text.WriteByte('\t')
		}
		p.text.WriteString(words.Printable(cell))
	}
	p.text.WriteByte('\n')
}

func (p *page) lines(lines []string) {
	for _, line := range lines {
		p.row(line)
	}
}

// section begins a block whose columns are its own.
func (p *page) section(title string) {
	if p.text.Len() > 0 {
		p.row()
	}
	p.row(title)
}

// paragraph sets text in lines that fit a terminal.
func (p *page) paragraph(indent int, text string) {
	const width = 100
	margin, line := strings.Repeat(" ", indent), ""
	for word := range strings.FieldsSeq(words.Printable(text)) {
		if line != "" && indent+len(line)+1+len(word) > width {
			p.row(margin + line)
			line = ""
		}
		line = strings.TrimSpace(line + " " + word)
	}
	p.row(margin + line)
}

func (p *page) String() string {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	_, _ = io.WriteString(columns, p.text.String()) // memory to memory
	_ = columns.Flush()
	return aligned.String()
}

// Lines is words.Printable for text whose line breaks are our own.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = words.Printable(line)
	}
	return strings.Join(lines, "\n")
}

// JSON is indented. JSON lets some control characters stand unescaped, so this
// escapes them too.
func JSON(value any) (string, error) {
	text, err := json.MarshalIndent(value, "", "  ")
	return words.EscapeUnseen(string(text), func(r rune) (escaped string) {
		if r == '\n' {
			return "\n"
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	}) + "\n", err
}

func utcTime(t time.Time) string { return t.UTC().Format(time.DateTime) }

func figure(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
