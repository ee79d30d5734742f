package ledger

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/indexpacer/indexpacer/shared/plan"
)

// MaxEdits is how many indexers one Tx may edit or erase. The rest of a
// transaction is kept for the service's own rows.
const MaxEdits = MaxWrite - 8

// Tx is a change to the state. It edits the state in place, and is undone
// unless it commits.
type Tx struct {
	*State
	undo []func()

	edited     []string
	serviceSet bool
	// rows holds the other rows to write, by key, and dropped those to delete.
	rows    map[string]func() (Row, error)
	dropped []string
	events  []json.RawMessage
	runs    []Run
}

// EditService returns the service's row, to be changed.
func (tx *Tx) EditService() *Service {
	if !tx.serviceSet {
		before := tx.service
		tx.serviceSet, tx.undo = true, append(tx.undo, func() { tx.service = before })
	}
	return &tx.service.value
}

// Edit returns an indexer's row, new if need be, to be changed.
func (tx *Tx) Edit(name string) *Indexer {
	if tx.touch(name) {
		var draft stored[Indexer]
		if current := tx.indexers[name]; current != nil {
			draft = *current
		}
		tx.setIndexer(name, &draft)
	}
	return tx.Indexer(name)
}

// Erase deletes a row that is stored and has not been edited.
func (tx *Tx) Erase(name string) {
	tx.touch(name)
	tx.setIndexer(name, nil)
	tx.EditService().Erased = tx.revision + 1
}

// touch notes how to undo a change to an indexer, and reports if it is the first.
func (tx *Tx) touch(name string) bool {
	if slices.Contains(tx.edited, name) {
		return false
	}
	before := tx.indexers[name]
	tx.edited, tx.undo = append(tx.edited, name), append(tx.undo, func() { tx.setIndexer(name, before) })
	return true
}

// set notes a row to write, and how to undo what it stands for.
func (tx *Tx) set(key string, encode func(key string) (Row, error), undo func()) {
	if tx.rows == nil {
		tx.rows = map[string]func() (Row, error){}
	}
	tx.rows[key], tx.undo = func() (Row, error) { return encode(key) }, append(tx.undo, undo)
}

// SetForecast replaces the planner's forecast.
func (tx *Tx) SetForecast(forecast plan.Forecast) {
	before := tx.forecast
	tx.forecast.value = forecast
	tx.set(forecastKey, tx.forecast.encode, func() { tx.forecast = before })
}

// SetPolicy replaces the policy.
func (tx *Tx) SetPolicy(policy plan.Policy) {
	before := tx.policy
	tx.setPolicy(stored[plan.Policy]{value: policy})
	tx.set(policyKey, tx.policy.encode, func() { tx.setPolicy(before) })
}

// SetPauses replaces the pauses.
func (tx *Tx) SetPauses(pauses Pauses) {
	before := tx.pauses
	tx.setPauses(stored[Pauses]{value: pauses, original: before.original})
	tx.set(pausesKey, tx.pauses.encode, func() { tx.setPauses(before) })
}

// CloseDay stores a window's totals.
func (tx *Tx) CloseDay(day Day) { keep(tx, day) }

// AddAction stores an operator's action, together with its effect.
func (tx *Tx) AddAction(action Action) Action {
	action.Revision = tx.revision + 1
	keep(tx, action)
	return action
}

func keep[T record](tx *Tx, value T) {
	tx.set(value.key(), func(string) (Row, error) { return rowOf(value) }, func() {})
}

// Archive adds a run to the history. It is written before the state, so that a
// request is never served by a run that is not on record.
func (tx *Tx) Archive(run Run) {
	run.revision = tx.revision + 1
	tx.runs = append(tx.runs, run)
}

// Snapshot is the planner's view, with the edits so far.
func (tx *Tx) Snapshot() *plan.Snapshot {
	tx.relistEdited()
	return tx.State.Snapshot()
}

func (tx *Tx) relistEdited() {
	for _, name := range tx.edited {
		tx.relist(name)
	}
}

func (tx *Tx) changed() bool { return len(tx.undo) > 0 }

func (tx *Tx) rollBack() {
	for _, undo := range slices.Backward(tx.undo) {
		undo()
	}
}

// write is the transaction that stores the change as the next revision.
func (tx *Tx) write() (Write, error) {
	write := Write{Delete: tx.dropped}
	var problems []error
	put := func(row Row, err error) {
		row.Revision = tx.revision + 1
		write.Put, problems = append(write.Put, row), append(problems, err)
	}
	put(tx.service.encode(serviceKey))
	for _, name := range tx.edited {
		if row := tx.indexers[name]; row != nil {
			put(row.encode(indexerPrefix + name))
		} else {
			write.Delete = append(write.Delete, indexerPrefix+name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(tx.rows)) {
		put(tx.rows[key]())
	}
	write.Guard, write.Put = &write.Put[0], write.Put[1:]
	write.Guard.ETag = tx.etag
	return write, errors.Join(problems...)
}
