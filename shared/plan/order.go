package plan

import (
	"cmp"
	"container/heap"
	"math"
)

// standing is a claim's place in the order of precedence. It is flat, because
// reading the indexers would be most of what it costs to order thousands.
type standing struct {
	// tier is expedited, overdue, or else the priority. In the first two, since
	// is when it got there.
	tier  int
	since int64
	merit float64
	// oldest is the date of its oldest request, and place is in name order.
	oldest int64
	place  int
}

// The tiers above the priorities, whose tier is their rank.
const overdueTier, expeditedTier = 2, 3

func (c *claim) standingAs(overdue bool, merit float64) standing {
	s := standing{tier: c.rank, merit: merit, oldest: c.Demand[0].First.UnixNano(), place: c.place}
	switch {
	case c.expedited:
		s.tier, s.since = expeditedTier, c.Expedite.UnixNano()
	case overdue:
		s.tier, s.since = overdueTier, c.deadline.UnixNano()
	}
	return s
}

// compare is negative if s goes first.
func (s standing) compare(other standing) int {
	switch {
	case s.tier != other.tier:
		return other.tier - s.tier
	case s.since != other.since:
		return cmp.Compare(s.since, other.since)
	case s.merit != other.merit:
		return cmp.Compare(other.merit, s.merit)
	case s.oldest != other.oldest:
		return cmp.Compare(s.oldest, other.oldest)
	default:
		return s.place - other.place
	}
}

// urgent reports whether it goes ahead of every priority.
func (s standing) urgent() bool { return s.tier >= overdueTier }

// contenders is a heap by standing, since only the first few need to be in order.
type contenders []*claim

func (h contenders) Len() int           { return len(h) }
func (h contenders) Less(i, j int) bool { return h[i].standing.compare(h[j].standing) < 0 }
func (h contenders) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *contenders) Push(c any)        { *h = append(*h, c.(*claim)) } //nolint:errcheck // it holds nothing else

func (h *contenders) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// order puts the contenders in a heap. Within a tier, backfills keep to their
// own line, behind the rest.
func (r *round) order(ready contenders) {
	if line := r.lineUp(ready); len(line) > 0 {
		for place, c := range line {
			c.standing.merit = -float64(place)
		}
		_, toGo := r.backfilling(r.now)
		r.turn, r.credit = line[0], float64(r.Memory.Backfills.Credit)-toGo
		if r.Memory.Backfills.turnIn(r.turn, -r.credit, r.left) == 0 {
			r.credit = max(0, r.credit)
		}
		if r.credit >= 0 && r.Memory.Market.Price > 0 {
			// The price was set with its turn paid for.
			r.turn.standing.merit = math.Inf(1)
		}
	}
	heap.Init(&ready)
}
