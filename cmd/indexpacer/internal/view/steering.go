package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/words"
)

// Failures lists failed requests, and then rejected messages.
func (s Screen) Failures(failures report.Failures) string {
	var p page
	if len(failures.Failed)+len(failures.Rejected) == 0 {
		p.row("No request has failed, and no message was rejected.")
	}
	if len(failures.Failed) > 0 {
		p.section(`Failed requests, which "indexpacer retry" puts back in line (cancelled ones only by name):`)
		p.row("", "INDEXER", "REQUESTS", "FAILED (UTC)", "CAUSE")
		firstRows(s, &p, failures.Failed, func(failed report.FailedRequests) {
			p.row("", failed.Indexer, failed.Requests, utcTime(failed.FailedAt), failed.Cause+": "+failed.Detail)
		})
	}
	if len(failures.Rejected) > 0 {
		p.section("Rejected messages, newest first, which \"indexpacer retry\" can't mend:")
		p.row("", "MESSAGE", "SENT (UTC)", "CAUSE")
		firstRows(s, &p, failures.Rejected, func(rejected ledger.Rejected) {
			p.row("", rejected.MessageID, utcTime(rejected.Enqueued), rejected.Detail)
		})
	}
	return p.String()
}

// Retried says what went back in line.
func Retried(retried pacer.Retried) string {
	if len(retried.Indexers) == 0 {
		return "There was nothing to retry. Cancelled requests come back only by their indexer's name.\n"
	}
	return fmt.Sprintf("Retrying %s, with %s back in line.\n", words.Plural(len(retried.Indexers), "indexer"), words.Plural(retried.Requests, "failed request"))
}

// Done says what came of an action.
func Done(action ledger.Action) string { return "Done: " + words.Printable(action.Result) + ".\n" }

// Actions lists who did what.
func (s Screen) Actions(list api.ActionList) string {
	if len(list.Actions) == 0 {
		return "No action is on record.\n"
	}
	var p page
	p.row("AT (UTC)", "BY", "ACTION", "TARGET", "RESULT")
	firstRows(s, &p, list.Actions, func(action ledger.Action) {
		p.row(utcTime(action.At), cmp.Or(action.By, "-"), action.Action, cmp.Or(words.FirstFew(strings.Fields(action.Target)), "-"), action.Result)
	})
	return p.String()
}
