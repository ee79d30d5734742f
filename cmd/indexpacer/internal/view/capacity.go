package view

import (
	"fmt"

	"github.com/indexpacer/indexpacer/shared/capacity"
	"github.com/indexpacer/indexpacer/shared/words"
)

const serverlessIndexers = 30

const illustration = "This is an illustration, not a forecast. It rests on one test of Microsoft's, in which an S3 HD service split and embedded about 22,000 documents in 24 hours of runtime. " +
	"Measure representative input of your own, and give its runtime per document as --document-cost."

// Capacity has an Answer, or with no workload only Shares.
type Capacity struct {
	// Basis says where the figures come from.
	Basis string `json:"basis"`
	// Illustration marks figures that rest on Microsoft's cost of a document.
	Illustration bool `json:"illustration"`
	*capacity.Answer
	Shares *capacity.Shares `json:"evenShares,omitempty"`
}

// Text lays out the answer to q.
func (r Capacity) Text(q capacity.Question) string {
	var p page
	var notes []string
	if r.Illustration {
		notes = append(notes, illustration)
	}
	if r.Answer == nil {
		layOutShares(&p, *r.Shares, q)
		notes = append(notes, "Start-ups and waits are left out. Give --indexers and --documents, or --trace, to simulate them.")
	} else {
		layOutAnswer(&p, r, q)
		notes = append(notes, r.Notes...)
		if r.Indexers <= serverlessIndexers && r.MostTenants > serverlessIndexers {
			notes = append(notes, "Serverless holds only 30 indexers. If that is your tier, give --max-indexers 30.")
		}
	}
	for _, note := range notes {
		p.row()
		p.paragraph(0, note)
	}
	return p.String()
}

func layOutShares(p *page, shares capacity.Shares, q capacity.Question) {
	p.section(fmt.Sprintf("A quota of %s holds about %d documents a day. Shared evenly:", words.Roughly(q.Setup.Quota), shares.Documents))
	p.row("", "INDEXERS", "DOCUMENTS A DAY, EACH")
	for _, share := range shares.Shares {
		p.row("", share.Indexers, figure(share.Documents))
	}
	if q.Backfill > 0 {
		p.section(fmt.Sprintf("A backfill of %d documents takes %s with the whole quota to itself.", q.Backfill, inDays(shares.BackfillDays)))
	}
}

func layOutAnswer(p *page, r Capacity, q capacity.Question) {
	verdict := "It fits"
	if !r.Fits {
		verdict = "It does not fit"
	}
	p.section(fmt.Sprintf("%s: %s on a quota of %s, going by %s.", verdict, words.Plural(r.Indexers, "indexer"), words.RoughSeconds(r.Quota), r.Basis))
	p.row()
	if d := r.Documents; d != nil {
		p.row("Documents", fmt.Sprintf("%s a day per indexer, at %.3gs each; the quota has room for %s", figure(d.Each), d.Cost, figure(d.MostEach)))
	}
	p.row("Runtime", fmt.Sprintf("%s of work a day, and at least %s of start-ups at %s each", words.RoughSeconds(r.Work), words.RoughSeconds(r.StartUps), q.Setup.Overhead))
	if r.Other > 0 {
		p.row("", words.RoughSeconds(r.Other)+" more goes to runs that serve no request")
	}
	p.row("Headroom", fmt.Sprintf("%s on the average day, %s on the busiest", headroom(r.Headroom), headroom(r.BusiestHeadroom)))
	if r.Waits == nil {
		p.row("Waits", "grow without end, since more comes in a day than the quota can do")
	} else {
		p.row("Waits", fmt.Sprintf("%s on average, 95%% within %s (simulated)", r.Waits.Mean, r.Waits.P95))
	}
	limit := map[capacity.Limit]string{
		capacity.ByQuota:    "the quota is full",
		capacity.ByWait:     "over 5% of changes wait more than " + words.Roughly(q.Wait),
		capacity.ByIndexers: "it passes --max-indexers",
	}[r.LimitedBy]
	p.row("More tenants", fmt.Sprintf("%d: one service takes about %d like these before %s", r.MoreTenants, r.MostTenants, limit))
	if b := r.Backfill; b != nil {
		p.row("Backfill", describeBackfill(*b))
		p.row("", fmt.Sprintf("others' mean wait that week goes from %s to %s", r.Waits.Mean, b.Others.Mean))
	} else if r.Waits == nil && q.Backfill > 0 {
		p.row("Backfill", "there is no room for one")
	}
	if r.Services == 0 {
		p.row("Services", "no number is enough, since a single tenant does not fit")
	} else {
		p.row("Services", r.Services)
	}
}

func describeBackfill(b capacity.Backfill) string {
	switch {
	case b.Days == 0:
		return fmt.Sprintf("%d documents make no headway beside the other tenants", b.Documents)
	case b.Extrapolated:
		return fmt.Sprintf("%d documents take about %s, at the pace of the simulated week", b.Documents, inDays(b.Days))
	default:
		return fmt.Sprintf("%d documents take %s", b.Documents, inDays(b.Days))
	}
}

func headroom(seconds float64) string {
	if seconds < 0 {
		return words.RoughSeconds(-seconds) + " short"
	}
	return words.RoughSeconds(seconds) + " spare"
}

func inDays(days float64) string {
	if days <= 1 {
		return words.Plural(max(1, int(days*24+0.5)), "hour")
	}
	return fmt.Sprintf("%.1f days", days)
}
