package view

import (
	"fmt"

	"github.com/indexpacer/indexpacer/shared/adopt"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/words"
)

var ruleChanges = map[adopt.RuleChange]string{
	adopt.Added:   "a new rule, with its present terms",
	adopt.Amended: "its own rule",
	adopt.Kept:    "a rule that has a refresh already",
}

// Proposal shows what an adoption would do.
func Proposal(proposal adopt.Proposal) string {
	var p page
	if len(proposal.Moves) > 0 {
		p.row("INDEXER", "SCHEDULE", "REFRESH", "BY")
	}
	for _, move := range proposal.Moves {
		p.row(move.Indexer, move.Schedule.Interval, config.FormatDuration(move.Refresh()), ruleChanges[move.Rule])
	}
	listSkipped(&p, proposal.Skipped)
	unscheduled := proposal.Matched - len(proposal.Moves) - len(proposal.Skipped)
	p.section(fmt.Sprintf("%s matched: %d to adopt, %d left alone, %d with no schedule.", words.Plural(proposal.Matched, "indexer"), len(proposal.Moves), len(proposal.Skipped), unscheduled))
	if len(proposal.Moves) > 0 {
		p.row("Nothing was changed. To go ahead, add --apply.")
	}
	return p.String()
}

// Adopted says what an adoption did.
func Adopted(result adopt.Result) string {
	return moved(result, `Adopted %s. If you keep the policy in a file, replace it with what "indexpacer policy show" prints.`)
}

// Restored says what an undo did.
func Restored(result adopt.Result) string { return moved(result, "Restored the schedule of %s.") }

func moved(result adopt.Result, summary string) string {
	var p page
	listSkipped(&p, result.Skipped)
	p.section(fmt.Sprintf(summary, words.Plural(len(result.Moves), "indexer")))
	return p.String()
}

func listSkipped(p *page, skipped []adopt.Skip) {
	if len(skipped) > 0 {
		p.section("Left alone")
	}
	for _, skip := range skipped {
		p.row("  "+skip.Indexer, skip.Reason)
	}
}
