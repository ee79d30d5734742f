package capacity

import "time"

// Backfill is what becomes of a new tenant's first load.
type Backfill struct {
	Documents int `json:"documents"`
	// Days is 0 if it makes no headway beside the others.
	Days float64 `json:"days"`
	// Extrapolated means that it outlasts the week, and Days follows from its pace.
	Extrapolated bool `json:"extrapolated"`
	// Others are the other tenants' waits over the week that it comes in.
	Others Waits `json:"othersWaits"`
}

// longestBackfill keeps the work far from overflow.
const longestBackfill = 100 * 365 * day

func (q Question) backfillWork(a Answer) time.Duration {
	if a.Documents == nil {
		return 0
	}
	return time.Duration(min(float64(q.Backfill)*a.Documents.Cost, longestBackfill.Seconds()) * float64(time.Second))
}

func newBackfill(documents int, without, with trial) *Backfill {
	b := &Backfill{Documents: documents, Others: with.waits, Days: with.took.Hours() / 24}
	// After the week no requests come, which would flatter it.
	if b.Extrapolated = with.took > with.left; b.Extrapolated {
		b.Days = 0
		if gained := with.done - without.done; gained > 0 {
			b.Days = with.left.Hours() / 24 * max(1, float64(with.backfill)/float64(gained))
		}
	}
	b.Days = hundredths(b.Days)
	return b
}
