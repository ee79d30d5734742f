package plan

import (
	"cmp"
	"math"
	"time"
)

// What a run is taken to cost before any has been seen, in seconds. The cost of
// a document follows from Microsoft's example of 22,000 a day.
const (
	firstStartUp     = 10
	firstPerDocument = 4
	// firstMiss reserves two and a half times the work of an indexer never run.
	firstMiss = 0.75
)

// Finished is a run that succeeded, or was cut by the two-hour cap or the quota.
type Finished struct {
	Start, End time.Time
	Items      int
	// Demand is the requests that the run worked on. They are served unless Cut.
	Demand       Batch
	Cut, Outside bool
}

// Costs is what finished runs have taught, of one indexer or of all.
type Costs struct {
	Runs int `json:"runs,omitempty"`
	Line Fit `json:"line,omitzero"`
	// PerHint is the documents indexed for each one hinted, and PerRequest for
	// each request without a hint.
	PerHint    float32 `json:"perHint,omitempty"`
	PerRequest float32 `json:"perRequest,omitempty"`
}

// Fit holds the weighted sums for a line through (documents, seconds): of 1,
// x, x², y and xy.
type Fit [5]float32

// add fades the earlier points by keep, and adds one.
func (f *Fit) add(x, y, variance, keep float64) {
	for i, term := range [...]float64{1, x, x * x, y, x * y} {
		f[i] = float32(float64(f[i])*keep + term/variance)
	}
}

// line is a run's length in seconds, by its documents.
type line struct{ startUp, perDocument float64 }

// solve is least squares, drawn towards a prior with the given deviations.
func (f *Fit) solve(prior, deviation line) line {
	const least = 0.001
	toStartUp, toSlope := 1/square(deviation.startUp), 1/square(deviation.perDocument)
	a, b, c := float64(f[0])+toStartUp, float64(f[1]), float64(f[2])+toSlope
	u, v := float64(f[3])+toStartUp*prior.startUp, float64(f[4])+toSlope*prior.perDocument
	// Rounding in the sums must not make the determinant vanish.
	startUp := (u*c - b*v) / max(a*c-b*b, a*c*1e-6)
	startUp = max(0.1, min(startUp, u/a))
	return line{startUp, max(least, (v-b*startUp)/c)}
}

func square(x float64) float64 { return x * x }

// model turns requests into seconds.
type model struct {
	line
	perHint, perRequest float64
}

// typical is the model of an indexer that has never run.
func (m *Memory) typical() model {
	return model{
		line:       m.Costs.Line.solve(line{firstStartUp, firstPerDocument}, line{2 * firstStartUp, firstPerDocument}),
		perHint:    float64(cmp.Or(m.Costs.PerHint, 1)),
		perRequest: float64(cmp.Or(m.Costs.PerRequest, 1)),
	}
}

// of moves the typical model towards one indexer's own runs. Documents differ
// more between indexers than start-ups do, until its runs show otherwise.
func (m model) of(own *Costs) model {
	if own.Runs == 0 {
		return m
	}
	runs := float64(own.Runs)
	deviation := line{(0.1*m.startUp + 0.5) * runs, (0.5*m.perDocument + 0.05) * math.Sqrt(runs)}
	return model{
		line:       own.Line.solve(m.line, deviation),
		perHint:    cmp.Or(float64(own.PerHint), m.perHint),
		perRequest: cmp.Or(float64(own.PerRequest), m.perRequest),
	}
}

func modelOf(memory *Memory, ix *Indexer) model { return memory.typical().of(&ix.Habits.Costs) }

func (m model) documents(demand counts) float64 {
	return float64(demand.documents)*m.perHint + float64(demand.unhinted)*m.perRequest
}

// cost is what serving some demand should take, in seconds, over however many runs.
type cost struct{ startUp, work, margin float64 }

func (c cost) total() float64 { return c.startUp + c.work }

// expected is the length of the next run, and reservation a bound that it seldom passes.
func (c cost) expected() time.Duration    { return min(duration(c.total()), RunCap) }
func (c cost) reservation() time.Duration { return min(duration(c.total()+c.margin), RunCap) }

// uncertain is the part of a cost that a miss is measured against.
func (c cost) uncertain() float64 { return c.work + c.startUp/5 + 1 }

func (m model) cost(habits *Habits, demand counts) cost {
	c := cost{startUp: m.startUp, work: m.perDocument * (m.documents(demand) - float64(habits.Done))}
	if c.work <= 0 {
		// Cut runs have outlasted the hints, so as much again may be left.
		c.work = max(habits.CutAfter.Seconds(), m.perDocument*float64(habits.Done))
	}
	c.margin = 2 * float64(cmp.Or(habits.Miss, firstMiss)) * c.uncertain()
	return c
}

// Estimate is what to reserve for the indexer's next run.
func Estimate(memory Memory, ix *Indexer) time.Duration {
	demand := ix.Demand.counts()
	if demand.requests == 0 {
		demand.unhinted = 1
	}
	return modelOf(&memory, ix).cost(&ix.Habits, demand).reservation()
}

// Learn learns from a run, once the indexer's demand is settled.
func Learn(memory *Memory, ix *Indexer, run Finished) {
	habits, typical := &ix.Habits, memory.typical()
	own := typical.of(&habits.Costs)
	length := max(0, run.End.Sub(run.Start))
	items, seconds := float64(max(0, run.Items)), length.Seconds()

	if demand := run.Demand.counts(); !run.Cut && demand.requests > 0 {
		foreseen := own.cost(habits, demand)
		miss := min(2, math.Abs(seconds-foreseen.expected().Seconds())/foreseen.uncertain())
		habits.Miss = float32(max(0.1, 0.75*float64(cmp.Or(habits.Miss, firstMiss))+0.25*miss))

		indexed := items + float64(habits.Done)
		gain := max(0.2, 0.5/float64(1+habits.Costs.Runs))
		if demand.documents == 0 {
			// Requests vary far more in size than hints do in their error, so this is a plain mean.
			gain = 1 / float64(3+habits.Costs.Runs)
		}
		habits.Costs.learnCounts(own, demand, indexed, gain, 1e-9)
		// One sender's absurd hints must not change what is believed of the others'.
		memory.Costs.learnCounts(typical, demand, indexed, max(0.01, 0.5/float64(1+memory.Costs.Runs)), 0.25)
	}
	if run.Cut {
		habits.Done, habits.CutAfter = habits.Done+max(0, run.Items), length
	} else {
		habits.Done, habits.CutAfter = 0, 0
	}
	if run.Cut && items == 0 {
		return // It says nothing of how the time splits.
	}
	// Documents vary by about 30% within an indexer, and by 60% among them.
	steady := 1 + square(typical.startUp/10)
	habits.Costs.learnLine(items, seconds, steady+square(0.3*typical.perDocument*items), 20)
	memory.Costs.learnLine(items, seconds, steady+square(0.6*typical.perDocument*items), 1000)
}

// learnLine adds a run to a fit that remembers about this many.
func (c *Costs) learnLine(items, seconds, variance float64, remembered int) {
	c.Line.add(items, seconds, variance, 1-1/float64(remembered))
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
