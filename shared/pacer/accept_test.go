package pacer_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/standin"
)

func (r *rig) rejected() (details []string) {
	r.t.Helper()
	failures, err := r.Failures(r.t.Context())
	r.ok(err)
	for _, message := range failures.Rejected {
		details = append(details, message.Detail)
	}
	return details
}

func TestABadMessageIsStoredAndBlocksNothing(t *testing.T) {
	for body, cause := range map[string]string{
		`{"indexer": `:                         "JSON",
		`{"indexer": "b", "service": "other"}`: `service "other" is not configured`,
		`["b", "no good!"]`:                    "no good!",
	} {
		r := newRig(t, standin.Config{}, 0, "a", "b")
		bad, good := r.message(body), r.message(`{"indexer": "a", "service": "Contoso"}`)
		r.dispatch(bad, good)
		r.dispatch(bad)
		r.wait(2 * time.Minute)

		r.expect(ticket{"a", good.ID}, "served")
		r.equal(1, len(r.rejected()))
		r.contains(r.rejected()[0], cause)
	}
}

func TestAReusedIDIsANewRequestAndARedeliveryIsNot(t *testing.T) {
	r := newRig(t, standin.Config{}, 0, "a")
	const body = `{"indexer": "a", "id": "docs/a.pdf"}`
	old, same := r.message(body), ticket{"a", "docs/a.pdf"}
	r.dispatch(old)
	r.wait(2 * time.Minute)
	r.dispatch(old)
	r.expect(same, "served")
	r.equal(1, len(r.runs()))

	r.dispatch(r.message(body))
	r.dispatch(old)
	r.expect(same, "running")
}

func TestSubmitTakesAllOrNone(t *testing.T) {
	r := newRig(t, standin.Config{}, time.Minute, "a")
	_, err := r.Submit(t.Context(), []request.Request{{Indexer: "a"}, {Indexer: "a", Service: "other"}})
	if _, refused := errors.AsType[*pacer.RefusedError](err); !refused {
		t.Fatalf("got %v", err)
	}
	r.equal(0, len(r.status().Waiting))

	receipts, err := r.Submit(t.Context(), []request.Request{{Indexer: "a"}})
	r.ok(err)
	r.equal(receipts[0], r.receipt(ticket{"a", receipts[0].ID}))
	r.equal(r.now.Add(time.Minute), receipts[0].EstimatedStart)
}

func TestUnknownNamesAreLimitedAndRealOnesAreNot(t *testing.T) {
	existing := names(2 * pacer.MaxUnknown)
	r := newRig(t, standin.Config{}, time.Hour, existing...)
	var messages []request.Message
	for i := range pacer.MaxUnknown + 3 {
		messages = append(messages, r.message(fmt.Sprint("junk-", i)))
	}
	for _, name := range existing {
		messages = append(messages, r.message(name))
	}
	r.dispatch(messages...)
	r.dispatch(r.message("junk-0"), r.message("more-junk"))

	r.equal(3*pacer.MaxUnknown, len(r.status().Waiting))
	r.equal(4, len(r.rejected()))
}

func TestRoundTripsAreFew(t *testing.T) {
	indexers := names(1000)
	r := newRig(t, standin.Config{}, 0, indexers...)
	// In Azure the timer runs on an instance of its own, so the last commit is often another's.
	timer := pacer.New(pacer.Config{Service: r.Name(), Store: r.store, Search: r.model, Tick: r.tick, Serial: true})
	r.ok(pacer.Fleet{timer}.Sample(t.Context()))
	r.store.trips, r.service.calls = 0, 0
	r.service.run = func(run func() error) error {
		if r.store.trips > 4 || r.service.calls > 2 {
			t.Errorf("search.run came after %d storage round trips, as search call %d", r.store.trips, r.service.calls)
		}
		return run()
	}
	r.change(indexers[0], time.Second)
	r.equal(1, len(r.runs()))

	r.service.run, r.store.trips = nil, 0
	var burst []request.Message
	for _, name := range indexers {
		burst = append(burst, r.message(name))
	}
	if r.dispatch(burst...); r.store.trips > len(burst)/20 {
		t.Errorf("%d messages took %d storage round trips", len(burst), r.store.trips)
	}
}
