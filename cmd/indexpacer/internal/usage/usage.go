// Package usage adds up runtime by day, tenant or indexer, and prices it. It
// touches nothing.
package usage

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/indexpacer/indexpacer/shared/report"
)

// Column is something that runtime can be grouped by.
type Column string

// Columns always stand in this order.
const (
	Day     Column = "day"
	Tenant  Column = "tenant"
	Indexer Column = "indexer"
)

// UnmarshalText takes any letter case.
func (c *Column) UnmarshalText(text []byte) error {
	*c = Column(strings.ToLower(strings.TrimSpace(string(text))))
	return nil
}

const billedApart = "The cost covers indexer runtime only. Index writes and skills are billed apart."

// Key holds the fields that rows are grouped by, and leaves the rest empty.
type Key struct {
	Day          string `json:"day,omitempty"`
	Tenant       string `json:"tenant,omitempty"`
	Indexer      string `json:"indexer,omitempty"`
	Unattributed bool   `json:"unattributed,omitempty"`
}

// Amount has a Cost only in a report with a price.
type Amount struct {
	Runs    int      `json:"runs"`
	Seconds float64  `json:"seconds"`
	Cost    *float64 `json:"cost,omitempty"`
}

// Row is one group's runtime.
type Row struct {
	Key
	Amount
}

// Report has its rows by day, and then the costliest first. They add up to Total.
type Report struct {
	Columns  []Column `json:"-"`
	FirstDay string   `json:"firstDay,omitempty"`
	LastDay  string   `json:"lastDay,omitempty"`
	Rows     []Row    `json:"rows"`
	Total    Amount   `json:"total"`
	// UnattributedSeconds is a part of Total.
	UnattributedSeconds float64 `json:"unattributedSeconds"`
	Note                string  `json:"note,omitempty"`
	// Price is that of an hour, or 0 for none.
	Price float64 `json:"-"`
}

// Tally groups the days' runtime. An indexer brings its tenant.
func Tally(days []report.DayUsage, by []Column, price float64) Report {
	if slices.Contains(by, Indexer) {
		by = append(slices.Clone(by), Tenant)
	}
	r := Report{Rows: []Row{}, Price: price}
	r.Columns = slices.DeleteFunc([]Column{Day, Tenant, Indexer}, func(c Column) bool { return !slices.Contains(by, c) })
	sums := map[Key]Amount{}
	add := func(key Key, runs int, seconds float64) {
		key = key.only(r.Columns)
		sums[key] = Amount{Runs: sums[key].Runs + runs, Seconds: sums[key].Seconds + seconds}
	}
	for _, day := range days {
		date, unexplained := day.Day.UTC().Format(time.DateOnly), day.Seconds
		r.FirstDay, r.LastDay = cmp.Or(r.FirstDay, date), date
		for _, used := range day.Indexers {
			add(Key{Day: date, Tenant: used.Tenant, Indexer: used.Indexer}, used.Runs, used.Seconds)
			unexplained -= used.Seconds
		}
		// The service counts in whole seconds, so less than one is only rounding.
		if unexplained >= 1 {
			add(Key{Day: date, Unattributed: true}, 0, unexplained)
			r.UnattributedSeconds = rounded(r.UnattributedSeconds+unexplained, 3)
		}
	}
	for key, sum := range sums {
		r.Rows = append(r.Rows, Row{key, r.priced(sum)})
	}
	slices.SortFunc(r.Rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Indexer, b.Indexer))
	})
	if r.Total = r.Sum(r.Rows); price > 0 {
		r.Note = billedApart
	}
	return r
}

// Sum adds up some of the rows.
func (r Report) Sum(rows []Row) (sum Amount) {
	for _, row := range rows {
		sum.Runs, sum.Seconds = sum.Runs+row.Runs, sum.Seconds+row.Seconds
	}
	return r.priced(sum)
}

func (r Report) priced(amount Amount) Amount {
	amount.Seconds = rounded(amount.Seconds, 3)
	if r.Price > 0 {
		amount.Cost = new(rounded(amount.Seconds/time.Hour.Seconds()*r.Price, 6))
	}
	return amount
}

func rounded(value float64, decimals int) float64 {
	return math.Round(value*math.Pow10(decimals)) / math.Pow10(decimals)
}

func (k Key) only(columns []Column) Key {
	if !slices.Contains(columns, Day) {
		k.Day = ""
	}
	if !slices.Contains(columns, Tenant) {
		k.Tenant, k.Unattributed = "", false
	}
	if !slices.Contains(columns, Indexer) {
		k.Indexer = ""
	}
	return k
}

// Cell is what stands for the key in a column.
func (k Key) Cell(column Column) string {
	switch {
	case column == Day:
		return k.Day
	case k.Unattributed:
		return "(unattributed)"
	case column == Tenant:
		return k.Tenant
	default:
		return k.Indexer
	}
}
