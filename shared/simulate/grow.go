package simulate

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/indexpacer/indexpacer/shared/plan"
)

// copySpread is how much later than its original a copied tenant may act: it
// keeps the same office hours, but not the same seconds.
const copySpread = time.Hour

// Grown is the same period with this many times the tenants and the work. The
// copies keep their originals' rules in the policy, which may be nil. A fraction
// takes tenants of every size, and scales their work to make the total exact.
func (t Trace) Grown(factor float64, policy *plan.Policy) Trace {
	begin, end := t.Period()
	namer := newNamer(policy)
	random := rand.New(rand.NewPCG(1, 2))
	var arrivals []Arrival
	for round := 0; float64(round) < factor; round++ {
		part := t.sample(min(1, factor-float64(round)))
		if round > 0 {
			delays, names := map[string]time.Duration{}, map[string]string{}
			for _, name := range t.Indexers() {
				delays[name] = time.Duration(random.Int64N(int64(copySpread))).Truncate(time.Second)
				names[name] = namer.copyOf(name, "-x"+strconv.Itoa(round+1))
			}
			for i, a := range part {
				part[i].At, part[i].Indexer = begin.Add((a.At.Sub(begin)+delays[a.Indexer])%end.Sub(begin)), names[a.Indexer]
			}
		}
		arrivals = append(arrivals, part...)
	}
	return NewTrace(t.Name, arrivals)
}

// sample copies the requests of a share of the tenants, and of one at least.
func (t Trace) sample(share float64) []Arrival {
	if share == 1 {
		return slices.Clone(t.Arrivals)
	}
	work := map[string]time.Duration{}
	for _, a := range t.Arrivals {
		work[a.Indexer] += a.Work
	}
	bySize := slices.SortedFunc(maps.Keys(work), func(a, b string) int { return cmp.Or(cmp.Compare(work[b], work[a]), cmp.Compare(a, b)) })
	count := max(1, int(math.Round(share*float64(len(bySize)))))
	kept, keptWork := map[string]bool{}, time.Duration(1)
	for i := range count {
		name := bySize[(2*i+1)*len(bySize)/(2*count)]
		kept[name], keptWork = true, keptWork+work[name]
	}
	scale := share * float64(t.Work()) / float64(keptWork)
	var arrivals []Arrival
	for _, a := range t.Arrivals {
		if kept[a.Indexer] {
			a.Work = time.Duration(float64(a.Work) * scale)
			arrivals = append(arrivals, a)
		}
	}
	return arrivals
}
