package plan

import (
	"fmt"
	"math"
	"testing"
	"time"
)

func TestBackfillsTakeTurnsOldestFirstWhenNothingIsLeftOver(t *testing.T) {
	b := newBench()
	b.scarce()
	older := b.ask("older", 9000, 2*time.Hour)
	b.ask("newer", 2000, time.Hour)
	b.expect(t, "older newer:backfill")

	b.Memory.Backfills = Backfills{Pace: 0.17, Credit: -600}
	b.expect(t, "newer:backfill older:backfill")

	older.Demand[0].First = b.now.Add(-25 * time.Hour)
	b.expect(t, "older newer:backfill")

	b.Memory.Market.Wanted = 3600
	b.expect(t, "older newer")
}

func TestBackfillsRunTheDaysAllowanceAtOnce(t *testing.T) {
	b := newBench()
	b.scarce()
	b.ask("a", 9000, time.Hour)
	// Six hours will have been earned by the reset, and a run takes two.
	b.Memory.Backfills = Backfills{Pace: 0.5, Credit: -3.9 * 3600}
	b.expect(t, "a")
	b.Memory.Backfills.Credit = -4.1 * 3600
	b.expect(t, "a:backfill")

	b.Memory.Backfills.Credit = -1
	unhinted := b.indexer("a")
	unhinted.Demand[0].Documents, unhinted.Demand[0].Unhinted, unhinted.Habits.CutAfter = 0, 1, RunCap
	unhinted.Habits.Done = 2000
	b.expect(t, "a:backfill")
}

func TestABackfillsTurnLeavesWhatOrdinaryRequestsNeed(t *testing.T) {
	b := newBench()
	b.scarce()
	b.leave(RunCap + 30*time.Minute)
	b.ask("a", 9000, time.Hour)
	b.expect(t, "a:backfill")
}

func TestBackfillsEarnMoreOfTheRoomAsTheyFallBehind(t *testing.T) {
	b := newBench()
	b.live(24, steady(4))
	share := func() float64 {
		b.tick()
		return float64(b.Memory.Backfills.Pace) / (1 - b.Forecast.Requests.mean()*b.Memory.Mix.work()/3600)
	}
	b.ask("a", 3000, 0)
	relaxed := share()
	b.ask("b", 30_000, 60*time.Hour)
	late := share()
	for _, name := range []string{"c", "d", "e", "f"} {
		b.ask(name, 30_000, 0)
	}
	if swamped := share(); relaxed < leastShare-0.001 || late < mostShare || late <= relaxed || late > 0.95 || math.Abs(swamped-1) > 0.001 {
		t.Errorf("the shares are %v, %v and %v", relaxed, late, swamped)
	}
}

func TestBackfillsGetWhatBatchingFreesCheaply(t *testing.T) {
	b := newBench()
	b.Forecast.Requests.record(0, 180)
	// A start-up of 10 s for each request would take half the day. At a middling
	// price five share one.
	b.Memory.Mix.Requests = 1
	for step := range priceSteps {
		b.Memory.Mix.StartUps[step] = 10
		if priceAt(step) >= 1000 {
			b.Memory.Mix.StartUps[step] = 2
		}
	}
	if least, _ := b.paceBounds(0); math.Abs(least-0.9) > 0.001 {
		t.Errorf("the least pace is %v, want 0.9", least)
	}
}

func TestARunningBackfillSpendsTheAllowance(t *testing.T) {
	b := newBench()
	b.ask("a", 5000, 0)
	b.tick()
	b.Memory.Backfills.Pace = 0.9
	b.fly("a", RunCap, RunCap)
	b.pass(1000 * time.Second)
	b.tick()
	within(t, "the debt", -duration(float64(b.Memory.Backfills.Credit)), 99*time.Second, 101*time.Second)
}

// surprise is a first run, asked for without a hint, that has gone on for ten minutes.
func (b *bench) surprise(name string) *Indexer {
	b.ask(name, 0, 0)
	ix := b.fly(name, 14*time.Second, 30*time.Second)
	b.pass(10 * time.Minute)
	ix.Run.Alive = b.now
	return ix
}

func TestAnUnannouncedBackfillHoldsAWholeRunAndSpendsTheAllowance(t *testing.T) {
	b := newBench()
	ix := b.surprise("a")
	within(t, "the reservation", b.snapshot().Reserved(b.now), RunCap, RunCap)
	b.tick()
	b.Memory.Backfills.Pace = 0.9
	b.pass(1000 * time.Second)
	ix.Run.Alive = b.now
	b.tick()
	within(t, "the debt", -duration(float64(b.Memory.Backfills.Credit)), 99*time.Second, 101*time.Second)
}

func TestWhileBackfillsComeUnannouncedAFirstRunNeedsRoomToBeOne(t *testing.T) {
	b := newBench()
	b.serve(b.ask("known", 0, 0), 1, 14*time.Second)
	b.leave(time.Hour)
	b.ask("known", 0, 0)
	b.ask("hinted", 1, 0)
	b.ask("unknown", 0, 0)
	b.tick()
	b.expect(t, "known hinted unknown")

	b.ask("backfill", 0, 0).Habits.CutAfter = RunCap
	b.indexer("backfill").Habits.Done = 1800
	b.tick()
	b.expect(t, "known hinted backfill:no_budget unknown:no_budget")
	b.leave(RunCap + time.Minute)
	if starts := b.decide().Starts; len(starts) != 3 {
		t.Errorf("with room for a whole run, %d start", len(starts))
	}
}

func TestOverdueBackfillsAllGoFirstUnlessTheyAreACrowd(t *testing.T) {
	for _, c := range []struct {
		backfills int
		waited    time.Duration
		rule      Rule
		starts    int
	}{
		{3, 25 * time.Hour, Rule{}, 3},
		{3, 40 * time.Hour, Rule{}, 3},
		{8, 25 * time.Hour, Rule{}, 0},
		{8, 72 * time.Hour, Rule{}, 6},
		{8, 25 * time.Hour, Rule{Match: "*", LongestWait: Duration(24 * time.Hour)}, 6},
	} {
		b := newBench(c.rule)
		for i := range c.backfills {
			b.ask(fmt.Sprint("t", i), 9000, c.waited)
		}
		b.tick()
		b.scarce()
		b.Memory.Backfills.Credit = -1e6
		if starts := b.decide().Starts; len(starts) != c.starts {
			t.Errorf("%+v: %d start", c, len(starts))
		}
	}
}

func TestTheTurnGoesToABackfillThatWouldBeOverdueByTheReset(t *testing.T) {
	b := newBench()
	b.scarce()
	b.ask("older", 9000, 30*time.Hour).Progress = b.now
	b.ask("newer", 9000, 11*time.Hour)
	b.expect(t, "older newer:backfill")
	b.indexer("newer").Demand[0].First = b.now.Add(-13 * time.Hour)
	b.expect(t, "newer older:backfill")
}

func TestOrdinaryRequestsKeepTheStartUpsThatNoPriceSaves(t *testing.T) {
	b := newBench()
	b.ask("a", 1000, 0)
	b.Forecast.Requests.record(0, 180)
	b.Memory.Mix.Requests = 1
	for step := range b.Memory.Mix.StartUps {
		b.Memory.Mix.StartUps[step] = 14 // 70% of the day
	}
	b.tick()
	if pace := b.Memory.Backfills.Pace; pace < 0.3 || pace > 0.31 {
		t.Errorf("backfills get %v of the day", pace)
	}
}
