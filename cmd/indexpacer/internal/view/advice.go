package view

import (
	"fmt"

	"github.com/indexpacer/indexpacer/shared/advise"
)

// shownSubjects of each finding keep advice to a few screens.
const shownSubjects = 5

func (s Screen) shortened(r advise.Report) advise.Report {
	if s.All {
		return r
	}
	return r.Shortened(shownSubjects)
}

// Advice sets the findings in numbered paragraphs.
func (s Screen) Advice(r advise.Report) string {
	var p page
	p.paragraph(0, r.Service+": "+r.Summary())
	for i, finding := range s.shortened(r).Findings {
		p.row()
		p.paragraph(0, fmt.Sprintf("%d. %s: %s", i+1, finding.Title, finding.Describe()))
		p.paragraph(3, finding.Change)
		p.paragraph(3, finding.Reference)
		for _, subject := range finding.Subjects {
			p.paragraph(3, "- "+subject.Name+": "+subject.Describe())
			p.paragraph(5, subject.Evidence+" "+subject.Change)
		}
		if more := finding.Count - len(finding.Subjects); more > 0 && s.All {
			p.paragraph(3, fmt.Sprintf("and %d more, which --search-endpoint reads", more))
		} else if more > 0 {
			p.paragraph(3, fmt.Sprintf("and %d more, which --all shows", more))
		}
	}
	for _, note := range r.Notes {
		p.row()
		p.paragraph(0, "Note: "+note)
	}
	return p.String()
}

// AdviceMarkdown is for an issue or a wiki.
func (s Screen) AdviceMarkdown(r advise.Report) string { return s.shortened(r).Markdown() }
