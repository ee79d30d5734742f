package view

import (
	"cmp"
	"fmt"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/sender"
	"github.com/indexpacer/indexpacer/shared/words"
)

// Receipts has a URL on each line.
func Receipts(sent []sender.Sent) string {
	var p page
	for _, one := range sent {
		p.row(one.URL)
	}
	return p.String()
}

// Outcomes says how each request ended, or where it stands.
func Outcomes(sent []sender.Sent) string {
	var p page
	for _, one := range sent {
		detail := cmp.Or(one.Detail, one.Reason)
		if run := one.Run; run != nil {
			detail = words.Plural(run.Items, "item")
			if len(run.Errors) > 0 {
				detail += fmt.Sprintf(", %d failed, such as %s: %s", max(run.FailedItems, len(run.Errors)), run.Errors[0].Key, run.Errors[0].Message)
			} else if run.FailedItems > 0 {
				detail += fmt.Sprintf(", %d failed", run.FailedItems)
			}
		}
		p.row(one.Indexer, one.State, detail)
	}
	return p.String()
}
