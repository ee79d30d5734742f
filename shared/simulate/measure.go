package simulate

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
)

// Measured is a deployment's own history, as something to simulate.
type Measured struct {
	Trace Trace
	// Overhead is the start-up cost of a run, which Trace's work leaves out.
	Overhead time.Duration
	// Other is the runtime that went to no request: to schedules, say, or to faults.
	Other time.Duration
	// Estimated counts the requests that no run has worked on. Each is given
	// the median cost of its indexer's requests, or else of the service's.
	Estimated int
}

// ErrNothingMeasured means that no recorded request has a cost yet.
var ErrNothingMeasured = errors.New("no run has worked on a recorded request yet, so there is no measured history")

// Measure shares out each run's time and documents, less the start-up, over the
// requests that it worked on. The requests' own Work is ignored.
func Measure(name string, requests []Arrival, runs []ledger.Run) (Measured, error) {
	m := Measured{Trace: NewTrace(name, slices.Clone(requests))}
	m.Overhead = startUp(m.Trace.Indexers(), runs)
	waiting, costs := map[string][]*share{}, make([]share, len(requests))
	for i, a := range m.Trace.Arrivals {
		costs[i] = share{at: a.At, weight: float64(max(a.Documents, 1))}
		waiting[a.Indexer] = append(waiting[a.Indexer], &costs[i])
	}
	for _, run := range slices.SortedFunc(slices.Values(runs), func(a, b ledger.Run) int { return a.Start.Compare(b.Start) }) {
		line, length := waiting[run.Indexer], run.End.Sub(run.Start)
		count := workedOn(run, line)
		if count == 0 {
			m.Other += length
			continue
		}
		shareOut(line[:count], max(length-m.Overhead, 0), run.Items)
		if !run.Serves.IsZero() {
			waiting[run.Indexer] = line[count:]
		}
	}

	// The empty name stands for the whole service.
	known := map[string][]share{}
	for i, a := range m.Trace.Arrivals {
		if costs[i].measured {
			known[a.Indexer], known[""] = append(known[a.Indexer], costs[i]), append(known[""], costs[i])
		}
	}
	if len(known) == 0 {
		return Measured{}, ErrNothingMeasured
	}
	usual := map[string]share{}
	for indexer, shares := range known {
		usual[indexer] = median(shares, func(a, b share) int { return cmp.Compare(a.work, b.work) })
	}
	for i, cost := range costs {
		a := &m.Trace.Arrivals[i]
		if !cost.measured {
			cost = cmp.Or(usual[a.Indexer], usual[""])
			m.Estimated++
		}
		a.Work, a.Documents = cost.work.Round(time.Microsecond), cost.documents
	}
	return m, nil
}

// share is what one request has cost so far.
type share struct {
	at        time.Time
	weight    float64
	work      time.Duration
	documents int
	measured  bool
}

// workedOn counts the requests at the head of the line that a run served, or
// made progress on before it was cut.
func workedOn(run ledger.Run, line []*share) int {
	through := run.Serves
	if through.IsZero() {
		if run.Outcome != ledger.Capped && (run.Outcome != ledger.Starved || run.Items == 0) {
			return 0
		}
		through = run.Start
	}
	count, _ := slices.BinarySearchFunc(line, through.Add(1), func(s *share, t time.Time) int { return s.at.Compare(t) })
	return count
}

func shareOut(over []*share, work time.Duration, documents int) {
	var weights, sum float64
	for _, s := range over {
		weights += s.weight
	}
	given := 0
	for _, s := range over {
		// Rounding the running sum loses no document.
		sum += s.weight
		due := int(math.Round(float64(documents) * sum / weights))
		s.work += time.Duration(float64(work) * s.weight / weights)
		s.documents, s.measured, given = s.documents+due-given, true, due
	}
}

// startUp is what a run of these indexers would take with no documents. Each
// one's smallest and largest successful runs give a line to read that off, and
// their median counts.
func startUp(indexers []string, runs []ledger.Run) time.Duration {
	byIndexer := map[string][]ledger.Run{}
	for _, run := range runs {
		if run.Outcome == ledger.Succeeded {
			byIndexer[run.Indexer] = append(byIndexer[run.Indexer], run)
		}
	}
	var readings, shortest []time.Duration
	byItems := func(a, b ledger.Run) int { return cmp.Compare(a.Items, b.Items) }
	for _, name := range indexers {
		own := byIndexer[name]
		if len(own) == 0 {
			continue
		}
		small, large := slices.MinFunc(own, byItems), slices.MaxFunc(own, byItems)
		short, long := small.End.Sub(small.Start), large.End.Sub(large.Start)
		shortest = append(shortest, short)
		if small.Items == 0 {
			readings = append(readings, short)
		} else if large.Items > small.Items {
			each := (long - short) / time.Duration(large.Items-small.Items)
			readings = append(readings, min(max(short-each*time.Duration(small.Items), 0), short))
		}
	}
	if len(shortest) == 0 {
		return 0
	}
	// The shortest run holds work too, so only part of a long one can be start-up.
	startUp := min(slices.Min(shortest), longestGuess)
	// A reading that most indexers beat with work to do is that of a few slow ones.
	if len(readings) > 0 && median(readings, cmp.Compare) <= median(shortest, cmp.Compare) {
		startUp = min(median(readings, cmp.Compare), time.Hour)
	}
	return startUp.Round(100 * time.Millisecond)
}

// longestGuess is the most that is taken for start-up without evidence.
const longestGuess = 20 * time.Second

func median[T any](values []T, compare func(a, b T) int) T {
	slices.SortFunc(values, compare)
	return values[len(values)/2]
}
