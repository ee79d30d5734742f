package plan

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/shared/request"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// TestEveryDecisionKeepsItsBounds takes random steps, with hints, runs and
// clocks that make no sense among them.
func TestEveryDecisionKeepsItsBounds(t *testing.T) {
	seen := map[Reason]bool{}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		b := newBench(
			Rule{Match: "t1*", Tenant: "one", RunsAtOnce: 1, DailyCap: Duration(time.Hour), Weight: pick(random, 0.001, 1000)},
			Rule{Match: "t2*", Spacing: Duration(time.Hour), LongestWait: Duration(time.Hour)},
		)
		b.Defaults = Defaults{RunsAtOnce: pick(random, 1, 3, 6), Lookback: pick(random, 0, DefaultLookback)}
		b.Budget.Sample.Quota = pick(random, time.Minute, 3*time.Hour, 24*time.Hour)
		b.Budget.Sample.Remaining, b.Budget.ChargesLive = b.Budget.Sample.Quota, seed%2 == 0
		for step := range 300 {
			b.stumble(random)
			before := encode(t, b.snapshot())
			decision := b.decide()
			if err := b.check(decision); err != nil {
				t.Fatalf("seed %d, step %d: %v", seed, step, err)
			}
			if encode(t, b.snapshot()) != before {
				t.Fatalf("seed %d, step %d: deciding changed the snapshot", seed, step)
			}
			for _, wait := range decision.Waits {
				seen[wait.Reason] = true
			}
			for _, start := range decision.Starts {
				b.fly(start.Indexer.Name, start.Expected, start.Estimate)
			}
		}
	}
	for _, reason := range []Reason{NoBudget, NoSlot, Lookback, BehindRun, Batching, AfterReset, Backfill, BudgetHeld, DailyCap, RuleLimit, Spacing} {
		if !seen[reason] {
			t.Errorf("no step waited for %s", reason)
		}
	}
}

// encode fails on a number that JSON can't hold, which would stop every write.
func encode(t *testing.T, s *Snapshot) string {
	t.Helper()
	data, err := json.Marshal([]any{s.Memory, s.Forecast, s.Active})
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func (b *bench) stumble(random *rand.Rand) {
	b.pass(pick(random, 0, time.Second, time.Minute, time.Minute, 10*time.Minute, time.Hour, -time.Minute))
	for range random.IntN(4) {
		b.send(request.Request{
			Indexer:   fmt.Sprint("t", random.IntN(12)),
			Documents: pick(random, 0, 1, 1, 3, 200, 10_000_000),
			Priority:  pick(random, "", "", request.Low, request.High),
		}, pick(random, 0, 0, time.Minute, 30*time.Hour))
	}
	for _, ix := range b.All {
		if !ix.Running() || random.IntN(3) > 0 {
			continue
		}
		length, items := pick(random, 0, time.Second, time.Minute, time.Minute, RunCap), pick(random, 0, 1, 5, 5, 1_000_000)
		ix.LastStart, ix.Usage = ix.Run.At, ix.Usage.In(b.Budget.Sample.Begin)
		ix.Usage.Runtime += length
		b.Budget.Sample.Remaining -= length / 10
		if length == RunCap {
			ix.Run = Run{}
			Learn(&b.Memory, ix, Finished{Start: b.now.Add(-length), End: b.now, Items: items, Demand: ix.Demand.Total(), Cut: true})
		} else {
			b.serve(ix, items, length)
		}
	}
	if random.IntN(2) == 0 {
		b.tick()
	}
}

func (b *bench) check(decision Decision) error {
	var need time.Duration
	answers, running, underRule := map[*Indexer]int{}, 0, 0
	for _, start := range decision.Starts {
		if start.Expected <= 0 || start.Estimate < start.Expected || start.Estimate > RunCap {
			return fmt.Errorf("%v is reserved for a run of %v", start.Estimate, start.Expected)
		}
		need += b.Budget.Need(b.now, start.Estimate, b.now)
		answers[start.Indexer]++
	}
	if free := b.Free(b.now); need > max(0, free) {
		return fmt.Errorf("the starts need %v of %v", need, free)
	}
	for _, ix := range b.Active {
		if ix.Running() || answers[ix] > 0 {
			running++
			underRule += ix.Terms.RunsAtOnce
		}
	}
	if running > b.Defaults.RunsAtOnce || underRule > 1 {
		return fmt.Errorf("%d run at once, and %d under the rule", running, underRule)
	}
	if !decision.Wake.IsZero() && !decision.Wake.After(b.now) {
		return fmt.Errorf("the wake-up at %v is not in the future", decision.Wake)
	}
	for _, wait := range decision.Waits {
		answers[wait.Indexer]++
	}
	for _, ix := range b.Active {
		if !ix.Running() && answers[ix] != 1 {
			return fmt.Errorf("%s is decided %d times", ix.Name, answers[ix])
		}
	}
	for _, wait := range Explain(&b.Snapshot, b.now) {
		if wait.Reason.Sentence() == "" || wait.Estimate.Before(b.now) {
			return fmt.Errorf("%s waits for %q until %v", wait.Indexer.Name, wait.Reason, wait.Estimate)
		}
	}
	return nil
}
