package pacer_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/standin"
)

func (r *rig) did(_ ledger.Action, err error) {
	r.t.Helper()
	r.ok(err)
}

func (r *rig) refuses(cause string) func(ledger.Action, error) {
	return func(_ ledger.Action, err error) {
		r.t.Helper()
		if _, refused := errors.AsType[*pacer.RefusedError](err); !refused || !strings.Contains(err.Error(), cause) {
			r.t.Errorf("got %v, want a refusal with %q", err, cause)
		}
	}
}

func (r *rig) apply(policy plan.Policy) {
	r.t.Helper()
	r.ok(r.ApplyPolicy(r.t.Context(), policy))
}

func TestTheLatestPauseOrResumeThatMatchesDecides(t *testing.T) {
	r, ctx := newRig(t, standin.Config{}, 0, "eu-1", "eu-2", "us-1"), pacer.WithActor(t.Context(), "on-call")
	r.did(r.Pause(ctx, "*"))
	eu1, eu2, us1 := r.change("eu-1", time.Second), r.change("eu-2", time.Second), r.change("us-1", time.Second)
	r.did(r.Resume(ctx, " EU-? "))
	r.did(r.Pause(ctx, "eu-2"))
	r.wait(time.Minute)
	again := r.change("eu-2", time.Second)
	r.wait(2 * day)
	r.expect(eu1, "served")
	r.expect(eu2, "served")
	r.expect(again, "waiting paused")
	r.expect(us1, "waiting paused")

	r.did(r.Resume(ctx, "*"))
	r.expect(us1, "running")
	r.equal(0, len(r.status().Pauses))
	r.refuses("not an indexer's name")(r.Pause(ctx, "[a"))
	actions, err := r.Actions(ctx)
	r.ok(err)
	r.equal(4, len(actions))
	r.equal("resume * on-call", actions[0].Action+" "+actions[0].Target+" "+actions[0].By)
}

func TestExpediteMayUseTheHeadroom(t *testing.T) {
	r := newRig(t, standin.Config{}, 0, "a", "b")
	r.model.Spend(day - day/100)
	r.wait(time.Minute)
	a, b := r.change("a", time.Second), r.change("b", time.Second)
	r.refuses("no request waits")(r.Expedite(t.Context(), "c"))
	r.did(r.Expedite(t.Context(), "b"))
	r.wait(2 * time.Minute)
	r.expect(a, "waiting no_budget")
	r.expect(b, "served")
	r.expect(r.change("b", time.Second), "waiting no_budget")
}

func TestCancelledRequestsComeBackOnlyByName(t *testing.T) {
	r := newRig(t, standin.Config{}, time.Minute, "a")
	request := r.change("a", time.Second)
	r.did(r.Cancel(t.Context(), "a"))
	_, err := r.Retry(t.Context(), nil)
	r.ok(err)
	r.wait(time.Hour)
	r.expect(request, "failed cancelled")

	_, err = r.Retry(t.Context(), []string{"a"})
	r.ok(err)
	r.expect(request, "running")
}

func TestForgetErasesOneIndexerAndNoOther(t *testing.T) {
	r := newRig(t, standin.Config{}, 0, "gone", "gone-not")
	kept := r.change("gone-not", time.Minute)
	for range 3 {
		r.change("gone", time.Minute)
		r.refuses("in flight")(r.Forget(t.Context(), "gone"))
		r.wait(day)
	}
	r.change("gone", time.Minute)
	r.wait(5 * time.Minute)
	r.did(r.Forget(t.Context(), "gone"))
	r.wait(3 * time.Hour) // The journal has come round.

	r.expect(kept, "served")
	for _, in := range partitions {
		for _, row := range r.rows(in) {
			if strings.Contains(string(row.Data), `"gone"`) && !strings.HasPrefix(row.Key, "action|") {
				t.Errorf("%s is left: %s", row.Key, row.Data)
			}
		}
	}
}

func TestADailyBudgetIsPacedLikeAQuota(t *testing.T) {
	for _, service := range []standin.Config{{NoQuota: true}, {}} {
		indexers := names(30)
		r := newRig(t, service, 0, indexers...)
		r.apply(plan.Policy{DailyBudget: plan.Duration(time.Hour)})
		var last ticket
		for _, name := range indexers {
			last = r.change(name, 3*time.Minute)
			r.wait(5 * time.Minute)
		}
		r.wait(r.now.Truncate(day).Add(day - 30*time.Minute).Sub(r.now))
		if budget := r.status().Budget; budget.UsedSeconds > 3600 || budget.UsedSeconds < 2400 || !budget.OwnBudget {
			t.Errorf("by the day's end: %+v", budget)
		}
		r.wait(day)
		r.expect(last, "served")
	}
}
