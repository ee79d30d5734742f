package simulate

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/shared/plan"
)

func TestGrownScalesTenantsAndWorkWithinThePeriod(t *testing.T) {
	trace := Workload{Tenants: 100, RequestsPerDay: 2000, Work: time.Hour}.Generate("week", 1)
	begin, end := trace.Period()
	work := trace.Work()
	for _, factor := range []float64{0.1, 0.5, 1, 1.25, 3} {
		grown := trace.Grown(factor, nil)
		from, to := grown.Period()
		if tenants, ratio := len(grown.Indexers()), float64(grown.Work())/float64(work); tenants != int(100*factor) || math.Abs(ratio-factor) > 1e-6 || from.Before(begin) || to.After(end) {
			t.Errorf("%v times: %d tenants and %v times the work, from %v to %v", factor, tenants, ratio, from, to)
		}
	}
	if trace.Work() != work || len(trace.Indexers()) != 100 {
		t.Error("the original changed")
	}
}

func TestCopiesAndNewcomersKeepTheirRules(t *testing.T) {
	policy := &plan.Policy{Rules: []plan.Rule{{Match: "only-me"}, {Match: "gold-*"}, {Match: "*-mail"}, {Match: "t-{tenant}-*"}, {Match: "{tenant}-docs"}}}
	originals := []string{"only-me", "gold-1", "ann-mail", "t-bob-a", "t-bob-b", "a-docs", "b-docs", "c-docs", "plain"}
	var trace Trace
	for _, name := range originals {
		trace.Arrivals = append(trace.Arrivals, Arrival{At: monday, Indexer: name})
	}
	want := slices.Concat(originals, []string{"only-me-x2", "gold-1-x2", "ann-x2-mail", "t-bob-x2-a", "t-bob-x2-b", "a-x2-docs", "b-x2-docs", "c-x2-docs", "plain-x2"})
	got := trace.Grown(2, policy).Indexers()
	slices.Sort(want)
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("the indexers are %q, want %q", got, want)
	}
	if name := trace.Newcomer(policy); name != "a-newcomer-docs" {
		t.Errorf("the newcomer is %q", name)
	}
}
