package view

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/client"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/words"
)

// Status shows the first service in full and, if there are others, a line for each.
func (s Screen) Status(all []client.ServiceStatus) string {
	var p page
	if first := all[0]; first.Err == nil {
		summarizeBudget(&p, first.Status)
		summarizeDay(&p, first.Status)
		s.running(&p, first.Status)
		s.waiting(&p, first.Status)
	}
	if len(all) > 1 {
		listServices(&p, all)
	}
	return p.String()
}

func summarizeBudget(p *page, status report.Status) {
	budget := status.Budget
	p.row("Service", fmt.Sprintf("%s, at %s UTC", status.Service, utcTime(status.Now)))
	p.row("Budget", budgetLine(status))
	if budget.Known && budget.Limited {
		p.row("", fmt.Sprintf("resets in %s; read %s ago", words.Roughly(budget.WindowEnd.Sub(status.Now)), words.Roughly(status.Now.Sub(budget.SampledAt))))
	}
	if budget.OwnBudget {
		p.row("", "this is your own dailyBudget from the policy, and not the service's quota")
	}
	if budget.UnattributedSeconds >= 1 {
		p.row("", words.RoughSeconds(budget.UnattributedSeconds)+" of it went to runs that are not yet identified")
	}
	if budget.Trouble != "" {
		p.row("Trouble", budget.Trouble)
	}
}

func budgetLine(status report.Status) string {
	switch budget := status.Budget; {
	case budget.SampledAt.IsZero():
		return "not read yet, so nothing starts"
	case !budget.Known:
		return fmt.Sprintf("out of date, so nothing starts: last read %s ago", words.Roughly(status.Now.Sub(budget.SampledAt)))
	case !budget.Limited:
		return fmt.Sprintf("no quota applies; %s used today", words.RoughSeconds(budget.UsedSeconds))
	default:
		return fmt.Sprintf("%s  %s of %s used, %s reserved, %s free", budgetBar(budget),
			words.RoughSeconds(budget.UsedSeconds), words.RoughSeconds(budget.QuotaSeconds), words.RoughSeconds(budget.ReservedSeconds), words.RoughSeconds(budget.FreeSeconds))
	}
}

func summarizeDay(p *page, status report.Status) {
	p.row("Today", words.Plural(status.Today.Requests, "request")+", "+words.Plural(status.Today.Runs, "finished run"))
	if status.FailedRequests > 0 {
		p.row("Failed", words.Plural(status.FailedRequests, "request")+`: see "indexpacer failed"`)
	}
	if status.Today.Unmatched > 0 {
		p.row("Unmatched", words.Plural(status.Today.Unmatched, "blob event")+` today fed no indexer: see "indexpacer explain --blob"`)
		for _, blob := range status.UnmatchedBlobs {
			p.row("", blob)
		}
	}
	var paused, resumed []string
	for _, entry := range status.Pauses {
		switch {
		case !entry.Paused:
			resumed = append(resumed, entry.Match)
		case entry.Match == "*":
			paused = append(paused, "all")
		default:
			paused = append(paused, entry.Match)
		}
	}
	if len(paused) > 0 {
		p.row("Paused", words.FirstFew(paused))
		if len(resumed) > 0 {
			p.row("Resumed", words.FirstFew(resumed))
		}
	}
}

// budgetBar draws what is used (#), reserved (+) and left (.).
func budgetBar(budget report.BudgetStatus) string {
	const width = 20
	cells := func(seconds float64) int {
		if seconds >= budget.QuotaSeconds {
			return width
		}
		return int(math.Round(max(0, seconds) / max(1, budget.QuotaSeconds) * width))
	}
	used := cells(budget.UsedSeconds)
	spoken := max(used, cells(budget.UsedSeconds+budget.ReservedSeconds))
	return "[" + strings.Repeat("#", used) + strings.Repeat("+", spoken-used) + strings.Repeat(".", width-spoken) + "]"
}

func (s Screen) running(p *page, status report.Status) {
	if len(status.Running) == 0 {
		p.section("Nothing is running.")
		return
	}
	p.section("Running: " + words.Plural(len(status.Running), "indexer"))
	p.row("", "INDEXER", "REQUESTS", "SO FAR", "ESTIMATE")
	firstRows(s, p, status.Running, func(run report.RunStatus) {
		estimate := words.RoughSeconds(run.EstimateSeconds)
		if run.Outside {
			estimate += " (started by others)"
		}
		p.row("", run.Indexer, run.Requests, words.Roughly(status.Now.Sub(run.Since)), estimate)
	})
}

func (s Screen) waiting(p *page, status report.Status) {
	if len(status.Waiting) == 0 {
		p.section("Nothing is waiting.")
		return
	}
	backlog, shown := status.Backlog, status.Waiting[:s.fitting(len(status.Waiting))]
	p.section(fmt.Sprintf("Waiting: %s for %s", words.Plural(backlog.Requests, "request"), words.Plural(backlog.Indexers, "indexer")))
	p.row("", "INDEXER", "REQUESTS", "WAITED", "STARTS", "REASON")
	for _, wait := range shown {
		why := string(wait.Reason)
		// What is common to a reason is said once, below.
		if wait.Detail != wait.Reason.Sentence() {
			why += ": " + strings.TrimLeft(strings.TrimPrefix(wait.Detail, wait.Reason.Sentence()), ":; ")
		}
		p.row("", wait.Indexer, wait.Requests, words.Roughly(status.Now.Sub(wait.Since)), startsIn(status.Now, wait.StartEstimate), why)
	}
	p.leftOut(backlog.Indexers - len(shown))

	p.section("Why:")
	commonestFirst := func(a, b plan.Reason) int { return cmp.Or(backlog.Reasons[b]-backlog.Reasons[a], cmp.Compare(a, b)) }
	for _, reason := range slices.SortedFunc(maps.Keys(backlog.Reasons), commonestFirst) {
		p.row("", words.Plural(backlog.Reasons[reason], "indexer"), reason, reason.Sentence())
	}
}

// startsIn gives the estimate, and its likely range where that says more.
func startsIn(now time.Time, start report.StartEstimate) string {
	in := func(at time.Time) string { return words.Roughly(at.Sub(now)) }
	switch {
	case start.EstimatedStart.IsZero():
		return "unknown"
	case start.EstimatedStart.Sub(now) < time.Second:
		return "now"
	case in(start.EarliestStart) == in(start.LatestStart):
		return "in " + in(start.EstimatedStart)
	default:
		return fmt.Sprintf("in %s (%s to %s)", in(start.EstimatedStart), in(start.EarliestStart), in(start.LatestStart))
	}
}
