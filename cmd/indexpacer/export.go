package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/simulate"
	"github.com/indexpacer/indexpacer/shared/words"
)

type exportCommand struct {
	Output string `short:"o" placeholder:"FILE" help:"Write the trace here. Default: stdout."`
	targetFlags
}

func (*exportCommand) Help() string {
	return `The trace holds the last seven days' requests, each with its share of the measured runs. It has indexers' names, and no request ids.`
}

func (c *exportCommand) Run(ctx context.Context, con *console) error {
	app, err := c.connect(con)
	if err != nil {
		return err
	}
	history, budget, err := app.measuredWeek(ctx)
	if err != nil {
		return err
	}
	write := func(w io.Writer) error { return simulate.WriteTrace(w, history.Trace) }
	file := "FILE"
	if c.Output == "" || c.Output == "-" {
		err = write(con.stdout)
	} else {
		file, err = words.Printable(c.Output), saveOutput(c.Output, write)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(con.stderr, "Exported %s for %s, with %s of work.\n",
		words.Plural(len(history.Trace.Arrivals), "request"), words.Plural(len(history.Trace.Indexers()), "indexer"), words.Roughly(history.Trace.Work()))
	if history.Estimated > 0 {
		fmt.Fprintf(con.stderr, "No run has worked on %d of them, so those have the usual cost of a request.\n", history.Estimated)
	}
	if history.Other > 0 {
		fmt.Fprintf(con.stderr, "Runs that served no request took %s more, which the trace leaves out.\n", words.Roughly(history.Other))
	}
	flags := "--overhead " + config.FormatDuration(history.Overhead)
	if budget.Limited {
		flags += " --quota " + config.FormatDuration(time.Duration(budget.QuotaSeconds)*time.Second)
	}
	fmt.Fprintf(con.stderr, "Replay it with the measured start-up cost:\n  indexpacer simulate --trace %s %s\n", file, flags)
	return nil
}

// measuredWeek is the app's last week, and its budget.
func (c appClient) measuredWeek(ctx context.Context) (history simulate.Measured, budget report.BudgetStatus, err error) {
	var status report.Status
	if _, err := c.call(ctx, http.MethodGet, "/api/status", nil, &status); err != nil {
		return history, budget, err
	}
	var week report.Week
	if _, err := c.call(ctx, http.MethodGet, "/api/week", nil, &week); err != nil {
		return history, budget, err
	}
	requests := make([]simulate.Arrival, len(week.Requests))
	for i, receipt := range week.Requests {
		requests[i] = simulate.Arrival{At: receipt.Date, Indexer: receipt.Indexer, Documents: receipt.Documents}
	}
	history, err = simulate.Measure(status.Service, requests, week.Runs)
	return history, status.Budget, err
}
