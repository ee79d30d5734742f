package plan_test

import (
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/simulate"
)

// These tests play the real engine on a small service: a quarter of the quota,
// and made weeks.
var small = simulate.Setup{Overhead: 20 * time.Second, Quota: 6 * time.Hour}

// The planner may not import the client, so each has the service's cap.
func TestRunCapIsTheServices(t *testing.T) {
	if plan.RunCap != search.RunCap {
		t.Errorf("the planner takes runs to be cut at %v, and the client at %v", plan.RunCap, search.RunCap)
	}
}

func TestThePlannerBeatsEveryAlternative(t *testing.T) {
	t.Parallel()
	week := simulate.Workload{Tenants: 150, RequestsPerDay: 900, Bots: 10, Sweeps: 1, Work: 2 * time.Hour, Backfills: 2, BackfillDocuments: 2000}
	trace := week.Generate("small", 1)
	// Backfills are spread over days by design, so these come early enough to end within the week.
	begin, _ := trace.Period()
	for i, a := range trace.Arrivals {
		if a.Work > time.Hour {
			trace.Arrivals[i].At = begin.Add(a.At.Sub(begin) / 2)
		}
	}
	comparisons, err := simulate.Compare(t.Context(), []simulate.Case{{Trace: simulate.NewTrace("small", trace.Arrivals), Setup: small}}, func(float64) {})
	if err != nil {
		t.Fatal(err)
	}
	result := comparisons[0]
	if broken := result.Broken(); len(broken) > 0 {
		t.Errorf("rules broken: %+v", broken)
	}
	if ours, best := result.Planner.Mean, result.Alternative(result.Best).Mean; ours > best*2/3 {
		t.Errorf("the mean wait is %v, against %v with %s", ours, best, result.Best)
	}
}

var floodTrace = flag.String("flood-trace", "", "flood this whole trace on a 24-hour quota, not a small made one")

func TestAFloodHardlyDelaysTheOthers(t *testing.T) {
	t.Parallel()
	const flooder = "flooder"
	calm, setup, gap := floodCase(t)
	flooded := slices.Clone(calm.Arrivals)
	for at, end := calm.Period(); at.Before(end); at = at.Add(gap) {
		flooded = append(flooded, simulate.Arrival{At: at, Indexer: flooder, Documents: 1, Work: 100 * time.Millisecond})
	}
	othersWait := func(trace simulate.Trace) simulate.Seconds {
		outcome, err := simulate.Play(t.Context(), trace, setup, nil)
		if err != nil || outcome.Lost > 0 {
			t.Fatalf("%d requests lost, error %v", outcome.Lost, err)
		}
		t.Logf("%s: worst wait %v", trace.Name, outcome.Worst)
		return outcome.MeanWait(trace, func(indexer string) bool { return indexer != flooder })
	}
	before, after := othersWait(calm), othersWait(simulate.NewTrace("flooded", flooded))
	t.Logf("the others' mean wait goes from %v to %v", before, after)
	if after > 1.2*before {
		t.Error("that is more than 20% longer")
	}
}

// floodCase is a trace, its service, and the gap between the flood's requests.
func floodCase(t *testing.T) (simulate.Trace, simulate.Setup, time.Duration) {
	t.Helper()
	if *floodTrace == "" {
		week := simulate.Workload{Tenants: 250, RequestsPerDay: 1800, Work: 3 * time.Hour}.Generate("calm", 1)
		begin, _ := week.Period()
		week.Arrivals = slices.DeleteFunc(week.Arrivals, func(a simulate.Arrival) bool { return a.At.Sub(begin) >= 72*time.Hour })
		return week, small, 8 * time.Second
	}
	file, err := os.Open(*floodTrace)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	trace, err := simulate.ReadTrace("calm", file)
	if err != nil {
		t.Fatal(err)
	}
	return trace, simulate.Setup{Overhead: small.Overhead}, 2 * time.Second
}
