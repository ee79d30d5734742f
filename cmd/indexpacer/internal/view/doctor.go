package view

import (
	"strings"

	"github.com/indexpacer/indexpacer/shared/doctor"
)

// Examination is one point of view on the set-up.
type Examination struct {
	From string `json:"from"`
	doctor.Report
}

// Examinations lists every check, and then the fixes.
func Examinations(all []Examination) string {
	var p page
	for _, e := range all {
		p.section("From " + e.From)
		for _, finding := range e.Findings {
			p.row("", finding.Verdict, finding.Check, strings.Join(strings.Fields(finding.Detail), " "))
		}
	}
	advised := map[doctor.Finding]bool{} // both sides may find the same
	for _, e := range all {
		for _, finding := range e.Findings {
			if finding.Fix != "" && !advised[finding] {
				advised[finding] = true
				p.section("To fix " + finding.Check + ", from " + e.From + ":")
				p.row("  " + finding.Fix)
			}
		}
	}
	return p.String()
}
