package plan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// foreseen is a wait's range and estimate, from now.
type foreseen struct{ earliest, estimate, latest time.Duration }

// estimates leaves out what has none.
func (b *bench) estimates() map[string]foreseen {
	estimates := map[string]foreseen{}
	for _, wait := range Explain(b.snapshot(), b.now) {
		if !wait.Estimate.IsZero() {
			estimates[wait.Indexer.Name] = foreseen{wait.Earliest.Sub(b.now), wait.Estimate.Sub(b.now), wait.Latest.Sub(b.now)}
		}
	}
	return estimates
}

// expectStarts checks estimates, allowing for the turnaround of a few runs.
func (b *bench) expectStarts(t *testing.T, want map[string]time.Duration) {
	t.Helper()
	estimates := b.estimates()
	for name, start := range want {
		if _, found := estimates[name]; !found {
			t.Errorf("%s has no estimate", name)
		}
		within(t, name, estimates[name].estimate, start-time.Second, start+10*time.Second)
	}
}

func TestEstimatesQueueForSlotsNowAndAtTheReset(t *testing.T) {
	for wait, free := range map[time.Duration]time.Duration{0: time.Hour, 12 * time.Hour: 0} {
		b := newBench()
		b.Defaults.RunsAtOnce = 1
		b.leave(free)
		b.ask("c", 5, 0)  // 30 s
		b.ask("b", 10, 0) // 50 s
		b.ask("a", 20, 0)
		b.expectStarts(t, map[string]time.Duration{"c": wait, "b": wait + 30*time.Second, "a": wait + 80*time.Second})
	}
}

func TestABacklogOfDaysIsSpreadOverThem(t *testing.T) {
	b := newBench()
	b.Budget.Sample.Quota = time.Hour
	b.leave(0)
	for i := range 12 {
		b.ask(fmt.Sprint("t", i), 150, 0) // ten minutes, and 25 with the margin
	}
	perDay := map[time.Duration]int{}
	for _, e := range b.estimates() {
		perDay[e.estimate.Truncate(time.Hour)]++
	}
	if len(perDay) != 3 || perDay[12*time.Hour] != 4 || perDay[36*time.Hour] != 4 || perDay[60*time.Hour] != 4 {
		t.Errorf("the starts by hour are %v", perDay)
	}
}

func TestThePolicyDelaysOnlyThoseThatItBinds(t *testing.T) {
	b := newBench(
		Rule{Match: "capped-*", Tenant: "capped", DailyCap: Duration(time.Minute)},
		Rule{Match: "single-*", RunsAtOnce: 1},
		Rule{Match: "spaced", Spacing: Duration(time.Hour)},
	)
	b.Defaults.Lookback = time.Minute
	for _, name := range []string{"capped-1", "capped-2", "capped-3", "single-1", "single-2", "free"} {
		b.ask(name, 10, 0) // 50 s
	}
	b.ask("spaced", 1, 0).LastStart = b.now.Add(-20 * time.Minute)
	b.expectStarts(t, map[string]time.Duration{
		"capped-1": time.Minute, "capped-2": 12 * time.Hour, "capped-3": 36 * time.Hour,
		"single-1": time.Minute, "single-2": 110 * time.Second, "spaced": 40 * time.Minute, "free": time.Minute,
	})
}

func TestWithAmpleBudgetTheRangeIsTheLookback(t *testing.T) {
	b := newBench()
	b.Defaults.Lookback = 30 * time.Second
	b.ask("a", 1, 0)
	e := b.estimates()["a"]
	within(t, "the earliest", e.earliest, 30*time.Second, 30*time.Second)
	within(t, "the latest, if a burst keeps putting it off", e.latest, burstPatience*30*time.Second, 3*time.Minute)
}

func TestARequestBehindARunStartsWhenThatEnds(t *testing.T) {
	b := newBench()
	b.ask("a", 100, time.Second)
	b.fly("a", 10*time.Minute, 20*time.Minute)
	b.pass(4 * time.Minute)
	b.ask("a", 1, 0)
	b.expectStarts(t, map[string]time.Duration{"a": 6 * time.Minute})
}

func TestABackfillsEstimateIsWhenTheAllowanceReachesIt(t *testing.T) {
	// The look-back is then the reason given, but not what decides the start.
	for _, lookback := range []time.Duration{0, 30 * time.Second} {
		b := newBench()
		b.Defaults.Lookback = lookback
		b.scarce()
		b.Memory.Backfills = Backfills{Pace: 0.125, Credit: -450}
		b.ask("first", 1800, 2*time.Hour) // two hours of work
		b.ask("second", 1800, 0)
		// Today's allowance covers neither run, and tomorrow's both.
		b.expectStarts(t, map[string]time.Duration{"first": time.Hour, "second": 12 * time.Hour})
	}
}

func TestWhatIsNotThePlannersToKnowHasNoEstimate(t *testing.T) {
	b := newBench()
	b.ask("paused", 1, 0).Terms.Paused = true
	b.ask("disabled", 1, 0).Hold = Hold{Reason: Disabled, Until: b.now.Add(time.Minute)}
	b.ask("unknown", 1, 0).Hold = Hold{Reason: UnknownIndexer, Until: b.now.Add(time.Minute)}
	b.ask("failing", 1, 0).Hold = Hold{Reason: BackingOff, Until: b.now.Add(time.Minute)}
	b.fly("paused-in-flight", time.Hour, time.Hour).Terms.Paused = true
	b.fly("in-flight", time.Hour, time.Hour)
	b.pass(time.Second)
	b.ask("paused-in-flight", 1, 0)
	b.ask("in-flight", 1, 0)
	if estimates := b.estimates(); len(estimates) != 2 {
		t.Errorf("the estimates are %v", estimates)
	}
	b.expectStarts(t, map[string]time.Duration{"failing": time.Minute, "in-flight": time.Hour})

	b.now = b.now.Add(OldestSample + time.Second)
	if estimates, waits := b.estimates(), Explain(b.snapshot(), b.now); len(estimates) != 0 || len(waits) != 6 {
		t.Errorf("with no budget to read, %d wait, and the estimates are %v", len(waits), estimates)
	}
}

func TestAFutureWithoutRequestsAgreesWithTheDecision(t *testing.T) {
	b, random := newBench(), rand.New(rand.NewPCG(1, 0))
	b.live(1, steady(2))
	verdicts := map[Reason]int{}
	for i := range 2000 {
		b.ask(fmt.Sprint("u", i%300), pick(random, 1, 5, 500), time.Duration(random.IntN(600))*time.Second)
	}
	for _, price := range []float32{10, 1000, 30_000} {
		b.Memory.Market.Price = price
		r := round{limits: b.snapshot().limits(b.now), left: b.secondsLeft(b.now)}
		v := b.view(nil, b.now)
		v.today = float64(price)
		still := future{price: 1}
		for _, c := range b.claims(b.now) {
			if c.backfill || c.flooding || c.overdue(b.now) {
				continue
			}
			reason, _ := r.weigh(c)
			verdicts[reason]++
			if in := v.worthIn(&still, v.stepsOf(&still), c, 0, 0); (in == 0) != (reason == "") {
				t.Fatalf("at %v, %s waits for %q, but is worth its price in %v s", price, c.Name, reason, in)
			}
		}
	}
	if verdicts[""] == 0 || verdicts[Batching] == 0 || verdicts[AfterReset] == 0 {
		t.Errorf("the verdicts were only %v", verdicts)
	}
}

func TestExplainListsEveryWaitInOrderWithARangeAroundItsEstimate(t *testing.T) {
	for seed := range uint64(10) {
		b, random := newBench(Rule{Match: "t1*", RunsAtOnce: 1}, Rule{Match: "t2", DailyCap: Duration(time.Minute)}), rand.New(rand.NewPCG(seed, 1))
		for range 200 {
			b.stumble(random)
			decision, waits := b.decide(), Explain(b.snapshot(), b.now)
			if len(waits) != len(decision.Starts)+len(decision.Waits) {
				t.Fatalf("seed %d: %d are explained, of %+v", seed, len(waits), decision)
			}
			if !slices.IsSortedFunc(waits, func(a, b Wait) int { return a.Estimate.Compare(b.Estimate) }) {
				t.Fatalf("seed %d: out of order: %+v", seed, waits)
			}
			for _, w := range waits {
				if w.Earliest.Before(b.now) || w.Estimate.Before(w.Earliest) || !w.Latest.After(w.Estimate) || (w.Reason == Due && !w.Estimate.Equal(b.now)) {
					t.Fatalf("seed %d: at %v, %+v", seed, b.now, w)
				}
			}
			for _, start := range decision.Starts {
				b.fly(start.Indexer.Name, start.Expected, start.Estimate)
			}
		}
	}
}

func TestAnIndexerThatIsOnlyLookedAtAgainKeepsItsReason(t *testing.T) {
	b := newBench()
	b.Defaults.RunsAtOnce = 1
	b.ask("a", 1, 0).Hold = Hold{Reason: Disabled, Until: b.now}
	b.ask("b", 2, 0).Hold = Hold{Reason: UnknownIndexer, Until: b.now}
	b.expect(t, "a b:no_slot")
	waits := Explain(b.snapshot(), b.now)
	if len(waits) != 2 || slices.ContainsFunc(waits, func(w Wait) bool { return w.Reason != w.Indexer.Hold.Reason || !w.Estimate.IsZero() }) {
		t.Errorf("explained as %+v", waits)
	}
}
