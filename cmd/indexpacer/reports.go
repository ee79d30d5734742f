package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/usage"
	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
	"github.com/indexpacer/indexpacer/functions/api"
)

type statusCommand struct {
	listFlags
	reportFlags
}

func (c *statusCommand) Run(ctx context.Context, con *console) error {
	app, err := c.connectAll(con)
	if err != nil {
		return err
	}
	waiting := view.Screenful
	if c.All || c.JSON {
		waiting = 0
	}
	all, err := app.Statuses(ctx, waiting)
	switch {
	case err != nil:
		return err
	case c.JSON && all[0].Err != nil:
		return all[0].Err
	case c.JSON:
		return con.printJSON(view.StatusJSON(all))
	}
	err = con.print(c.screen().Status(all))
	for _, service := range all {
		err = cmp.Or(err, service.Err)
	}
	return err
}

type planCommand struct {
	listFlags
	reportFlags
}

func (*planCommand) Help() string {
	return "It lists the next run of each indexer that waits, as the planner sees it now. New requests will move these times. It changes nothing."
}

func (c *planCommand) Run(ctx context.Context, con *console) error {
	app, err := c.connect(ctx, con)
	if err != nil {
		return err
	}
	status, err := app.Status().Do(ctx)
	if err != nil {
		return err
	}
	return con.printEither(c.JSON, view.ScheduleOf(status), func() string { return c.screen().Plan(status) })
}

type failedCommand struct {
	listFlags
	reportFlags
}

func (c *failedCommand) Run(ctx context.Context, con *console) error {
	app, err := c.connect(ctx, con)
	if err != nil {
		return err
	}
	return show(ctx, con, c.JSON, app.Failures(), c.screen().Failures)
}

type actionsCommand struct {
	listFlags
	reportFlags
}

func (*actionsCommand) Help() string {
	return "It lists the latest 200, newest first. A key names nobody, so BY is what the caller said: for a command, the user's login name."
}

func (c *actionsCommand) Run(ctx context.Context, con *console) error {
	app, err := c.connect(ctx, con)
	if err != nil {
		return err
	}
	return show(ctx, con, c.JSON, app.Actions(), c.screen().Actions)
}

type usageCommand struct {
	By    []usage.Column `default:"tenant" enum:"tenant,indexer,day" help:"A row for each tenant, indexer or day, or for two of them, such as day,tenant."`
	Days  int            `default:"7" help:"How many days, counting today, up to 36."`
	Price float64        `placeholder:"AMOUNT" help:"What an hour of runtime costs you, in any currency. Adds a cost column."`
	CSV   bool           `xor:"format" help:"Print CSV, with every row."`
	JSON  bool           `xor:"format" help:"Print JSON, with every row."`
	listFlags
	targetFlags
}

func (*usageCommand) Help() string {
	return `Days are the budget's, in UTC. Runtime that no finished run explains is shown as unattributed, so the rows add up to the total.

  indexpacer usage --days 30 --price 0.50
  indexpacer usage --by day,tenant --csv > chargeback.csv`
}

// Validate is called by kong.
func (c *usageCommand) Validate() error {
	switch {
	case !(0 <= c.Price && c.Price <= 1e9):
		return errors.New("--price must be from 0 to 1e9, such as 0.50")
	case len(c.By) == 0:
		return errors.New("--by needs tenant, indexer or day")
	}
	return checkCount("--days", c.Days, api.MaxDays)
}

func (c *usageCommand) Run(ctx context.Context, con *console) error {
	app, err := c.connect(ctx, con)
	if err != nil {
		return err
	}
	list, err := app.Usage(c.Days).Do(ctx)
	if err != nil {
		return err
	}
	tally := usage.Tally(list.Days, c.By, c.Price)
	if !c.CSV {
		return con.printEither(c.JSON, tally, func() string { return c.screen().Usage(tally) })
	}
	if tally.Note != "" {
		con.say(tally.Note)
	}
	return con.print(view.UsageCSV(tally))
}
