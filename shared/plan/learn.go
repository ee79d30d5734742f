package plan

import (
	"cmp"
	"math"
	"time"
)

// A run belies the service's fit if it is this many times shorter than foreseen,
// and the fit then keeps only a share of its weight.
const belied, beliedKeeps = 4, 0.7

// Finished is a run that succeeded, or was cut by the two-hour cap or the quota.
type Finished struct {
	Start, End time.Time
	Items      int
	// Demand is the requests that the run worked on. They are served unless Cut.
	Demand       Batch
	Cut, Outside bool
}

// Learn learns from a run, once the indexer's demand is settled.
func Learn(memory *Memory, ix *Indexer, run Finished) {
	habits, typical := &ix.Habits, memory.typical()
	length := max(0, run.End.Sub(run.Start))
	items, seconds := float64(max(0, run.Items)), length.Seconds()

	if demand := run.Demand.counts(); !run.Cut && demand.requests > 0 {
		learnDemand(memory, habits, demand, items, seconds)
	}
	if run.Cut {
		habits.Done, habits.CutAfter = habits.Done+max(0, run.Items), length
	} else {
		habits.Done, habits.CutAfter = 0, 0
	}
	if run.Cut && items == 0 {
		return // It says nothing of how the time splits.
	}
	// A run's noise is taken to grow with what is typical, so a belief that is too
	// high would discount all that corrects it. A run that belies it is weighed by
	// its own length instead, and fades it.
	foreseen := typical.startUp + typical.perDocument*items
	scale := min(1, belied*seconds/foreseen)
	if scale < 1 {
		memory.Costs.Line.fade(beliedKeeps)
	}
	steady, work := 1+square(scale*typical.startUp/10), scale*typical.perDocument*items
	// Documents vary by about 30% within an indexer, and by 60% among them.
	habits.Costs.learnLine(items, seconds, steady+square(0.3*work), 20)
	if run.Outside && run.Demand.Requests == 0 && seconds > belied*foreseen {
		return // Some schedule's slow indexer says little of those that get requests.
	}
	memory.Costs.learnLine(items, seconds, steady+square(0.6*work), 1000)
}

// learnDemand compares what some served requests took with what was foreseen.
func learnDemand(memory *Memory, habits *Habits, demand counts, items, seconds float64) {
	typical := memory.typical()
	own := typical.of(&habits.Costs)
	foreseen := own.cost(habits, demand)
	miss := min(2, math.Abs(seconds-foreseen.expected().Seconds())/foreseen.uncertain())
	habits.Miss = float32(max(0.1, 0.75*float64(cmp.Or(habits.Miss, firstMiss))+0.25*miss))

	indexed, gain := items+float64(habits.Done), max(0.2, 0.5/float64(1+habits.Costs.Runs))
	if demand.documents == 0 {
		// Requests vary far more in size than hints do in their error, so this is a plain mean.
		gain = 1 / float64(3+habits.Costs.Runs)
	}
	habits.Costs.learnCounts(own, demand, indexed, gain, 1e-9)
	// One sender's absurd hints must not change what is believed of the others'.
	memory.Costs.learnCounts(typical, demand, indexed, max(0.01, 0.5/float64(1+memory.Costs.Runs)), 0.25)
}

// learnLine adds a run to a fit that remembers about this many.
func (c *Costs) learnLine(items, seconds, variance float64, remembered int) {
	c.Line.fade(1 - 1/float32(remembered))
	c.Line.add(items, seconds, variance)
	c.Runs = min(c.Runs+1, remembered)
}

// learnCounts moves the documents expected of a request by gain towards those
// indexed. Hints can be off by orders of magnitude, so they move by ratio.
func (c *Costs) learnCounts(m model, demand counts, indexed, gain, leastRatio float64) {
	foreseen := m.documents(demand)
	if foreseen <= 0 {
		return
	}
	ratio := min(max(max(indexed, 0.5)/foreseen, leastRatio), 10)
	hinted := float64(demand.documents) * m.perHint / foreseen
	if demand.documents > 0 {
		c.PerHint = float32(max(1e-9, m.perHint*math.Pow(ratio, gain*hinted)))
	}
	if demand.unhinted > 0 {
		c.PerRequest = float32(max(1e-9, m.perRequest*(1+gain*(1-hinted)*(ratio-1))))
	}
}
