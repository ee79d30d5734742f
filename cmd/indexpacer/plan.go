package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/words"
)

type planCommand struct {
	listFlags
	reportFlags
}

func (*planCommand) Help() string {
	return "It lists the next run of each indexer that waits, as the planner sees it now. New requests will move these times. It changes nothing."
}

// schedule is the waiting indexers, by when they should start.
type schedule struct {
	Service    string              `json:"service"`
	Now        time.Time           `json:"now"`
	Budget     report.BudgetStatus `json:"budget"`
	StartsNow  []report.WaitStatus `json:"startsNow"`
	LaterToday []report.WaitStatus `json:"laterToday"`
	AfterReset []report.WaitStatus `json:"afterReset"`
	Unknown    []report.WaitStatus `json:"unknown"`
}

func scheduleOf(status report.Status) schedule {
	none := []report.WaitStatus{}
	s := schedule{status.Service, status.Now, status.Budget, none, none, none, none}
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

func (c *planCommand) Run(ctx context.Context, con *console) error {
	app, err := c.connect(con)
	if err != nil {
		return err
	}
	var status report.Status
	if _, err := app.call(ctx, http.MethodGet, "/api/status", nil, &status); err != nil {
		return err
	}
	s := scheduleOf(status)
	if c.JSON {
		return printJSON(con.stdout, s)
	}
	var p page
	summarizeBudget(&p, status)
	if len(status.Waiting) == 0 {
		p.section("Nothing is waiting, so nothing is planned.")
	}
	c.group(&p, s.Now, "Now", s.StartsNow)
	c.group(&p, s.Now, "Later today", s.LaterToday)
	c.group(&p, s.Now, "After the reset", s.AfterReset)
	c.group(&p, s.Now, "Not up to the planner", s.Unknown)
	return p.print(con.stdout)
}

func (c *planCommand) group(p *page, now time.Time, title string, waits []report.WaitStatus) {
	if len(waits) == 0 {
		return
	}
	var cost float64
	for _, wait := range waits {
		cost += wait.CostSeconds
	}
	p.section(fmt.Sprintf("%s: %s, costing about %s", title, words.Plural(len(waits), "run"), words.RoughSeconds(cost)))
	p.row("", "INDEXER", "REQUESTS", "COST", "STARTS", "REASON")
	firstRows(p, c.listFlags, waits, func(wait report.WaitStatus) {
		p.row("", wait.Indexer, wait.Requests, words.RoughSeconds(wait.CostSeconds), startsIn(now, wait.StartEstimate), wait.Reason)
	})
}
