package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/standin"
)

// sent is a request as its sender knows it.
type sent struct {
	indexer, id  string
	changed      time.Time
	overHTTP     bool
	acknowledged bool
}

// startTimers fires sample each minute and reset at midnight, mostly once.
func (w *world) startTimers() {
	ticking := false
	var tick func()
	tick = func() {
		// Time passes faster in the calm, where only the outcome matters.
		period := time.Minute
		if w.calm {
			period = 4 * time.Minute
		}
		w.after(w.now.Truncate(period).Add(period).Sub(w.now), tick)
		times := 1
		if !w.calm && w.chance(w.luck) {
			times = oneOf(w, 0, 2)
			w.note("missed or doubled timer", "%d", times)
		}
		if ticking {
			return // The host never overlaps a timer with itself.
		}
		for range times {
			ticking = true
			w.invoke(func(ctx context.Context, engine pacer.Fleet) error { return engine.Sample(ctx) }, func(bool) { ticking = false })
			if w.now.Equal(w.now.Truncate(24 * time.Hour)) {
				w.invoke(func(ctx context.Context, engine pacer.Fleet) error { return engine.Reset(ctx) }, func(bool) {})
			}
		}
	}
	w.after(0, tick)
}

func (w *world) planTraffic(storm time.Duration) {
	for range 5 + w.rand.IntN(50) {
		at, indexer := w.upTo(storm), oneOf(w, w.indexers...)
		for range oneOf(w, 1, 1, 2, 5) {
			w.after(min(at, storm), func() { w.send(indexer) })
			at += w.upTo(oneOf(w, time.Second, 20*time.Second, 3*time.Minute))
		}
	}
	// A sweep changes every source at once.
	for range w.rand.IntN(3) {
		w.after(w.upTo(storm), func() {
			for _, indexer := range w.indexers {
				w.send(indexer)
			}
		})
	}
	for range 20 {
		w.after(w.upTo(storm), w.checkSomeReceipts)
	}
}

// send changes a source and says so, with a hint that may be missing or wrong.
func (w *world) send(indexer string) {
	documents := 1 + w.rand.IntN(oneOf(w, 3, 3, 3, 40))
	if w.chance(0.005) {
		documents = 3000 // It takes more than one run.
	}
	w.model.Change(indexer, documents, time.Duration(documents)*(time.Second+w.upTo(5*time.Second)))
	s := &sent{indexer: indexer, id: fmt.Sprint("request-", len(w.sent)), changed: w.now, overHTTP: w.chance(0.25)}
	if w.chance(0.15) {
		s.id = "reused/id #1"
	}
	w.sent = append(w.sent, s)
	r := request.Request{Indexer: indexer, ID: s.id, Documents: oneOf(w, documents, documents, documents, 0, 1, documents*5)}
	if w.chance(0.01) {
		r.Documents = 9_999_999
	}
	if s.overHTTP {
		w.invoke(func(ctx context.Context, engine pacer.Fleet) error {
			_, err := engine.Submit(ctx, []request.Request{r})
			return err
		}, func(ok bool) { s.acknowledged = ok })
		return
	}
	body, _ := json.Marshal(r)
	w.enqueue(body, []*sent{s})
}

func (w *world) planMishaps(storm time.Duration) {
	for range w.rand.IntN(8) {
		// The later indexers are left alone, so that the budget's audit can follow their runs.
		indexer := w.indexers[w.rand.IntN(len(w.indexers)/2)]
		at := w.upTo(storm)
		mishap := oneOf(w, mishaps...)
		w.after(at, func() {
			w.note(mishap.name, "%s", indexer)
			if undo := mishap.strike(w, indexer); undo != nil {
				w.after(min(w.upTo(3*time.Hour), storm-at), undo)
			}
		})
	}
}

// A mishap strikes during the storm, and is undone by its end.
type mishap struct {
	name   string
	strike func(w *world, indexer string) (undo func())
}

func outage(of dependency) func(*world, string) func() {
	return func(w *world, _ string) func() {
		w.down[of] = w.now.Add(3 * time.Hour)
		return func() { w.down[of] = w.now }
	}
}

var mishaps = []mishap{
	{"storage outage", outage(storage)},
	{"search outage", outage(searchService)},
	{"bus outage", outage(bus)},
	{"bad message", func(w *world, _ string) func() {
		w.enqueue([]byte(`{"indexer": "no such name!"}`), []*sent{})
		return nil
	}},
	{"outside run", func(w *world, indexer string) func() {
		w.model.Change(indexer, 100, w.upTo(oneOf(w, time.Minute, time.Hour)))
		w.runOutside(indexer)
		return nil
	}},
	{"history overflows", func(w *world, indexer string) func() {
		w.down[storage] = w.now.Add(25 * time.Minute)
		for i := range 70 {
			w.after(time.Duration(i)*20*time.Second, func() { w.runOutside(indexer) })
		}
		return nil
	}},
	{"unexplained usage", func(w *world, _ string) func() {
		w.model.Spend(w.upTo(w.service.Quota))
		return nil
	}},
	{"quota nearly gone", func(w *world, _ string) func() {
		w.model.Spend(max(0, w.model.Remaining()-w.service.Quota/100-w.upTo(5*time.Minute)))
		return nil
	}},
	{"quota changes", func(w *world, _ string) func() {
		w.model.SetQuota(w.service.Quota / 4)
		return func() { w.model.SetQuota(w.service.Quota) }
	}},
	{"quota disappears", func(w *world, _ string) func() {
		w.model.RemoveQuota()
		return oneOf(w, nil, func() { w.model.SetQuota(w.service.Quota) })
	}},
	{"disabled", func(w *world, indexer string) func() {
		if definition, err := w.model.Indexer(w.context(), indexer); err == nil && !definition.Disabled {
			w.audit.disabled[indexer] = w.now
		}
		w.model.SetDisabled(indexer, true)
		return func() { w.model.SetDisabled(indexer, false); delete(w.audit.disabled, indexer) }
	}},
	{"deleted, and maybe created late", func(w *world, indexer string) func() {
		w.broken[indexer], w.audit.lost[indexer] = true, true
		w.model.Delete(indexer)
		delete(w.audit.disabled, indexer)
		return oneOf(w, nil, func() { w.model.Add(indexer) }, func() { w.model.Add(indexer); w.runOutside(indexer) })
	}},
	{"reset", func(w *world, indexer string) func() {
		w.model.Reset(indexer)
		return nil
	}},
	{"resetdocs", func(w *world, indexer string) func() {
		w.model.ResetDocs(indexer, 3, 10*time.Second)
		return nil
	}},
	{"failing runs", func(w *world, indexer string) func() {
		w.broken[indexer] = true
		w.model.Fail(indexer, standin.Fault{After: w.upTo(time.Minute), Result: oneOf(w, search.TransientFailure, search.PersistentFailure, "unheardOf")})
		return func() { w.model.Mend(indexer) }
	}},
	{"failing items", func(w *world, indexer string) func() {
		w.model.FailItems(indexer, search.ItemError{Key: "a.pdf", Message: "too large"})
		return nil
	}},
	{"cancelled", func(w *world, indexer string) func() {
		w.broken[indexer] = true
		w.operate((*pacer.Pacer).Cancel, indexer)
		return nil
	}},
	{"expedited", func(w *world, indexer string) func() {
		w.operate((*pacer.Pacer).Expedite, indexer)
		return nil
	}},
	{"no change detection", func(w *world, indexer string) func() {
		w.broken[indexer] = true
		w.model.DropChangeDetection(indexer)
		w.model.Change(indexer, 3000, 3*time.Hour)
		return nil
	}},
}

// operate takes an operator's action, which may be refused or lost.
func (w *world) operate(action func(*pacer.Pacer, context.Context, string) (ledger.Action, error), indexer string) {
	w.invoke(func(ctx context.Context, engine pacer.Fleet) error {
		_, _ = action(engine[0], ctx, indexer)
		return nil
	}, func(bool) {})
}

func (w *world) runOutside(indexer string) {
	w.audit.lost[indexer] = true
	_ = w.model.RunOutside(indexer) // A 409 or a refusal is part of the story.
}

// fallCalm ends the faults, and gives the backlog a quota that it fits in.
func (w *world) fallCalm() {
	w.run(30 * time.Minute)
	w.note("calm", "")
	w.calm, w.down = true, [dependencies]time.Time{w.now}
	w.model.SetQuota(standin.DefaultQuota)
}
