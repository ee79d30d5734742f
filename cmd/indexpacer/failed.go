package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/words"
)

type failedCommand struct {
	listFlags
	reportFlags
}

func (c *failedCommand) Run(ctx context.Context, con *console) error {
	return printAnswer(ctx, con, c.reportFlags, http.MethodGet, "/api/failures", nil, func(p *page, failures report.Failures) {
		if len(failures.Failed)+len(failures.Rejected) == 0 {
			p.row("No request has failed, and no message was rejected.")
		}
		if len(failures.Failed) > 0 {
			p.section(`Failed requests, which "indexpacer retry" puts back in line (cancelled ones only by name):`)
			p.row("", "INDEXER", "REQUESTS", "FAILED (UTC)", "CAUSE")
			firstRows(p, c.listFlags, failures.Failed, func(failed report.FailedRequests) {
				p.row("", failed.Indexer, failed.Requests, utcTime(failed.FailedAt), failed.Cause+": "+failed.Detail)
			})
		}
		if len(failures.Rejected) > 0 {
			p.section("Rejected messages, newest first, which their senders must mend and send again:")
			p.row("", "MESSAGE", "SENT (UTC)", "CAUSE")
			firstRows(p, c.listFlags, failures.Rejected, func(rejected ledger.Rejected) {
				p.row("", rejected.MessageID, utcTime(rejected.Enqueued), rejected.Detail)
			})
		}
	})
}

type retryCommand struct {
	Indexers []string `arg:"" optional:"" name:"indexer" help:"Retry only these. Default: all."`
	reportFlags
}

func (*retryCommand) Help() string {
	return "It also ends an indexer's back-off. Cancelled requests come back only by name." + needsControlKey
}

func (c *retryCommand) Run(ctx context.Context, con *console) error {
	names, err := indexerNames(c.Indexers)
	if err != nil {
		return usageError{err}
	}
	var body []byte
	if len(names) > 0 {
		if body, err = json.Marshal(names); err != nil {
			return err
		}
	}
	return printAnswer(ctx, con, c.reportFlags, http.MethodPut, "/api/control/retry", body, func(p *page, retried pacer.Retried) {
		switch {
		case len(retried.Indexers) > 0:
			p.row(fmt.Sprintf("Retrying %s, with %s back in line.", words.Plural(len(retried.Indexers), "indexer"), words.Plural(retried.Requests, "failed request")))
		case len(names) > 0:
			p.row("There was nothing to retry.")
		default:
			p.row("There was nothing to retry. Cancelled requests come back only by their indexer's name.")
		}
	})
}
