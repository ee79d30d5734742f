package pacer_test

import (
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/standin"
)

func TestDeferredWorkDrainsOnlyOnceTheServiceShowsTheNewWindow(t *testing.T) {
	indexers := names(50)
	r := newRig(t, standin.Config{ResetDelay: 7 * time.Minute, Overhead: time.Second}, 0, indexers...)
	r.model.Spend(day)
	r.wait(time.Minute)
	var last ticket
	for i := range 1000 {
		last = r.change(indexers[i%50], 100*time.Millisecond)
	}
	r.expect(last, "waiting no_budget")
	r.waitForReset()
	r.ok(r.Reset(t.Context()))
	r.wait(6 * time.Minute)
	r.equal(0, len(r.model.Record().Calls))

	r.wait(15 * time.Minute)
	r.expect(last, "served")
	r.equal(50, len(r.model.Record().Calls))
	days, err := ledger.New(r.store, "contoso", plan.Defaults{}).Days(t.Context())
	r.ok(err)
	r.equal(ledger.Totals{Requests: 1000}, days[0].Totals)
	r.equal(day, days[0].Used)
}

func TestARunCutByTheQuotaIsNoFailure(t *testing.T) {
	r := newRig(t, standin.Config{}, 0, "a")
	request := r.change("a", time.Hour)
	r.model.Spend(day)
	r.wait(10 * time.Minute)
	r.equal(standin.CutByQuota, r.runs()[0].Ending)
	r.expect(request, "waiting no_budget")

	r.waitForReset()
	r.wait(3 * time.Hour)
	r.expect(request, "served")
}

func TestNothingStartsWhileTheBudgetIsUnreadable(t *testing.T) {
	r := newRig(t, standin.Config{}, 0, "a")
	r.service.runtime = func(search.Runtime) (search.Runtime, error) { return search.Runtime{}, search.ErrNoRuntime }
	r.wait(11 * time.Minute)
	request := r.change("a", time.Second)
	r.wait(time.Hour)
	r.expect(request, "waiting budget_unknown")
	r.contains(r.status().Budget.Trouble, "SEARCH_API_VERSION")

	r.service.runtime = nil
	r.wait(3 * time.Minute)
	r.expect(request, "served")
}

func TestAQuotaIsNotBelievedGoneBeforeItsWindowEnds(t *testing.T) {
	r := newRig(t, standin.Config{}, 0, "a")
	r.model.Spend(day)
	r.wait(time.Minute)
	r.model.RemoveQuota()
	request := r.change("a", time.Second)
	r.wait(time.Hour)
	r.expect(request, "waiting no_budget")

	r.waitForReset()
	r.wait(2 * time.Minute)
	r.expect(request, "served")
	r.equal(false, r.status().Budget.Limited)
}

func TestARunInFlightIsCreditedOnlyWithWhatTheServiceHasCharged(t *testing.T) {
	for _, atEnd := range []bool{false, true} {
		r := newRig(t, standin.Config{ChargeAtEnd: atEnd}, 0, "a")
		r.change("a", 100*time.Minute)
		r.wait(time.Hour)
		budget := r.status().Budget
		counted := budget.UsedSeconds + budget.ReservedSeconds
		if counted < time.Hour.Seconds() || counted > (search.RunCap+2*time.Minute).Seconds() {
			t.Errorf("charged at the end %v: %v s counted after an hour", atEnd, counted)
		}
	}
}

func TestOutsideRunsAreFoundAtABoundedRateAndServeRequests(t *testing.T) {
	r := newRig(t, standin.Config{}, 0, names(900)...)
	r.model.SetDisabled("tenant-0800", true)
	request := r.change("tenant-0800", 200*time.Second)
	r.wait(10 * time.Second)
	r.ok(r.model.RunOutside("tenant-0800"))
	r.wait(5 * time.Minute)
	r.equal(200.0, r.status().Budget.UnattributedSeconds)

	for range 30 {
		r.service.calls = 0
		if r.wait(time.Minute); r.service.calls > 50 {
			t.Fatalf("a tick made %d calls", r.service.calls)
		}
	}
	r.expect(request, "served")
	r.equal([]report.Consumer{{Indexer: "tenant-0800", Tenant: "tenant-0800", Seconds: 200, Runs: 1}}, r.status().Consumers)
	r.equal(0.0, r.status().Budget.UnattributedSeconds)
}

func TestTheSearchForUsageThatNobodyOwnsEnds(t *testing.T) {
	r := newRig(t, standin.Config{}, 0, names(100)...)
	r.model.Spend(time.Hour)
	r.wait(10 * time.Minute)

	r.service.calls, r.store.trips = 0, 0
	r.wait(100 * time.Minute)
	r.equal(100, r.service.calls)
	r.equal(3600.0, r.status().Budget.UnattributedSeconds)
	if r.store.trips > 400 {
		t.Errorf("100 idle ticks made %d storage round trips", r.store.trips)
	}
}
