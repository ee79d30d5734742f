package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/client"
	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
	"github.com/indexpacer/indexpacer/shared/capacity"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/simulate"
	"github.com/indexpacer/indexpacer/shared/standin"
)

type capacityCommand struct {
	Trace string `group:"Measured history" placeholder:"FILE" help:"A trace, as \"indexpacer export\" writes, or - for stdin. Default: the app's own last week."`

	Indexers     *int      `group:"Stated figures" placeholder:"N" help:"How many indexers, one for each tenant."`
	Documents    *float64  `group:"Stated figures" placeholder:"N" help:"New or changed documents in a day, for the average indexer."`
	Requests     *float64  `group:"Stated figures" placeholder:"N" help:"In how many requests they come. Default: one for every three documents."`
	DocumentCost *duration `group:"Stated figures" placeholder:"3.9s" help:"The runtime of one document. Default: Microsoft's illustration of 22,000 in 24 hours."`

	Backfill    int       `default:"10000" help:"The documents of a new tenant's first load. 0 leaves it out."`
	Wait        duration  `default:"4h" help:"A load fits if 95% of its changes are searchable this soon."`
	Quota       *duration `placeholder:"24h" help:"The runtime of one UTC day. Default: the app's, or else 24h."`
	Overhead    *duration `placeholder:"8s" help:"The start-up cost of a run. Default: as the app measured it, or else 8s."`
	MaxIndexers int       `default:"3000" help:"The most indexers that one service holds: 30 on Serverless."`
	Policy      string    `placeholder:"FILE" help:"A policy for the planner. Default: the app's own, with its history."`
	JSON        bool      `help:"Print JSON."`
	targetFlags
}

func (*capacityCommand) Help() string {
	return `It answers from stated figures, from a trace, or from the history of a deployed or local app. With none of these it gives Microsoft's illustration.`
}

func (c *capacityCommand) stated() bool {
	return c.Indexers != nil || c.Documents != nil || c.Requests != nil || c.DocumentCost != nil
}

// Validate is called by kong.
func (c *capacityCommand) Validate() error {
	const mostIndexers, mostDocuments = 100_000, 1e9
	outside := func(value *float64) bool { return value != nil && (*value <= 0 || !(*value <= mostDocuments)) }
	for _, check := range []struct {
		wrong   bool
		problem string
	}{
		{c.stated() && c.Trace != "" || c.URL+c.Service != "" && (c.stated() || c.Trace != ""), "give one of stated figures, --trace, and --url or --service"},
		{c.Documents != nil && c.Indexers == nil, "--documents is for one indexer, so it needs --indexers"},
		{c.Requests != nil && c.Documents == nil, "--requests needs --documents"},
		{c.Indexers != nil && (*c.Indexers < 1 || *c.Indexers > mostIndexers), "--indexers must be from 1 to 100000"},
		{outside(c.Documents) || outside(c.Requests), "--documents and --requests must be above 0 and at most 1e9"},
		{c.DocumentCost != nil && !c.DocumentCost.within(time.Microsecond, time.Hour), "--document-cost must be from 1us to 1h"},
		{c.Backfill > mostDocuments, "--backfill must be from 0 to 1000000000"},
		{!c.Wait.within(time.Second, 72*time.Hour), "--wait must be from 1s to 72h"},
		{c.Quota != nil && !c.Quota.within(time.Minute, 2400*time.Hour), "--quota must be from 1m to 2400h"},
		{c.Overhead != nil && !c.Overhead.within(0, time.Hour), "--overhead must be from 0s to 1h"},
		{c.MaxIndexers < 1 || c.MaxIndexers > simulate.MaxIndexers, "--max-indexers must be from 1 to 10000"},
	} {
		if check.wrong {
			return errors.New(check.problem)
		}
	}
	return nil
}

func (c *capacityCommand) Run(ctx context.Context, con *console) error {
	q := capacity.Question{Wait: c.Wait.Duration, MaxIndexers: c.MaxIndexers, Backfill: c.Backfill, Setup: simulate.Setup{
		Quota: standin.DefaultQuota, Overhead: usualOverhead[0].Duration, Lookback: plan.DefaultLookback,
	}}
	var err error
	if q.Setup.Policy, err = optionalPolicy(ctx, con, c.Policy); err != nil {
		return err
	}
	basis, err := c.load(ctx, con, &q)
	if err != nil {
		return err
	}
	q.Setup.Quota, q.Setup.Overhead = c.Quota.or(q.Setup.Quota), c.Overhead.or(q.Setup.Overhead)
	q = q.Budgeted()

	report := view.Capacity{Basis: cmp.Or(basis, "the quota alone"), Illustration: c.DocumentCost == nil && (basis == "" || c.stated())}
	if basis == "" {
		report.Shares = new(c.evenShares(q))
	} else {
		progress, erase := con.progress("Simulating")
		answer, err := q.Answer(ctx, progress)
		if erase(); err != nil {
			return err
		}
		report.Answer = &answer
	}
	return con.printEither(c.JSON, report, func() string { return report.Text(q) })
}

// evenShares is all that can be said with no workload.
func (c *capacityCommand) evenShares(q capacity.Question) capacity.Shares {
	among := []int{100, 500, 1000}
	if c.Indexers != nil {
		among = []int{*c.Indexers}
	}
	return capacity.EvenShares(q.Setup.Quota, c.DocumentCost.or(capacity.MicrosoftCost), c.Backfill, among...)
}

// load puts the workload in the question, and says what it is. It says nothing
// if there is none.
func (c *capacityCommand) load(ctx context.Context, con *console, q *capacity.Question) (basis string, err error) {
	switch {
	case c.Documents != nil:
		figures := capacity.Figures{Indexers: *c.Indexers, Documents: *c.Documents, Requests: *cmp.Or(c.Requests, new(*c.Documents/3)), DocumentCost: c.DocumentCost.or(capacity.MicrosoftCost)}
		if 7*float64(figures.Indexers)*figures.Documents*figures.DocumentCost.Seconds() > simulate.MaxWork.Seconds() {
			return "", errors.New("these figures come to more than 500 days of runtime in a day: --documents is for one indexer, not for all")
		}
		q.Load = capacity.FromFigures(figures)
		return "stated figures", nil
	case c.Trace != "":
		trace, err := readInput(ctx, con, c.Trace, func(r io.Reader) (simulate.Trace, error) { return simulate.ReadTrace("trace", r) })
		if err != nil {
			return "", err
		}
		q.Load = capacity.FromHistory(trace, 0)
		return "the trace", nil
	case c.stated() || c.Service == "" && !c.hasTarget(con):
		return "", nil
	}
	return c.loadApp(ctx, con, q)
}

// loadApp is load for the app's history, which comes with its quota and policy.
func (c *capacityCommand) loadApp(ctx context.Context, con *console, q *capacity.Question) (basis string, err error) {
	app, err := c.connect(ctx, con)
	if err != nil {
		return "", err
	}
	if q.Setup.Policy == nil {
		if q.Setup.Policy, err = c.storedPolicy(ctx, app); err != nil {
			return "", err
		}
	}
	history, budget, err := app.MeasuredWeek(ctx)
	if budget.Limited {
		q.Setup.Quota = time.Duration(budget.QuotaSeconds) * time.Second
	}
	if c.Quota == nil && budget.OwnBudget {
		con.remark("Note: the app's dailyBudget is taken for the quota. Give --quota to try a larger one.")
	} else if c.Quota == nil && budget.Known && !budget.Limited {
		con.remark("Note: this service has no quota. The answer is for one of 24h, or the one that --quota gives.")
	}
	if errors.Is(err, simulate.ErrNothingMeasured) {
		con.remark("Note: %v.", err)
		return "", nil
	} else if err != nil {
		return "", err
	}
	q.Load, q.Setup.Overhead = capacity.FromHistory(history.Trace, history.Other), history.Overhead
	if c.Policy == "" && len(q.Setup.Policy.Rules) > 0 {
		return "the app's measured history and policy", nil
	}
	return "the app's measured history", nil
}

// storedPolicy leaves out the refreshes, whose runs the history holds already.
func (c *capacityCommand) storedPolicy(ctx context.Context, app client.App) (*plan.Policy, error) {
	stored, err := app.Policy().Do(ctx)
	for i := range stored.Rules {
		stored.Rules[i].Refresh = 0
	}
	if c.Quota != nil {
		stored.DailyBudget = 0
	}
	return &stored, err
}
