package main

import (
	"context"
	"fmt"
	"net/http"

	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/shared/words"
)

type historyCommand struct {
	Indexer string `arg:"" help:"The indexer whose runs to list."`
	Limit   int    `short:"n" default:"20" help:"How many runs, up to 1000."`
	reportFlags
}

func (c *historyCommand) Run(ctx context.Context, con *console) error {
	path, err := indexerPath(c.Indexer)
	if err != nil {
		return err
	}
	if err := checkCount("--limit", c.Limit, api.MaxRuns); err != nil {
		return err
	}
	return printAnswer(ctx, con, c.reportFlags, http.MethodGet, fmt.Sprintf("%s/runs?limit=%d", path, c.Limit), nil, func(p *page, list api.RunList) {
		if len(list.Runs) == 0 {
			p.row("No finished run of it is on record.")
			return
		}
		p.row("START (UTC)", "TOOK", "ITEMS", "FAILED", "STARTED BY", "OUTCOME")
		for _, run := range list.Runs {
			by, outcome := "indexpacer", string(run.Outcome)
			if run.Outside {
				by = "others"
			}
			if run.Message != "" {
				outcome += ": " + run.Message
			}
			p.row(utcTime(run.Start), words.Roughly(run.End.Sub(run.Start)), run.Items, run.FailedItems, by, outcome)
		}
	})
}

func checkCount(flag string, count, most int) error {
	if count < 1 || count > most {
		return usageError{fmt.Errorf("%s must be from 1 to %d", flag, most)}
	}
	return nil
}
