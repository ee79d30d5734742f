package plan

import (
	"slices"
	"time"

	"github.com/indexpacer/indexpacer/shared/request"
)

// maxBatches bounds an indexer's row however many requests wait.
const maxBatches = 8

// Batch sums up the requests dated from First to Last.
type Batch struct {
	First    time.Time `json:"first"`
	Last     time.Time `json:"last"`
	Requests int       `json:"requests"`
	// Documents adds up the hints, and Unhinted counts requests without one.
	Documents int `json:"documents,omitempty"`
	Unhinted  int `json:"unhinted,omitempty"`
	// Refreshes counts the requests that a rule's refresh interval made.
	Refreshes int `json:"refreshes,omitempty"`
	// Priority is the highest that a sender claimed. Unclaimed says that other
	// requests claimed none, and so have their rule's, which may be higher.
	Priority  request.Priority `json:"priority,omitempty"`
	Unclaimed bool             `json:"unclaimed,omitempty"`
}

// BatchOf is the batch of one request.
func BatchOf(r request.Request, date time.Time) Batch {
	batch := Batch{First: date, Last: date, Requests: 1, Documents: r.Documents, Priority: r.Priority}
	if r.Documents == 0 {
		batch.Unhinted = 1
	}
	return batch
}

// Merge sums two batches, either of which may be empty.
func (b Batch) Merge(other Batch) Batch {
	if b.Requests == 0 {
		return other
	}
	if other.Requests == 0 {
		return b
	}
	b.First, b.Last = Earliest(b.First, other.First), Latest(b.Last, other.Last)
	b.Requests += other.Requests
	b.Documents += other.Documents
	b.Unhinted += other.Unhinted
	b.Refreshes += other.Refreshes
	unclaimed := b.anyUnclaimed() || other.anyUnclaimed()
	if other.Priority != "" && (b.Priority == "" || rank(other.Priority) > rank(b.Priority)) {
		b.Priority = other.Priority
	}
	b.Unclaimed = unclaimed && b.Priority != ""
	return b
}

func (b *Batch) anyUnclaimed() bool { return b.Priority == "" || b.Unclaimed }

// rankUnder is the highest priority that the policy gives any of its requests.
func (b *Batch) rankUnder(terms *Terms) int {
	ruled := rank(terms.Priority)
	if b.Priority == "" {
		return ruled
	}
	claimed := min(rank(b.Priority), max(rank(terms.MaxPriority), ruled))
	if b.Unclaimed {
		return max(claimed, ruled)
	}
	return claimed
}

// rank orders priorities from low (-1) to high (1).
func rank(p request.Priority) int {
	switch p {
	case request.Low:
		return -1
	case request.High:
		return 1
	default:
		return 0
	}
}

// Demand is an indexer's unserved requests, oldest first.
type Demand []Batch

// Total is the whole demand as one batch.
func (d Demand) Total() Batch {
	var total Batch
	for _, batch := range d {
		total = total.Merge(batch)
	}
	return total
}

// counts is a batch without its dates, which take most of the time to add up.
type counts struct{ requests, documents, unhinted int }

func (b *Batch) counts() counts { return counts{b.Requests, b.Documents, b.Unhinted} }

func (d Demand) counts() counts {
	var total counts
	for i := range d {
		batch := &d[i]
		total.requests += batch.Requests
		total.documents += batch.Documents
		total.unhinted += batch.Unhinted
	}
	return total
}

func (d Demand) rankUnder(terms *Terms) int {
	highest := rank(request.Low)
	for i := range d {
		highest = max(highest, d[i].rankUnder(terms))
	}
	return highest
}

// last is the date of the newest request.
func (d Demand) last() time.Time {
	var last time.Time
	for i := range d {
		last = Latest(last, d[i].Last)
	}
	return last
}

// With adds a batch. When there are too many it joins the two closest in
// time, though not across seam, where a run in flight will split the demand.
func (d Demand) With(batch Batch, seam time.Time) Demand {
	at, _ := slices.BinarySearchFunc(d, batch.First, func(b Batch, t time.Time) int { return b.First.Compare(t) })
	d = slices.Concat(d[:at], Demand{batch}, d[at:])
	if len(d) <= maxBatches {
		return d
	}
	closest, least := 0, time.Duration(1<<63-1)
	for i := range len(d) - 1 {
		crosses := !d[i].First.After(seam) && d[i+1].First.After(seam)
		if span := Latest(d[i].Last, d[i+1].Last).Sub(d[i].First); span < least && !crosses {
			closest, least = i, span
		}
	}
	d[closest] = d[closest].Merge(d[closest+1])
	return slices.Delete(d, closest+1, closest+2)
}

// Split takes out the requests dated up to through. The dates are exact; the
// counts of a batch that lies on both sides are shared out by time.
func (d Demand) Split(through time.Time) (taken Batch, rest Demand) {
	for _, batch := range d {
		switch {
		case batch.First.After(through):
			rest = append(rest, batch)
		case !batch.Last.After(through):
			taken = taken.Merge(batch)
		default:
			before, after := batch.cut(through)
			taken, rest = taken.Merge(before), append(rest, after)
		}
	}
	slices.SortStableFunc(rest, func(a, b Batch) int { return a.First.Compare(b.First) })
	return taken, rest
}

func (b Batch) cut(at time.Time) (before, after Batch) {
	share := float64(at.Sub(b.First)) / float64(b.Last.Sub(b.First))
	before, after = b, b
	before.Last, after.First = at, at.Add(time.Nanosecond)
	before.Requests = 1 + int(share*float64(max(0, b.Requests-2)))
	before.Documents = b.Documents * before.Requests / b.Requests
	before.Unhinted = b.Unhinted * before.Requests / b.Requests
	after.Requests = max(1, b.Requests-before.Requests)
	after.Documents -= before.Documents
	after.Unhinted -= before.Unhinted
	after.Refreshes = 0 // A refresh is made only when nothing waits, so it is the oldest.
	return before, after
}
