package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/words"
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

func (c *explainCommand) Run(ctx context.Context, con *console) error {
	blob := c.Blob
	switch {
	case (c.Indexer == "") == (blob == ""):
		return usageError{errors.New("give an indexer's name, or --blob and a file's URL")}
	case strings.Contains(c.Indexer, "://"):
		blob = c.Indexer
	case blob == "":
		path, err := indexerPath(c.Indexer)
		if err != nil {
			return err
		}
		return printAnswer(ctx, con, c.reportFlags, http.MethodGet, path, nil, c.indexer)
	}
	event, err := request.ParseBlobURL(blob)
	if err != nil {
		return usageError{err}
	}
	// Built again from its parts, so that a signature stays on this machine.
	host, _, _ := strings.Cut(strings.TrimPrefix(event.ID, "https://"), "/")
	bare := url.URL{Scheme: "https", Host: host, Path: event.Blob.Path}
	return printAnswer(ctx, con, c.reportFlags, http.MethodGet, "/api/blobs?url="+url.QueryEscape(bare.String()), nil, blobStory)
}

func indexerPath(typed string) (string, error) {
	name, err := request.IndexerName(typed)
	if err != nil {
		return "", usageError{err}
	}
	return "/api/indexers/" + name, nil
}

func (c *explainCommand) indexer(p *page, e report.Explanation) {
	for _, sentence := range e.Story {
		p.row(sentence)
	}
	p.row()
	p.row("Indexer", fmt.Sprintf("%s, of tenant %s", e.Indexer, e.Tenant))
	state := string(e.State)
	if e.Reason != "" {
		state += " (" + string(e.Reason) + ")"
	}
	p.row("State", state)
	if e.Rule != nil {
		p.row("Rule", e.Rule.Match)
	}
	p.row("Today", fmt.Sprintf("%s in %s", words.RoughSeconds(e.Seconds), words.Plural(e.Runs, "finished run")))
	if !e.ServedThrough.IsZero() {
		p.row("Served", "requests up to "+utcTime(e.ServedThrough)+" UTC")
	}
	if run := e.LastRun; run != nil && len(run.Errors) > 0 {
		p.section("Items that failed in its last run:")
		firstRows(p, c.listFlags, run.Errors, func(item search.ItemError) { p.row("", cmp.Or(item.Key, "(no key)"), item.Message) })
	}
}

func blobStory(p *page, e report.BlobExplanation) {
	p.row(e.URL)
	p.row()
	for _, sentence := range e.Story {
		p.row(sentence)
	}
}
