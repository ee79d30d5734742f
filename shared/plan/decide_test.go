package plan

import (
	"fmt"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/shared/request"
)

// scarce sets a price as on a day that is well short.
func (b *bench) scarce() {
	b.Memory.Market = Market{At: b.now, Price: 1000, Wanted: 1e6, Needed: 3600}
	b.Memory.Tally.Since = b.now.Add(-72 * time.Hour)
}

// flood sends a request every two seconds for the half hour up to now.
func (b *bench) flood(names ...string) {
	for i := 900; i > 0; i-- {
		b.ask(names[i%len(names)], 1, time.Duration(i)*2*time.Second)
	}
}

func TestANewDeploymentStartsEvenABackfillAtOnce(t *testing.T) {
	b := newBench()
	b.ask("small", 0, 0)
	b.ask("huge", 50_000, 0)
	b.expect(t, "small huge")
}

func TestSlotsGoToTheMostWaitingRelievedPerSecond(t *testing.T) {
	b := newBench()
	b.Defaults.RunsAtOnce = 2
	b.ask("old-and-large", 40, time.Hour)
	b.ask("small", 1, 0)
	for range 5 {
		b.ask("popular", 1, 0)
	}
	b.expect(t, "popular small old-and-large:no_slot")
}

func TestPrecedence(t *testing.T) {
	b := newBench()
	b.ask("cheapest", 1, 0)
	b.send(request.Request{Indexer: "high", Documents: 10, Priority: request.High}, 0)
	b.send(request.Request{Indexer: "low", Documents: 1, Priority: request.Low}, time.Hour)
	b.ask("overdue", 20, 25*time.Hour)
	b.ask("expedited", 30, 0).Expedite = b.now
	paused := b.ask("paused", 1, 48*time.Hour)
	paused.Terms.Paused, paused.Expedite = true, b.now
	b.expect(t, "expedited overdue high cheapest low paused:paused")
}

func TestStartsShareTheFreeBudget(t *testing.T) {
	b := newBench()
	b.leave(time.Minute)
	for _, name := range []string{"a", "b", "c"} {
		b.ask(name, 1, 0)
	}
	b.expect(t, "a b c:no_budget")
}

func TestOnlyAnExpeditedRunUsesTheHeadroom(t *testing.T) {
	b := newBench()
	b.leave(0)
	b.ask("overdue", 1, 25*time.Hour)
	b.ask("expedited", 1, 0).Expedite = b.now
	b.expect(t, "expedited overdue:no_budget")
}

func TestAnOldSampleStartsNothingAndNoQuotaStopsNothing(t *testing.T) {
	b := newBench()
	b.Budget.Sample = Sample{At: b.now, Begin: midnight, End: midnight.Add(24 * time.Hour)}
	b.ask("a", 50_000, 0)
	b.tick()
	b.expect(t, "a")
	b.now = b.now.Add(OldestSample + time.Second)
	b.expect(t, "a:budget_unknown")
}

func TestScarcityWaitsOutABurstAndThenStarts(t *testing.T) {
	b := newBench()
	b.scarce()
	b.ask("a", 1, 0)
	wake := b.expect(t, "a:batching").Wake
	within(t, "the hold", wake.Sub(b.now), time.Minute, 15*time.Minute)
	b.pass(wake.Sub(b.now))
	b.expect(t, "a")
}

func TestScarcityLeavesDearWorkForTheReset(t *testing.T) {
	b := newBench()
	b.scarce()
	b.ask("cheap", 1, 3*time.Hour)
	b.ask("dear", 200, 3*time.Hour)
	b.ask("overdue", 200, 25*time.Hour)
	b.expect(t, "overdue cheap dear:after_reset")
}

func TestPriorityAndWeightBuyAnEarlierStart(t *testing.T) {
	b := newBench(Rule{Match: "heavy", Weight: 30}, Rule{Match: "vip", Priority: request.High}, Rule{Match: "upstart", MaxPriority: request.Normal})
	b.scarce()
	for _, name := range []string{"heavy", "vip", "plain"} {
		b.ask(name, 100, 3*time.Hour)
	}
	for _, name := range []string{"claims", "upstart"} {
		b.send(request.Request{Indexer: name, Documents: 100, Priority: request.High}, 3*time.Hour)
	}
	b.expect(t, "claims vip heavy plain:after_reset upstart:after_reset")
}

func TestARefreshYieldsWhenTheBudgetIsShort(t *testing.T) {
	b := newBench()
	b.ask("asked", 0, 3*time.Hour)
	refreshed := b.send(request.Request{Indexer: "refreshed", Priority: request.Low}, 3*time.Hour)
	refreshed.Demand[0].Refreshes = 1
	b.expect(t, "asked refreshed")
	b.scarce()
	b.expect(t, "asked refreshed:after_reset")
}

func TestAFloodWaitsWhetherItHasOneIndexerOrMany(t *testing.T) {
	b := newBench(Rule{Match: "{tenant}-part*"})
	b.scarce()
	b.flood("alone")
	b.flood("x-part1", "x-part2", "x-part3", "x-part4")
	b.ask("y-part1", 1, 3*time.Hour)
	b.expect(t, "y-part1 alone:flooding x-part1:flooding x-part2:flooding x-part3:flooding x-part4:flooding")
}

func TestAFloodsLongestWaitIsStretchedUnlessARuleSetsIt(t *testing.T) {
	b := newBench(Rule{Match: "promised", LongestWait: Duration(24 * time.Hour)})
	b.scarce()
	for name, waited := range map[string]time.Duration{"promised": 25 * time.Hour, "one-day": 25 * time.Hour, "four-days": 98 * time.Hour} {
		b.ask(name, 1, waited)
		b.flood(name)
	}
	b.expect(t, "four-days promised one-day:flooding")
}

func TestAFloodKeepsItsLongestWaitWhereThatCostsTheOthersLittle(t *testing.T) {
	b := newBench()
	b.scarce()
	b.Memory.Market.Price = 100
	b.ask("a", 1, 25*time.Hour)
	b.flood("a")
	b.expect(t, "a")
	// A run across the reset would be paid for at tomorrow's price.
	b.pass(11*time.Hour + 30*time.Minute)
	b.flood("a")
	b.expect(t, "a:flooding")
}

func TestLookbackWaitsForABurstButNotForAStream(t *testing.T) {
	b := newBench()
	b.Defaults.Lookback = 30 * time.Second
	b.ask("burst", 1, 40*time.Second)
	b.ask("burst", 1, 10*time.Second)
	for ago := 2 * time.Minute; ago >= 0; ago -= 20 * time.Second {
		b.ask("stream", 1, ago)
	}
	if wake := b.expect(t, "stream burst:lookback").Wake; !wake.Equal(b.now.Add(20 * time.Second)) {
		t.Errorf("wakes at %v, want 30 s after the burst's last request", wake)
	}
}

func TestSpacingHoldsEvenAnExpeditedRun(t *testing.T) {
	b := newBench(Rule{Match: "*", Spacing: Duration(5 * time.Minute)})
	ix := b.ask("a", 1, 0)
	ix.LastStart, ix.Expedite = b.now.Add(-4*time.Minute), b.now
	b.expect(t, "a:spacing")
	b.pass(time.Minute)
	b.expect(t, "a")
}

func TestARulesRunsAtOnceAreSharedByAllThatMatch(t *testing.T) {
	b := newBench(Rule{Match: "ai-*", RunsAtOnce: 2})
	b.fly("ai-0", time.Minute, time.Minute)
	b.ask("ai-1", 1, 0)
	b.ask("ai-2", 2, 0)
	b.ask("other", 3, 0)
	b.expect(t, "ai-1 other ai-2:rule_limit")
}

func TestADailyCapCoversTheTenantsIndexersUntilTheReset(t *testing.T) {
	b := newBench(Rule{Match: "{tenant}-?", DailyCap: Duration(10 * time.Minute)})
	b.indexer("x-0").Usage = Usage{Window: midnight, Runtime: 9 * time.Minute}
	b.ask("x-1", 5, 0)
	b.ask("x-2", 6, 0)
	b.ask("y-1", 500, 0) // larger than the cap, but the tenant's first
	b.expect(t, "x-1 y-1 x-2:daily_cap")
	b.pass(12 * time.Hour)
	b.expect(t, "x-1 x-2 y-1")
}

func TestLongRunsLeaveOneSlot(t *testing.T) {
	b := newBench()
	b.Defaults.RunsAtOnce = 2
	b.ask("a", 200, 0)
	b.ask("b", 300, 0)
	b.expect(t, "a b:no_slot")
}

func TestBudgetIsHeldForAnOverdueRunOnlyIfItWillFitToday(t *testing.T) {
	b := newBench()
	b.leave(20 * time.Minute)
	b.ask("overdue", 100, 25*time.Hour)
	b.ask("newcomer", 1, 0)
	b.fly("running", time.Minute, 10*time.Minute)
	b.expect(t, "newcomer:budget_held overdue:no_budget")
	b.fly("running", 10*time.Minute, 10*time.Minute)
	b.expect(t, "newcomer overdue:no_budget")
}

func TestARunLargerThanTheQuotaStartsOnAFreshDay(t *testing.T) {
	b := newBench()
	b.Budget.Sample.Quota = 10 * time.Minute
	b.leave(4 * time.Minute)
	b.ask("a", 10_000_000, 0)
	b.expect(t, "a:no_budget")
	b.pass(12 * time.Hour)
	within(t, "the reservation", b.expect(t, "a").Starts[0].Estimate, 5*time.Minute, b.Free(b.now))
}

func TestAStartUpLargerThanTheQuotaDoesNotLeaveTheDayUnused(t *testing.T) {
	b := newBench()
	b.Budget.Sample.Quota = 10 * time.Minute
	for range 20 {
		b.serve(b.ask("a", 1, 0), 1, 30*time.Minute)
	}
	b.leave(4 * time.Minute)
	b.ask("a", 1, 0)
	b.expect(t, "a:no_budget")
	b.pass(12 * time.Hour)
	b.tick()
	within(t, "the reservation", b.expect(t, "a").Starts[0].Estimate, 5*time.Minute, b.Free(b.now))
}

func TestARunThatOverstaysHoldsMoreBudget(t *testing.T) {
	b := newBench()
	b.serve(b.ask("a", 1, 0), 1, time.Minute)
	ix := b.fly("a", time.Minute, 2*time.Minute)
	for _, step := range []struct{ age, held time.Duration }{{time.Minute, 2 * time.Minute}, {10 * time.Minute, 20 * time.Minute}, {90 * time.Minute, RunCap}} {
		ix.Run.Alive = ix.Run.Began.Add(step.age)
		within(t, fmt.Sprint("the reservation after ", step.age), b.snapshot().Reserved(ix.Run.Alive), step.held, step.held)
	}
}

func TestABusyServiceWakesForARunOnlyIfSomethingWaitsOnIt(t *testing.T) {
	b := newBench()
	b.fly("a", 20*time.Second, time.Minute)
	within(t, "a quiet service's wake-up", b.expect(t, "").Wake.Sub(b.now), 10*time.Second, 20*time.Second)
	b.Memory.Tally.Requests = quietRequests
	if wake := b.expect(t, "").Wake; !wake.IsZero() {
		t.Errorf("a busy service wakes at %v for nothing", wake)
	}
	b.pass(time.Second)
	b.ask("a", 1, 0)
	within(t, "the wake-up", b.expect(t, "a:behind_run").Wake.Sub(b.now), 10*time.Second, 20*time.Second)
}

func TestARunAcrossMidnightNeedsOnlyItsPartBefore(t *testing.T) {
	b := newBench()
	b.pass(11*time.Hour + 50*time.Minute)
	b.leave(15 * time.Minute)
	b.ask("a", 9000, 0)
	b.expect(t, "a:no_budget")
	b.Budget.ChargesLive = true
	b.expect(t, "a")
}
