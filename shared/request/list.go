package request

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// MaxListBytes is the most that ReadList takes.
const MaxListBytes = 8 << 20

// ReadList reads a list of indexers as people save it: a name to a line; one
// line of names between commas, semicolons or tabs; a table whose header has an
// "indexer" column, and perhaps the message's other fields; or JSON, as in a
// message. It skips empty rows and lines that begin with #. One bad entry
// refuses the whole list.
func ReadList(r io.Reader) ([]Request, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxListBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxListBytes {
		return nil, fmt.Errorf("the list is larger than %d MB: split it", MaxListBytes>>20)
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, errors.New("the list is a workbook or a zip file, and not text: save it as CSV")
	}
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	parse := parseRows
	if start := trim(text); strings.HasPrefix(start, "[") || strings.HasPrefix(start, "{") {
		parse = func(text string) ([]Request, error) { return parseJSON(text, MaxListBytes) }
	}
	requests, err := parse(text)
	switch {
	case err != nil:
		return nil, err
	case len(requests) == 0:
		return nil, errors.New("the list names no indexer")
	case slices.ContainsFunc(requests, func(r Request) bool { return r.Blob != nil }):
		return nil, errors.New("the list holds storage events, not indexers: post those to /api/requests")
	}
	return requests, nil
}

type row struct {
	line  int
	cells []string
}

func parseRows(text string) ([]Request, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	// The separator of a table is the one that sets its header apart.
	for _, separator := range ",;\t" {
		rows, err := splitRows(text, separator)
		if at := slices.IndexFunc(rows, isHeader); err == nil && at >= 0 {
			if err := refuseNamesAbove(rows[:at], rows[at]); err != nil {
				return nil, err
			}
			return parseTable(rows[at], rows[at+1:])
		}
	}
	rows, err := splitRows(strings.NewReplacer(";", ",", "\t", ",").Replace(text), ',')
	if err != nil {
		return nil, err
	}
	return parseNames(rows)
}

// splitRows returns the rows that hold anything, with their cells trimmed.
func splitRows(text string, separator rune) ([]row, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
	var rows []row
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		for i, cell := range cells {
			cells[i] = trim(cell)
		}
		// Excel may begin a file with a line that names its separator.
		if all := strings.Join(cells, ""); all != "" && all[0] != '#' && !strings.HasPrefix(all, "sep=") {
			line, _ := reader.FieldPos(0)
			rows = append(rows, row{line, cells})
		}
	}
}

// columns gives the message field that each heading stands for.
func columns(header row) []string {
	keys := make([]string, len(header.cells))
	for i, heading := range header.cells {
		keys[i] = strings.ToLower(unquote(heading))
		if slices.Contains([]string{"indexers", "indexer name", "indexer_name", "indexername"}, keys[i]) {
			keys[i] = "indexer"
		}
	}
	// Beside an indexer column, a name is something else's, such as the tenant's.
	if !slices.Contains(keys, "indexer") {
		for i, key := range keys {
			if key == "name" || key == "names" {
				keys[i] = "indexer"
			}
		}
	}
	return keys
}

func isHeader(r row) bool { return slices.Contains(columns(r), "indexer") }

// refuseNamesAbove keeps an indexer that is called "indexer" from turning the
// names before it into a title, to be skipped in silence.
func refuseNamesAbove(titles []row, header row) error {
	for _, title := range titles {
		// A title is narrower than its table.
		if len(title.cells) < len(header.cells) || slices.Contains(title.cells, "") {
			continue
		}
		if name, err := IndexerName(title.cells[0]); err == nil {
			return fmt.Errorf("line %d reads as a header, yet %q on line %d reads as a name: put a header first, and # before a title",
				header.line, name, title.line)
		}
	}
	return nil
}

func parseTable(header row, rows []row) ([]Request, error) {
	var list collector
	keys := columns(header)
	for i, r := range rows {
		request, err := parseRecord(keys, r.cells)
		if i > 0 && i == len(rows)-1 && strings.TrimSuffix(request.Indexer, "s") == "total" {
			err = errors.New("the last row reads as a total: remove it, or move it up if it is an indexer")
		}
		list.add("line", r.line, err, request)
	}
	return list.result()
}

func parseRecord(keys, cells []string) (Request, error) {
	if len(cells) > len(keys) && strings.Join(cells[len(keys):], "") != "" {
		return Request{}, fmt.Errorf("%d cells under a header of %d", len(cells), len(keys))
	}
	record := fields{"indexer": ""}
	for i, cell := range cells[:min(len(cells), len(keys))] {
		if err := record.set(keys[i], cell); err != nil {
			return Request{}, err
		}
	}
	return record.request()
}

func parseNames(rows []row) ([]Request, error) {
	var list collector
	for _, r := range rows {
		cells := slices.DeleteFunc(r.cells, func(cell string) bool { return cell == "" })
		if len(cells) > 1 && (len(rows) > 1 || slices.ContainsFunc(cells[1:], isCount)) {
			return nil, fmt.Errorf(`line %d reads as a row of a table: give one name to a line, or a header with an "indexer" column`, r.line)
		}
		for _, cell := range cells {
			name, err := IndexerName(unquote(cell))
			list.add("line", r.line, err, Request{Indexer: name})
		}
	}
	return list.result()
}

func isCount(cell string) bool { return strings.Trim(cell, "0123456789") == "" }
