package simulate

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/indexpacer/indexpacer/shared/request"
)

// The limits of a trace.
const (
	MaxTraceBytes = 64 << 20
	MaxArrivals   = 1_000_000
	MaxIndexers   = 10_000
	MaxDays       = 92
	// MaxWork bounds the work of a whole trace.
	MaxWork = 3650 * day
	// headerWithin is how many lines of titles and notes may precede the header.
	headerWithin = 20
)

// The columns of a trace, as positions in columnNames.
const (
	timeColumn = iota
	indexerColumn
	documentsColumn
	secondsColumn
)

var columnNames = [...]string{"time", "indexer", "documents", "seconds"}

// ErrNotTrace means that a file has nothing like a trace's header.
var ErrNotTrace = errors.New("no header with the columns time, indexer, documents and seconds")

// ReadTrace reads CSV with the columns time, indexer, documents and seconds,
// in any order and as spreadsheets save it. Rows need not be sorted.
func ReadTrace(name string, r io.Reader) (Trace, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxTraceBytes+1))
	if err != nil {
		return Trace{}, err
	}
	if len(data) > MaxTraceBytes {
		return Trace{}, fmt.Errorf("the trace is larger than the limit of %d MiB", MaxTraceBytes>>20)
	}
	text, err := request.Text(data)
	if err != nil {
		return Trace{}, err
	}
	rows, err := readTable(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	if err != nil {
		return Trace{}, err
	}
	arrivals, err := rows.arrivals()
	if err != nil {
		return Trace{}, err
	}
	trace := NewTrace(name, arrivals)
	if begin, end := trace.Period(); end.Sub(begin) > MaxDays*day {
		return Trace{}, fmt.Errorf("the trace runs from %s to %s, and the limit is %d days", begin.Format(time.DateOnly), end.Add(-day).Format(time.DateOnly), MaxDays)
	}
	if count := len(trace.Indexers()); count > MaxIndexers {
		return Trace{}, fmt.Errorf("the trace has %d indexers, and the limit is %d", count, MaxIndexers)
	}
	return trace, nil
}

// WriteTrace writes what ReadTrace reads.
func WriteTrace(w io.Writer, trace Trace) error {
	table := csv.NewWriter(w)
	_ = table.Write(columnNames[:]) // Error reports any failure
	for _, a := range trace.Arrivals {
		_ = table.Write([]string{a.At.UTC().Format(time.RFC3339Nano), a.Indexer, strconv.Itoa(a.Documents), strconv.FormatFloat(float64(a.Work.Microseconds())/1e6, 'f', -1, 64)})
	}
	table.Flush()
	return table.Error()
}

// table is a trace's cells, by column, before they are understood.
type table struct {
	separator rune
	lines     []int
	cells     [len(columnNames)][]string
}

func (t *table) errorAt(row, column int, problem string) error {
	return fmt.Errorf("line %d: %s %.40q %s", t.lines[row], columnNames[column], t.cells[column][row], problem)
}

type header struct {
	separator rune
	fields    []string
	// line counts from 1, and body is the offset of the next.
	line, body int
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// findHeader returns the first line that names every column, with whichever
// separator does so.
func findHeader(text string) (header, error) {
	var h header
	problem := ErrNotTrace
	for line := range strings.Lines(text) {
		if h.line, h.body = h.line+1, h.body+len(line); h.line > headerWithin {
			break
		}
		for _, h.separator = range ",;\t|" {
			h.fields, _ = newReader(strings.ToLower(line), h.separator).Read() // not CSV, so not the header
			for i, field := range h.fields {
				h.fields[i] = strings.TrimSpace(field)
			}
			missing := slices.DeleteFunc(slices.Clone(columnNames[:]), func(name string) bool { return slices.Contains(h.fields, name) })
			if len(missing) == 0 {
				return h, nil
			}
			if len(missing) <= len(columnNames)/2 {
				problem = fmt.Errorf("line %d: the header has no column %s", h.line, strings.Join(missing, " or "))
			}
		}
	}
	return h, problem
}

func readTable(text string) (*table, error) {
	h, err := findHeader(text)
	if err != nil {
		return nil, err
	}
	var places [len(columnNames)]int
	for column, name := range columnNames {
		if places[column] = slices.Index(h.fields, name); slices.Contains(h.fields[places[column]+1:], name) {
			return nil, fmt.Errorf("line %d: the header has the column %s twice", h.line, name)
		}
	}
	t := &table{separator: h.separator}
	reader := newReader(text[h.body:], h.separator)
	reader.ReuseRecord = true
	for {
		fields, err := reader.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("line %d: %w", h.line+bad.StartLine, bad.Err)
		} else if err != nil { // the end, since text in memory can't fail otherwise
			break
		}
		line, _ := reader.FieldPos(0)
		line += h.line
		filled := 0
		for i, field := range fields {
			if fields[i] = strings.TrimSpace(field); fields[i] != "" {
				filled = i + 1
			}
		}
		switch {
		case filled == 0 || slices.EqualFunc(fields, h.fields, strings.EqualFold):
			continue // a repeated header comes of joining files
		case filled > len(h.fields) || len(fields) <= slices.Max(places[:]):
			return nil, fmt.Errorf("line %d has %d cells, and the header has %d", line, len(fields), len(h.fields))
		case len(t.lines) == MaxArrivals:
			return nil, fmt.Errorf("line %d: the trace has more than the limit of %d requests", line, MaxArrivals)
		}
		t.lines = append(t.lines, line)
		for column, place := range places {
			t.cells[column] = append(t.cells[column], fields[place])
		}
	}
	if len(t.lines) == 0 {
		return nil, errors.New("the trace has a header but no requests")
	}
	return t, nil
}

func (t *table) arrivals() ([]Arrival, error) {
	times, err := t.times()
	if err != nil {
		return nil, err
	}
	documents, err := t.numbers(documentsColumn, true)
	if err != nil {
		return nil, err
	}
	seconds, err := t.numbers(secondsColumn, false)
	if err != nil {
		return nil, err
	}
	arrivals := make([]Arrival, len(t.lines))
	var total float64
	for row, line := range t.lines {
		name, err := request.IndexerName(t.cells[indexerColumn][row])
		total += seconds[row]
		switch {
		case err != nil:
			return nil, fmt.Errorf("line %d: %w", line, err)
		case documents[row] > request.MaxDocuments:
			return nil, t.errorAt(row, documentsColumn, fmt.Sprintf("is past the limit of %d", request.MaxDocuments))
		case t.cells[secondsColumn][row] == "":
			return nil, fmt.Errorf("line %d: seconds is empty", line)
		case total > MaxWork.Seconds():
			return nil, t.errorAt(row, secondsColumn, fmt.Sprintf("takes the trace past the limit of %d days of work", MaxWork/day))
		}
		arrivals[row] = Arrival{times[row], name, int(documents[row]), time.Duration(math.Round(seconds[row]*1e6)) * time.Microsecond}
	}
	return arrivals, nil
}
