package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/words"
)

// Explanation tells an indexer's story, and then its figures.
func (s Screen) Explanation(e report.Explanation) string {
	var p page
	p.lines(e.Story)
	p.row()
	p.row("Indexer", e.Indexer)
	if e.Tenant != e.Indexer {
		p.row("Tenant", e.Tenant)
	}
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
		firstRows(s, &p, run.Errors, func(item search.ItemError) { p.row("", cmp.Or(item.Key, "(no key)"), item.Message) })
	}
	return p.String()
}

// NoSuchIndexer answers for a name that is not among those that exist, with the
// nearest that are.
func NoSuchIndexer(name string, existing []string) string {
	return withNearNames("The search service has no indexer named "+name+".", name, existing)
}

// NotOnRecord is NoSuchIndexer for a name that is not among those that the app keeps.
func NotOnRecord(name string, kept []string) string {
	return withNearNames("No indexer named "+name+" is on record.", name, kept)
}

func withNearNames(text, name string, existing []string) string {
	// A few slips of the hand, or a part of a name, such as its tenant.
	least, near := min(max(len(name)/3, 1), 3), []string(nil)
	for _, other := range existing {
		distance := levenshtein.ComputeDistance(name, other)
		if strings.Contains(other, name) {
			distance = min(distance, 1)
		}
		if distance < least {
			least, near = distance, nil
		}
		if distance == least {
			near = append(near, other)
		}
	}
	if len(near) > 0 {
		text += " Close to it: " + words.FirstFew(near) + "."
	}
	return words.Printable(text) + "\n"
}

// Blob tells a file's story.
func Blob(e report.BlobExplanation) string {
	var p page
	p.row(e.URL)
	p.row()
	p.lines(e.Story)
	return p.String()
}

// Runs lists an indexer's history.
func Runs(list api.RunList) string {
	if len(list.Runs) == 0 {
		return "No finished run of it is on record.\n"
	}
	var p page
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
	return p.String()
}
