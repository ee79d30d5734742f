package local_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/standin"
)

// tenants names so many requests, spread evenly over the first indexers.
func tenants(requests, indexers int) []string {
	names := make([]string, requests)
	for i := range names {
		names[i] = tenant(i % indexers)
	}
	return names
}

func (r *rig) spendAll() {
	r.Helper()
	r.search.Spend(standin.DefaultQuota)
	await(r, "the app sees no budget", func() bool { return r.status().Budget.RemainingSeconds == 0 })
}

func (r *rig) skipToMidnight() {
	r.Helper()
	r.skip(r.status().Budget.WindowEnd.Sub(r.clock.Now()))
}

func TestARunADeferralAndTheDrain(t *testing.T) {
	const lookback = 500 * time.Millisecond
	r := newRig(t, setup{indexers: 2, start: noon, lookback: lookback})

	requests := r.request(time.Minute, tenant(0))
	await(t, "the run starts", func() bool { return len(r.search.Record().Runs) == 1 })
	r.settle()
	r.checkServed(requests, lookback)

	r.spendAll()
	earlier := len(r.search.Record().Calls)
	requests = r.request(time.Minute, tenant(1))
	var receipt report.Receipt
	await(t, "the request is deferred", func() bool {
		receipt, _ = r.instances[0].receipt(requests[0])
		return receipt.Reason == string(plan.NoBudget)
	})
	midnight := noon.Add(12 * time.Hour)
	if receipt.State != report.Waiting || receipt.EstimatedStart.Before(midnight) {
		t.Errorf("want it waiting until midnight, got %+v", receipt)
	}

	r.skipToMidnight()
	r.settle()
	r.checkServed(requests, lookback)
	if calls := r.search.Record().Calls[earlier:]; len(calls) != 1 || calls[0].At.Before(midnight) {
		t.Errorf("want one more run, after midnight, got %+v", calls)
	}
}

func TestAThousandDeferredRequestsCostFiftyRuns(t *testing.T) {
	r := newRig(t, setup{indexers: 50, start: noon})
	r.spendAll()

	requests := r.request(time.Second, tenants(1000, 50)...)
	r.awaitWaiting(1000)
	r.awaitTicks(2)
	if calls := r.search.Record().Calls; len(calls) > 0 {
		t.Fatalf("with no budget, the app asked for %d runs", len(calls))
	}

	r.skipToMidnight()
	r.settle()
	r.checkServed(requests, 0)
	if record := r.search.Record(); len(record.Calls) != 50 || len(record.Runs) != 50 {
		t.Errorf("got %d calls and %d runs, want 50 of each", len(record.Calls), len(record.Runs))
	}
}

// No run ends in this test, so all that were started must fit the quota at once.
// The instances tick at the same instant, so each raise sets off a race.
func TestFourInstancesShareOneBudget(t *testing.T) {
	const (
		indexers = 200
		raise    = 2 * time.Hour
		// The hint makes a run's estimate far longer than the test, even on a busy
		// machine. A run that outlasts its estimate rightly takes up the next raise.
		message = `{"indexer": %q, "documents": 40}`
	)
	r := newRig(t, setup{
		instances: 4, indexers: indexers, start: noon, runsAtOnce: indexers,
		search: standin.Config{Quota: raise, Slots: indexers, ChargeAtEnd: true},
	})
	names := tenants(indexers, indexers)
	for _, name := range names {
		r.search.Change(name, 1, time.Hour)
	}

	started, quota := 0, raise
	for part := range slices.Chunk(names, indexers/4) {
		var asking sync.WaitGroup
		bodies := make([][]byte, len(part))
		for i, name := range part {
			bodies[i] = fmt.Appendf(nil, message, name)
			asking.Go(func() {
				if _, err := call[any](http.MethodPost, r.instances[i%4].url+"/api/requests", string(bodies[i])); err != nil {
					t.Error(err)
				}
			})
		}
		_, err := r.queue.Send(t.Context(), bodies...)
		asking.Wait()
		must(t, err)
		await(t, "more runs start", func() bool { return len(r.search.Record().Calls) > started })
		r.awaitTicks(2)

		var starts []event
		await(t, "every run is in the log", func() bool {
			calls := r.search.Record().Calls
			if i := slices.IndexFunc(calls, func(c standin.Call) bool { return c.Status != http.StatusAccepted }); i >= 0 {
				t.Fatalf("two instances started the same run: %+v", calls[i])
			}
			starts = r.logged("run_started")
			return len(starts) == len(calls)
		})
		var promised float64
		for _, start := range starts {
			promised += start.Estimate
		}
		if started = len(starts); promised > quota.Seconds() || started == indexers {
			t.Fatalf("%d runs, expected to take %.0fs, were started on a quota of %v", started, promised, quota)
		}
		t.Logf("%d runs, expected to take %.0fs, on a quota of %v", started, promised, quota)
		quota += raise
		r.search.SetQuota(quota)
	}
}

// BenchmarkSendToRun times a request from just before the SDK's send until its
// search.run reaches the service, with budget and no look-back.
func BenchmarkSendToRun(b *testing.B) {
	const indexers = 300
	ran := make(chan time.Time, indexers)
	r := newRig(b, setup{indexers: indexers, tick: time.Second, runsAtOnce: indexers, onRun: func() { ran <- time.Now() }})

	var took []time.Duration
	for i := 0; b.Loop(); i++ {
		began := time.Now()
		r.request(0, tenant(i%indexers))
		took = append(took, (<-ran).Sub(began))
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(took[len(took)*95/100].Seconds()*1000, "p95-ms")
}
