package pacer

import (
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/search"
)

const (
	// maxFailures runs in a row fail the requests, and so do maxStalls.
	maxFailures = 5
	maxStalls   = 2
	// maxPartials runs in a row may be for reset documents before they count as failures.
	maxPartials = 2
	// unknownGrace is how long a request waits for its indexer to be created.
	unknownGrace = time.Hour

	firstBackOff, longestBackOff = time.Minute, time.Hour
	// longestRest bounds the pause that a long failed run earns.
	longestRest = 24 * time.Hour

	firstRecheck, longestRecheck = 5 * time.Second, 10 * time.Minute
)

// The causes of failed requests. They are public names.
const (
	causeRunFailed = "run_failed"
	causeStalled   = "never_advances"
	causeUnknown   = string(plan.UnknownIndexer)
)

// hold sets an indexer aside for longer the longer its reason has lasted.
func (c *change) hold(ix *ledger.Indexer, reason plan.Reason, detail string, atLeast time.Duration) {
	since := c.now
	if ix.Hold.Reason == reason {
		since = ix.Hold.Since
	} else {
		c.notifyDeferred(zerolog.WarnLevel, ix.Name, reason, plan.Hold{Reason: reason, Detail: detail}.Sentence())
	}
	pause := min(max(c.now.Sub(since)/2, firstRecheck, atLeast), longestRecheck)
	ix.Hold = plan.Hold{Reason: reason, Detail: detail, Since: since, Until: c.now.Add(pause)}
}

// notFound lets requests wait for a while, since the indexer may be about to be created.
func (c *change) notFound(ix *ledger.Indexer) {
	ix.Known = false
	c.hold(ix, plan.UnknownIndexer, "", 0)
	c.fail(ix, c.now.Add(-unknownGrace), causeUnknown, "the service has had no indexer of this name for an hour")
	if len(ix.Demand) == 0 {
		ix.Hold = plan.Hold{}
	}
}

// stall counts a capped run that got no further. The first may be one slow
// document, so it earns no long rest.
func (c *change) stall(ix *ledger.Indexer, through time.Time) {
	var cost time.Duration
	if ix.Streak.Stalls++; ix.Streak.Stalls > 1 {
		cost = search.RunCap
	}
	c.fault(ix, through, cost, "its runs reach the two-hour cap and start over; give the data source change detection, or split it")
}

// skip counts a run of ours that passed over ordinary changes.
func (c *change) skip(ix *ledger.Indexer, through time.Time, cost time.Duration) {
	if ix.Streak.Partials++; ix.Streak.Partials > maxPartials {
		c.fault(ix, through, cost, "its runs keep reporting a mode that skips ordinary changes")
	}
}

// fault counts a failure of the indexer's own, which cost the given runtime.
// The pause grows with that cost, so that a broken indexer can't burn the
// budget however many requests come for it.
func (c *change) fault(ix *ledger.Indexer, through time.Time, cost time.Duration, detail string) {
	ix.Streak.Failures++
	doublings := min(ix.Streak.Failures-1, 16)
	pause := max(min(firstBackOff<<doublings, longestBackOff), min(min(cost, longestRest)<<doublings, longestRest))
	ix.Hold = plan.Hold{Reason: plan.BackingOff, Detail: detail, Since: c.now, Until: c.now.Add(pause)}
	switch {
	case ix.Streak.Stalls >= maxStalls:
		c.fail(ix, through, causeStalled, detail)
	case ix.Streak.Failures >= maxFailures:
		c.fail(ix, through, causeRunFailed, fmt.Sprintf("%d runs in a row failed: %s", ix.Streak.Failures, detail))
	}
}

// fail gives up the requests dated up to through. Their summary stays for a retry.
func (c *change) fail(ix *ledger.Indexer, through time.Time, cause, detail string) {
	failed, rest := ix.Demand.Split(through)
	if failed.Requests == 0 {
		return
	}
	ix.Demand = rest
	ix.Failed = ledger.Failure{Requests: ix.Failed.Requests.Merge(failed), At: c.now, Cause: cause, Detail: detail}
	c.emitSettlement(EventFailed, Settlement{Indexer: ix.Name, State: report.Failed, Through: failed.Last, Requests: failed.Requests, Reason: cause, Detail: detail})
	name := ix.Name
	c.notify(zerolog.ErrorLevel, "requests_failed", "gave up requests", func(e *zerolog.Event) {
		e.Str("indexer", name).Int("requests", failed.Requests).Str("cause", cause).Str("detail", detail)
	})
}
