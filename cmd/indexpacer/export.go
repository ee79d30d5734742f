package main

import (
	"context"
	"io"
	"time"

	"github.com/indexpacer/indexpacer/shared/config"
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
	app, err := c.connect(ctx, con)
	if err != nil {
		return err
	}
	history, budget, err := app.MeasuredWeek(ctx)
	if err != nil {
		return err
	}
	write := func(w io.Writer) error { return simulate.WriteTrace(w, history.Trace) }
	file := "FILE"
	if c.Output == "" || c.Output == "-" {
		err = write(con.stdout)
	} else {
		file, err = quoted(c.Output), saveOutput(c.Output, write)
	}
	if err != nil {
		return err
	}
	con.remark("Exported %s for %s, with %s of work.",
		words.Plural(len(history.Trace.Arrivals), "request"), words.Plural(len(history.Trace.Indexers()), "indexer"), words.Roughly(history.Trace.Work()))
	if history.Estimated > 0 {
		con.remark("No run has worked on %d of them, so those have the usual cost of a request.", history.Estimated)
	}
	if history.Other > 0 {
		con.remark("Runs that served no request took %s more, which the trace leaves out.", words.Roughly(history.Other))
	}
	flags := "--overhead " + config.FormatDuration(history.Overhead)
	if budget.Limited {
		flags += " --quota " + config.FormatDuration(time.Duration(budget.QuotaSeconds)*time.Second)
	}
	con.remark("Replay it with the measured start-up cost:")
	con.remark("  indexpacer simulate --trace %s %s", file, flags)
	return nil
}
