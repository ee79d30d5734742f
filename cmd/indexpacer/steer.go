package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/client"
	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
	"github.com/indexpacer/indexpacer/shared/pacer"
)

const needsControlKey = " A deployed app needs " + client.ControlKeyVariable + "."

// someIndexers is what pause and resume take.
type someIndexers struct {
	Pattern string `arg:"" optional:"" name:"indexer" help:"A name, or a pattern with * and ? in quotes."`
	All     bool   `help:"Every indexer of the service, present and future."`
	reportFlags
}

func (c someIndexers) act(ctx context.Context, con *console, verb string) error {
	if c.All == (c.Pattern != "") {
		return usageError{errors.New("give a name or a pattern, or else --all")}
	}
	if strings.EqualFold(c.Pattern, "all") {
		// Taken as a name, it would seem to work and do nothing.
		return usageError{errors.New(`use --all for every indexer, or "al?" for one that is named all`)}
	}
	pattern, err := plainGlob(cmp.Or(c.Pattern, "*"))
	if err != nil {
		return usageError{err}
	}
	app, err := c.connect(ctx, con)
	if err != nil {
		return err
	}
	err = show(ctx, con, c.JSON, app.Act(verb, pattern), view.Done)
	// A name may be paused before its indexer exists, but more often it is mistyped.
	if err == nil && verb == "pause" && !strings.ContainsAny(pattern, "*?") {
		fmt.Fprint(con.stderr, unknownName(ctx, app, pattern))
	}
	return err
}

type pauseCommand struct{ someIndexers }

func (*pauseCommand) Help() string {
	return `Requests are still taken, and runs in flight go on. With all paused, indexpacer only watches.` + needsControlKey + `

  indexpacer pause tenant-42
  indexpacer pause "trial-*"
  indexpacer pause --all`
}

func (c *pauseCommand) Run(ctx context.Context, con *console) error { return c.act(ctx, con, "pause") }

type resumeCommand struct{ someIndexers }

func (*resumeCommand) Help() string {
	return `The latest pause or resume that matches a name decides, so you can pause all and then resume a few.` + needsControlKey
}

func (c *resumeCommand) Run(ctx context.Context, con *console) error {
	return c.act(ctx, con, "resume")
}

// oneIndexer is what expedite, cancel and forget take.
type oneIndexer struct {
	Indexer indexerName `arg:"" help:"An indexer's name, and not a pattern."`
	reportFlags
}

func (c *oneIndexer) act(ctx context.Context, con *console, verb string) error {
	app, err := c.connect(ctx, con)
	if err != nil {
		return err
	}
	return show(ctx, con, c.JSON, app.Act(verb, string(c.Indexer)), view.Done)
}

type expediteCommand struct{ oneIndexer }

func (*expediteCommand) Help() string {
	return "It applies to the requests that wait now. Their run may use the headroom, and any back-off ends. A pause or a cap still holds." + needsControlKey
}

func (c *expediteCommand) Run(ctx context.Context, con *console) error {
	return c.act(ctx, con, "expedite")
}

type cancelCommand struct{ oneIndexer }

func (*cancelCommand) Help() string {
	return `The requests fail with the reason "cancelled", and "indexpacer retry INDEXER" brings them back. A run in flight can't be stopped.` + needsControlKey
}

func (c *cancelCommand) Run(ctx context.Context, con *console) error {
	return c.act(ctx, con, "cancel")
}

type forgetCommand struct {
	oneIndexer
	Yes bool `short:"y" help:"Don't ask first."`
}

func (*forgetCommand) Help() string {
	return "It erases the indexer's row, receipts, runs and usage, which can't be undone. Nothing in the search service changes. Cancel any waiting requests first." + needsControlKey
}

func (c *forgetCommand) Run(ctx context.Context, con *console) error {
	if !c.Yes && !isTerminal(con.stdin) {
		return usageError{errors.New("forget can't be undone, and there is no terminal to ask on: add --yes")}
	}
	app, err := c.connect(ctx, con)
	if err != nil {
		return err
	}
	fmt.Fprint(con.stderr, unrecordedName(ctx, app, string(c.Indexer)))
	if !c.Yes {
		if err := con.confirm(ctx, "Erase the receipts, runs and usage of "+string(c.Indexer)+" for good?"); err != nil {
			return err
		}
	}
	return show(ctx, con, c.JSON, app.Act("forget", string(c.Indexer)), view.Done)
}

// unrecordedName says so if the app has no row for the name. A mistyped name
// would otherwise read as a tenant that has been erased.
func unrecordedName(ctx context.Context, app client.App, name string) string {
	list, err := app.Indexers().Do(ctx)
	kept := make([]string, len(list.Indexers))
	for i, line := range list.Indexers {
		kept[i] = line.Indexer
	}
	if err != nil || slices.Contains(kept, name) {
		return ""
	}
	return view.NotOnRecord(name, kept)
}

type retryCommand struct {
	Indexers []indexerName `arg:"" optional:"" name:"indexer" help:"Retry only these. Default: all."`
	reportFlags
}

func (*retryCommand) Help() string {
	return "It also ends an indexer's back-off. Cancelled requests come back only by name." + needsControlKey
}

func (c *retryCommand) Run(ctx context.Context, con *console) error {
	app, err := c.connect(ctx, con)
	if err != nil {
		return err
	}
	var names []string
	for _, name := range c.Indexers {
		names = append(names, string(name))
	}
	return show(ctx, con, c.JSON, app.Retry(names), func(retried pacer.Retried) string {
		if len(retried.Indexers) == 0 && len(names) > 0 {
			return "There was nothing to retry.\n"
		}
		return view.Retried(retried)
	})
}
