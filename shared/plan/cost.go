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

func (f *Fit) add(x, y, variance float64) {
	for i, term := range [...]float64{1, x, x * x, y, x * y} {
		f[i] += float32(term / variance)
	}
}

// fade keeps a share of each point's weight.
func (f *Fit) fade(keep float32) {
	for i := range f {
		f[i] *= keep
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
