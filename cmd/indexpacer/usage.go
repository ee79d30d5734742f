package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/words"
)

const (
	unattributedName = "(unattributed)"
	billedApart      = "The cost covers indexer runtime only. Index writes and skills are billed apart."
)

type usageCommand struct {
	By    []string `default:"tenant" enum:"tenant,indexer,day" help:"A row for each tenant, indexer or day, or for two of them, such as day,tenant."`
	Days  int      `default:"7" help:"How many days, counting today, up to 36."`
	Price float64  `placeholder:"AMOUNT" help:"What an hour of runtime costs you, in any currency. Adds a cost column."`
	CSV   bool     `xor:"format" help:"Print CSV, with every row."`
	JSON  bool     `xor:"format" help:"Print JSON, with every row."`
	listFlags
	targetFlags
}

func (*usageCommand) Help() string {
	return `Days are the budget's, in UTC. Runtime that no finished run explains is shown as unattributed, so the rows add up to the total.

  indexpacer usage --days 30 --price 0.50
  indexpacer usage --by day,tenant --csv > chargeback.csv`
}

// usageKey holds the fields that rows are grouped by, and leaves the rest empty.
type usageKey struct {
	Day          string `json:"day,omitempty"`
	Tenant       string `json:"tenant,omitempty"`
	Indexer      string `json:"indexer,omitempty"`
	Unattributed bool   `json:"unattributed,omitempty"`
}

type usageAmount struct {
	Runs    int      `json:"runs"`
	Seconds float64  `json:"seconds"`
	Cost    *float64 `json:"cost,omitempty"`
}

type usageRow struct {
	usageKey
	usageAmount
}

type usageReport struct {
	FirstDay string      `json:"firstDay,omitempty"`
	LastDay  string      `json:"lastDay,omitempty"`
	Rows     []usageRow  `json:"rows"`
	Total    usageAmount `json:"total"`
	// UnattributedSeconds is a part of Total.
	UnattributedSeconds float64 `json:"unattributedSeconds"`
	Note                string  `json:"note,omitempty"`
}

func (c *usageCommand) Run(ctx context.Context, con *console) error {
	if err := checkCount("--days", c.Days, api.MaxDays); err != nil {
		return err
	}
	if c.Price < 0 || math.IsNaN(c.Price) || math.IsInf(c.Price, 0) {
		return usageError{errors.New("--price must be a positive number, such as 0.50")}
	}
	if len(c.By) == 0 {
		return usageError{errors.New("--by needs tenant, indexer or day")}
	}
	app, err := c.connect(con)
	if err != nil {
		return err
	}
	var list api.UsageList
	if _, err := app.call(ctx, http.MethodGet, "/api/usage?days="+strconv.Itoa(c.Days), nil, &list); err != nil {
		return err
	}
	usage := c.tally(list.Days)
	switch {
	case c.JSON:
		return printJSON(con.stdout, usage)
	case c.CSV:
		if usage.Note != "" {
			fmt.Fprintln(con.stderr, usage.Note)
		}
		return c.writeCSV(con.stdout, usage)
	default:
		return c.table(usage).print(con.stdout)
	}
}

// columns names the fields of a key that are in use. An indexer brings its tenant.
func (c *usageCommand) columns() []string {
	return slices.DeleteFunc([]string{"day", "tenant", "indexer"}, func(name string) bool {
		return !slices.Contains(c.By, name) && (name != "tenant" || !slices.Contains(c.By, "indexer"))
	})
}

func (c *usageCommand) tally(days []report.DayUsage) usageReport {
	columns := c.columns()
	byDay, byTenant, byIndexer := slices.Contains(columns, "day"), slices.Contains(columns, "tenant"), slices.Contains(columns, "indexer")
	usage, sums := usageReport{Rows: []usageRow{}}, map[usageKey]usageAmount{}
	add := func(key usageKey, runs int, seconds float64) {
		if !byDay {
			key.Day = ""
		}
		if !byIndexer {
			key.Indexer = ""
		}
		if !byTenant {
			key.Tenant, key.Unattributed = "", false
		}
		sums[key] = usageAmount{Runs: sums[key].Runs + runs, Seconds: sums[key].Seconds + seconds}
		usage.Total.Runs += runs
		usage.Total.Seconds += seconds
	}
	for _, day := range days {
		date, unexplained := day.Day.UTC().Format(time.DateOnly), day.Seconds
		usage.FirstDay, usage.LastDay = cmp.Or(usage.FirstDay, date), date
		for _, used := range day.Indexers {
			add(usageKey{Day: date, Tenant: used.Tenant, Indexer: used.Indexer}, used.Runs, used.Seconds)
			unexplained -= used.Seconds
		}
		// The service counts in whole seconds, so less than one is only rounding.
		if unexplained >= 1 {
			add(usageKey{Day: date, Unattributed: true}, 0, unexplained)
			usage.UnattributedSeconds = rounded(usage.UnattributedSeconds+unexplained, 3)
		}
	}
	for key, sum := range sums {
		usage.Rows = append(usage.Rows, usageRow{key, c.priced(sum)})
	}
	slices.SortFunc(usage.Rows, func(a, b usageRow) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Indexer, b.Indexer))
	})
	if usage.Total = c.priced(usage.Total); c.Price > 0 {
		usage.Note = billedApart
	}
	return usage
}

func (c *usageCommand) priced(amount usageAmount) usageAmount {
	amount.Seconds = rounded(amount.Seconds, 3)
	if c.Price > 0 {
		amount.Cost = new(rounded(amount.Seconds/time.Hour.Seconds()*c.Price, 6))
	}
	return amount
}

func rounded(value float64, decimals int) float64 {
	return math.Round(value*math.Pow10(decimals)) / math.Pow10(decimals)
}

func (k usageKey) cells(columns []string) []string {
	cells := make([]string, len(columns))
	for i, column := range columns {
		switch {
		case column == "day":
			cells[i] = k.Day
		case k.Unattributed:
			cells[i] = unattributedName
		case column == "tenant":
			cells[i] = k.Tenant
		default:
			cells[i] = k.Indexer
		}
	}
	return cells
}

func (c *usageCommand) table(usage usageReport) *page {
	p, columns := new(page), c.columns()
	if len(usage.Rows) == 0 {
		p.row("No runtime is on record for these days.")
		return p
	}
	line := func(cost string, cells ...string) {
		if c.Price > 0 {
			cells = append(cells, cost)
		}
		p.cells(cells)
	}
	amounts := func(names []string, a usageAmount) {
		cost := ""
		if a.Cost != nil {
			cost = fmt.Sprintf("%.4f", *a.Cost)
		}
		line(cost, append(names, strconv.Itoa(a.Runs), words.RoughSeconds(a.Seconds), fmt.Sprintf("%.1f%%", 100*a.Seconds/usage.Total.Seconds))...)
	}
	p.row(fmt.Sprintf("Runtime from %s to %s, UTC", usage.FirstDay, usage.LastDay))
	p.row()
	line("COST", append(strings.Fields(strings.ToUpper(strings.Join(columns, " "))), "RUNS", "RUNTIME", "SHARE")...)
	label := func(text string) []string { return append([]string{text}, make([]string, len(columns)-1)...) }
	var rest usageAmount
	for i, row := range usage.Rows {
		// Days come in order, and cutting them short would hide the latest.
		if i < screenful || c.All || columns[0] == "day" {
			amounts(row.cells(columns), row.usageAmount)
			continue
		}
		rest.Runs, rest.Seconds = rest.Runs+row.Runs, rest.Seconds+row.Seconds
	}
	if rest.Seconds > 0 {
		amounts(label(fmt.Sprintf("%d more (--all)", len(usage.Rows)-screenful)), c.priced(rest))
	}
	amounts(label("Total"), usage.Total)
	if usage.UnattributedSeconds > 0 {
		p.section(words.RoughSeconds(usage.UnattributedSeconds) + " is unattributed: runs still in flight, others' runs that are not identified, or forgotten indexers.")
	}
	if usage.Note != "" {
		p.section(usage.Note)
	}
	return p
}

func (c *usageCommand) writeCSV(w io.Writer, usage usageReport) error {
	columns := c.columns()
	header := slices.Concat(columns, []string{"runs", "seconds"})
	if c.Price > 0 {
		header = append(header, "cost")
	}
	records := [][]string{header}
	for _, row := range usage.Rows {
		record := row.cells(columns)
		for i, cell := range record {
			record[i] = inertCell(cell)
		}
		record = append(record, strconv.Itoa(row.Runs), strconv.FormatFloat(row.Seconds, 'f', -1, 64))
		if row.Cost != nil {
			record = append(record, strconv.FormatFloat(*row.Cost, 'f', -1, 64))
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// inertCell keeps a spreadsheet from running a name as a formula.
func inertCell(text string) string {
	if text = words.Printable(text); strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}
