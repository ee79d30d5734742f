package pacer

import (
	"maps"
	"slices"

	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/shared/plan"
)

// changesPerTick bounds the log when the reason of thousands changes at once.
const changesPerTick = 20

// told holds the reason that this instance last logged for each indexer. It is
// used only inside a change, so the ledger's lock guards it.
type told map[string]plan.Reason

// notify logs a wait whose reason has changed: at once if the indexer was just
// asked for, and otherwise on a tick.
func (t told) notify(c *change, waits []plan.Wait, why pass) {
	if len(t) > 2*len(waits) {
		// Waits also end by a failure, or on another instance.
		maps.DeleteFunc(t, func(name string, _ plan.Reason) bool {
			ix := c.Indexer(name)
			return ix == nil || !ix.Active()
		})
	}
	if !why.tick && len(why.asked) == 0 {
		return
	}
	changes := 0
	for _, wait := range waits {
		name := wait.Indexer.Name
		_, due := slices.BinarySearch(why.asked, name)
		// A wait for a slot passes in moments, and comes between other reasons.
		if due = due || (why.tick && changes < changesPerTick && wait.Reason != plan.NoSlot); due && t[name] != wait.Reason {
			t[name], changes = wait.Reason, changes+1
			c.notifyDeferred(zerolog.DebugLevel, name, wait.Reason, wait.Detail())
		}
	}
}

// forget makes the next wait of indexers that have started news again.
func (t told) forget(starts []plan.Start) {
	for _, start := range starts {
		delete(t, start.Indexer.Name)
	}
}

func (c *change) notifyDeferred(level zerolog.Level, indexer string, reason plan.Reason, detail string) {
	c.notify(level, "deferred", "deferred a run", func(e *zerolog.Event) {
		e.Str("indexer", indexer).Str("reason", string(reason)).Str("detail", detail)
	})
}
