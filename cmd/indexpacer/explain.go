package main

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/client"
	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
)

type explainCommand struct {
	Indexer string `arg:"" optional:"" help:"The indexer to explain."`
	Blob    string `placeholder:"URL" help:"Start from a file in Blob Storage or ADLS instead."`
	listFlags
	reportFlags
}

func (*explainCommand) Help() string {
	return `It says why requests wait, what is ahead of them and when they should run, and how the last run ended. It changes nothing.

  indexpacer explain tenant-42
  indexpacer explain --blob https://contoso.blob.core.windows.net/uploads/42/report.pdf`
}

// Validate is called by kong. It leaves Blob set, or else Indexer.
func (c *explainCommand) Validate() (err error) {
	switch {
	case (c.Indexer == "") == (c.Blob == ""):
		err = errors.New("give an indexer's name, or --blob and a file's URL")
	case c.Blob != "" || strings.Contains(c.Indexer, "://"):
		c.Blob, err = withoutSignature(c.Blob + c.Indexer)
		c.Indexer = ""
	default:
		c.Indexer, err = request.IndexerName(c.Indexer)
	}
	return err
}

// withoutSignature builds a blob's URL again from its parts, so that a signature stays on this machine.
func withoutSignature(address string) (string, error) {
	event, err := request.ParseBlobURL(address)
	if err != nil {
		return "", err
	}
	host, _, _ := strings.Cut(strings.TrimPrefix(event.ID, "https://"), "/")
	return (&url.URL{Scheme: "https", Host: host, Path: event.Blob.Path}).String(), nil
}

func (c *explainCommand) Run(ctx context.Context, con *console) error {
	if c.Blob != "" {
		app, err := c.connectAll(con)
		if err != nil {
			return err
		}
		return show(ctx, con, c.JSON, app.ExplainBlob(c.Blob), view.Blob)
	}
	app, err := c.connect(ctx, con)
	if err != nil {
		return err
	}
	return show(ctx, con, c.JSON, app.Explain(c.Indexer), func(e report.Explanation) string {
		story := c.screen().Explanation(e)
		switch {
		case e.Unknown:
			return cmp.Or(unlistedName(ctx, app, c.Indexer), story)
		case e.Reason == plan.UnknownIndexer:
			return unlistedName(ctx, app, c.Indexer) + story
		}
		return story
	})
}

type historyCommand struct {
	Indexer indexerName `arg:"" help:"The indexer whose runs to list."`
	Limit   int         `short:"n" default:"20" help:"How many runs, up to 1000."`
	reportFlags
}

// Validate is called by kong.
func (c *historyCommand) Validate() error { return checkCount("--limit", c.Limit, api.MaxRuns) }

func (c *historyCommand) Run(ctx context.Context, con *console) error {
	app, err := c.connect(ctx, con)
	if err != nil {
		return err
	}
	return show(ctx, con, c.JSON, app.Runs(string(c.Indexer), c.Limit), func(list api.RunList) string {
		if len(list.Runs) == 0 {
			return cmp.Or(unknownName(ctx, app, string(c.Indexer)), view.Runs(list))
		}
		return view.Runs(list)
	})
}

// unknownName says so if the search service is known to have no such indexer. A
// mistyped name would otherwise read as an indexer with nothing to show.
func unknownName(ctx context.Context, app client.App, name string) string {
	// Listing a large service takes seconds, and most names are right.
	if e, err := app.Explain(name).Do(ctx); err == nil && (e.LastRun != nil || (e.State == report.Idle && !e.Unknown)) {
		return ""
	}
	return unlistedName(ctx, app, name)
}

// unlistedName is unknownName for a name that is in doubt already.
func unlistedName(ctx context.Context, app client.App, name string) string {
	existing, err := app.Names().Do(ctx)
	if err != nil || slices.Contains(existing.Indexers, name) {
		return ""
	}
	return view.NoSuchIndexer(name, existing.Indexers)
}
