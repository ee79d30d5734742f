package plan

import (
	"cmp"
	"math/bits"
	"slices"
)

// turnaround is the seconds from a run's end until its slot is used again.
const turnaround = 2

// unseenDrain is the seconds for which work that has not come yet may hold up a
// drain that shares its slots with backfills.
const unseenDrain = 15 * 60

// entry is a moment, and the place of a prospect in the order of precedence.
type entry struct {
	at    float64
	place int
}

// queue gives each slot, as it comes free, to the first in precedence of those
// that are ready by then. It returns their places in that order.
func (v *view) queue(future int, prospects []prospect) []int {
	f, all := &futures[future], slotQueue{size: v.Defaults.RunsAtOnce}
	// Rules count from 1. Those with no limit, like 0, have no queue.
	byRule := make([]*slotQueue, 1+len(v.Policy.Rules))
	for i := range v.Policy.Rules {
		if size := v.Policy.Rules[i].RunsAtOnce; size > 0 {
			byRule[1+i] = &slotQueue{size: size}
		}
	}
	for _, ix := range v.running {
		end := v.runEndsIn(f, ix) + turnaround
		all.take(end)
		byRule[ix.Terms.Rule].take(end)
	}
	coming := make([]entry, len(prospects))
	for place := range prospects {
		coming[place] = entry{prospects[place].starts[future], place}
	}
	slices.SortFunc(coming, func(a, b entry) int { return cmp.Compare(a.at, b.at) })
	at, ready, served := 0.0, newPlaces(len(prospects)), make([]int, len(prospects))
	for i := range served {
		if at = max(at, all.next()); ready.count == 0 {
			at = max(at, coming[0].at)
		}
		for ; len(coming) > 0 && coming[0].at <= at; coming = coming[1:] {
			ready.add(coming[0].place)
		}
		served[i] = ready.takeFirst()
		p := &prospects[served[i]]
		rule := byRule[p.rule]
		start, length := max(at, rule.next()), f.stretch*p.length.Seconds()
		var behind float64
		switch {
		case start < v.left || future == lucky:
			length *= f.crowd
		case future == crowded && v.squeeze > 1 && !p.backfill:
			// In so slow a drain, newcomers get ahead again.
			length, behind = length*f.crowd*v.squeeze, unseenDrain
		}
		if p.reason != Due {
			p.starts[future] = start + behind
		}
		// One that waits for its rule does not keep the others from a slot meanwhile.
		if rule.take(start + length + turnaround); start == at {
			all.take(start + length + turnaround)
		}
	}
	return served
}

// places is a set of places, with a bit for each.
type places struct {
	words []uint64
	// No word before first has a bit set.
	count, first int
}

func newPlaces(size int) places { return places{words: make([]uint64, size/64+1)} }

func (p *places) add(place int) {
	p.words[place/64] |= 1 << (place % 64)
	p.count, p.first = p.count+1, min(p.first, place/64)
}

func (p *places) takeFirst() int {
	for p.words[p.first] == 0 {
		p.first++
	}
	bit := bits.TrailingZeros64(p.words[p.first])
	p.words[p.first] &^= 1 << bit
	p.count--
	return p.first*64 + bit
}

// slotQueue holds, in order, the ends of the runs that are last to free some
// slots. A nil one has no limit.
type slotQueue struct {
	size int
	ends []float64
}

func (q *slotQueue) take(end float64) {
	if q == nil {
		return
	}
	at, _ := slices.BinarySearch(q.ends, end)
	if q.ends = slices.Insert(q.ends, at, end); len(q.ends) > q.size {
		q.ends = slices.Delete(q.ends, 0, 1)
	}
}

// next is when a slot is free.
func (q *slotQueue) next() float64 {
	if q == nil || len(q.ends) < max(1, q.size) {
		return 0
	}
	return q.ends[0]
}
