package simulate

import (
	"slices"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/standin"
)

func TestRangesHoldTheStartsOfLongWaits(t *testing.T) {
	t.Parallel()
	week := Workload{Tenants: 150, RequestsPerDay: 700, Bots: 10, Sweeps: 1, Work: 2 * time.Hour, Backfills: 1, BackfillDocuments: 1500}.Generate("small", 11)
	days := slices.DeleteFunc(week.Arrivals, func(a Arrival) bool { return a.At.Sub(monday) >= 4*day })
	o, err := Play(t.Context(), NewTrace("small", days), Setup{Overhead: 20 * time.Second, Quota: 270 * time.Minute, Lookback: 30 * time.Second, Estimates: true}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%+v", *o.Estimates)
	if long := o.Estimates.Long; long.Requests < 100 || long.Held < 0.8 || long.RelativeWidth > 3 || o.Estimates.All.Held < 0.8 {
		t.Error("want 80% held, of all and of 100 or more long waits, in ranges of up to three times the wait")
	}
}

func TestCheckingEstimatesChangesNothingElse(t *testing.T) {
	c := scarce()
	c.Trace.Arrivals = c.Trace.Arrivals[:100]
	plain, err := Play(t.Context(), c.Trace, c.Setup, nil)
	if err != nil {
		t.Fatal(err)
	}
	c.Setup.Estimates = true
	checked, err := Play(t.Context(), c.Trace, c.Setup, nil)
	if err != nil {
		t.Fatal(err)
	}
	if plain.Estimates != nil || checked.Estimates.All.Requests != 100 || *plain.Bill != *checked.Bill || !slices.Equal(plain.Starts, checked.Starts) {
		t.Errorf("unchecked: %+v, %+v; checked: %+v, %+v", plain.Estimates, plain.Bill, checked.Estimates, checked.Bill)
	}
}

func TestAnAuditWorkedOutOnPaper(t *testing.T) {
	at := func(minutes int) time.Time { return monday.Add(time.Duration(minutes) * time.Minute) }
	a := &audit{every: 1, runs: map[string][]standin.Span{}, polls: map[string][]time.Time{}}
	tell := func(indexer string, earliest, latest int) {
		estimate := report.StartEstimate{EstimatedStart: at(earliest), EarliestStart: at(earliest), LatestStart: at(latest)}
		a.statements = append(a.statements, statement{StartEstimate: estimate, indexer: indexer, accepted: monday, deferred: true, cost: time.Minute})
	}
	run := func(indexer string, start int, ending standin.Ending) {
		a.ended(standin.Run{Indexer: indexer, Start: at(start), End: at(start + 1), Ending: ending})
		a.polls[indexer] = append(a.polls[indexer], at(start), at(start+2))
	}
	tell("held", 10, 30)
	run("held", 0, standin.Finished) // within the look-back
	run("held", 5, standin.Capped)
	run("held", 20, standin.Finished)
	tell("noticed-late", 10, 30)
	run("noticed-late", 30, standin.Finished)
	tell("early", 50, 90)
	run("early", 40, standin.Finished)
	tell("thought-short", 1, 2)
	run("thought-short", 60, standin.Finished)
	tell("never", 0, 20)
	tell("short", 1, 9)
	run("short", 10, standin.Finished)

	got := a.judge(time.Minute, at(100))
	want := Accuracy{Requests: 5, Held: 0.4, Early: 0.2, ServedInTime: 0.4, Wait: 40 * 60, Width: 20 * 60, Error: 20 * 60, RelativeWidth: 2.0 / 3}
	if got.Long != want || got.All.Requests != 6 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
