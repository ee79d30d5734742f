package pacer_test

import (
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/standin"
)

func TestFiveFailuresFailTheRequestsAndARetryServesThem(t *testing.T) {
	r := newRig(t, standin.Config{}, 0, "a", "b")
	r.model.Fail("a", standin.Fault{After: time.Second, Message: "the container is gone"})
	request := r.change("a", time.Second)
	r.wait(time.Minute)
	r.expect(request, "waiting backing_off")

	r.wait(time.Hour)
	r.expect(request, "failed run_failed")
	runs := r.runs()
	r.equal(5, len(runs))
	for i, least := range []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute, 8 * time.Minute} {
		if pause := runs[i+1].Start.Sub(runs[i].End); pause < least || pause > least+2*time.Minute {
			t.Errorf("pause %d was %v", i+1, pause)
		}
	}
	failures, err := r.Failures(t.Context())
	r.ok(err)
	r.contains(failures.Failed[0].Detail, "the container is gone")

	r.model.Mend("a")
	retried, err := r.Retry(t.Context(), []string{"b"})
	r.ok(err)
	r.equal(pacer.Retried{}, retried)
	retried, err = r.Retry(t.Context(), nil)
	r.ok(err)
	r.equal(pacer.Retried{Indexers: []string{"a"}, Requests: 1}, retried)
	r.wait(2 * time.Minute)
	r.expect(request, "served")
}

func TestABrokenIndexerCannotBurnTheBudget(t *testing.T) {
	for name, ruin := range map[string]func(*standin.Model){
		"fails after an hour": func(m *standin.Model) { m.Fail("a", standin.Fault{After: time.Hour}) },
		"never advances":      func(m *standin.Model) { m.DropChangeDetection("a") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, standin.Config{}, 0, "a")
			ruin(r.model)
			first := r.change("a", 3*time.Hour)
			for range 7 * 24 {
				r.change("a", time.Second)
				r.wait(time.Hour)
			}
			r.equal(report.Failed, r.receipt(first).State)
			// Unchecked, it would have had all 168 hours.
			var burnt time.Duration
			for _, run := range r.runs() {
				burnt += max(0, run.End.Sub(run.Start))
			}
			if burnt > 24*time.Hour {
				t.Errorf("it ran for %v in a week", burnt)
			}
		})
	}
}

func TestADisabledIndexerWaitsUntilItIsEnabled(t *testing.T) {
	r := newRig(t, standin.Config{}, 0, "a")
	r.model.SetDisabled("a", true)
	request := r.change("a", time.Second)
	r.wait(2*day + time.Second)
	r.expect(request, "waiting disabled")
	r.equal(0, len(r.model.Record().Calls))

	r.model.SetDisabled("a", false)
	r.wait(12 * time.Minute)
	r.expect(request, "served")
}

func TestAnUnknownIndexerHasAnHourToBeCreated(t *testing.T) {
	r := newRig(t, standin.Config{}, 0)
	late, never := r.change("late", time.Second), r.change("never", time.Second)
	r.wait(45*time.Minute + time.Second)
	r.expect(never, "waiting unknown_indexer")

	r.model.Add("late")
	r.wait(30 * time.Minute)
	r.expect(late, "served")
	r.expect(never, "failed unknown_indexer")
}
