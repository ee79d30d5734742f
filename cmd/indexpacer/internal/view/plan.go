package view

import (
	"fmt"
	"time"

	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/words"
)

// Schedule is the waiting indexers, by when they should start.
type Schedule struct {
	Service    string              `json:"service"`
	Now        time.Time           `json:"now"`
	Budget     report.BudgetStatus `json:"budget"`
	StartsNow  []report.WaitStatus `json:"startsNow"`
	LaterToday []report.WaitStatus `json:"laterToday"`
	AfterReset []report.WaitStatus `json:"afterReset"`
	Unknown    []report.WaitStatus `json:"unknown"`
}

// ScheduleOf sorts the waits of a status.
func ScheduleOf(status report.Status) Schedule {
	none := []report.WaitStatus{}
	s := Schedule{status.Service, status.Now, status.Budget, none, none, none, none}
	for _, wait := range status.Waiting {
		group := &s.LaterToday
		switch start, reset := wait.EstimatedStart, status.Budget.WindowEnd; {
		case start.IsZero():
			group = &s.Unknown
		case start.Sub(status.Now) < time.Second:
			group = &s.StartsNow
		case reset.After(status.Now) && !start.Before(reset):
			group = &s.AfterReset
		}
		*group = append(*group, wait)
	}
	return s
}

// Plan lays out the schedule of a status.
func (s Screen) Plan(status report.Status) string {
	var p page
	summarizeBudget(&p, status)
	if len(status.Waiting) == 0 {
		p.section("Nothing is waiting, so nothing is planned.")
	}
	schedule := ScheduleOf(status)
	s.planned(&p, status.Now, "Now", schedule.StartsNow)
	s.planned(&p, status.Now, "Later today", schedule.LaterToday)
	s.planned(&p, status.Now, "After the reset", schedule.AfterReset)
	s.planned(&p, status.Now, "Not up to the planner", schedule.Unknown)
	return p.String()
}

func (s Screen) planned(p *page, now time.Time, title string, waits []report.WaitStatus) {
	if len(waits) == 0 {
		return
	}
	var cost float64
	for _, wait := range waits {
		cost += wait.CostSeconds
	}
	p.section(fmt.Sprintf("%s: %s, costing up to %s", title, words.Plural(len(waits), "run"), words.RoughSeconds(cost)))
	p.row("", "INDEXER", "REQUESTS", "COST", "STARTS", "REASON")
	firstRows(s, p, waits, func(wait report.WaitStatus) {
		p.row("", wait.Indexer, wait.Requests, words.RoughSeconds(wait.CostSeconds), startsIn(now, wait.StartEstimate), wait.Reason)
	})
}
