package ledger

import (
	"iter"
	"slices"
	"strings"

	"github.com/indexpacer/indexpacer/shared/plan"
)

// The keys of the state partition. The first three kinds, and the journal, are
// here to share the state's transactions. They sort below it, so its scan skips them.
const (
	actionPrefix = "action|"
	dayPrefix    = "day|"
	eventPrefix  = "event|"

	forecastKey   = "forecast"
	indexerPrefix = "indexer|"
	pausesKey     = "pauses"
	policyKey     = "policy"
	serviceKey    = "service"
)

// State is a service's state as of one revision. It is valid only inside the
// function that View or Update passed it to.
type State struct {
	revision int64
	etag     string

	service  stored[Service]
	forecast stored[plan.Forecast]
	policy   stored[plan.Policy]
	pauses   stored[Pauses]
	indexers map[string]*stored[Indexer]

	defaults plan.Defaults
	resolve  func(indexer string) plan.Terms
	router   plan.Router
	// These are in name order. all is the planner's view of sorted.
	sorted      []*Indexer
	all, active []*plan.Indexer
}

func newState(defaults plan.Defaults) *State {
	return &State{indexers: map[string]*stored[Indexer]{}, defaults: defaults, resolve: plan.Policy{}.Resolver(defaults)}
}

// Service is read-only.
func (s *State) Service() *Service { return &s.service.value }

// Policy is the stored policy, or the empty one.
func (s *State) Policy() plan.Policy { return s.policy.value }

// Pauses is what operators have paused.
func (s *State) Pauses() Pauses { return s.pauses.value }

// Router maps blobs by the policy. It stays valid after the state has moved on.
func (s *State) Router() plan.Router { return s.router }

// Terms is what the policy and the pauses come to for a name, with a row or without.
func (s *State) Terms(indexer string) plan.Terms {
	terms := s.resolve(indexer)
	terms.Paused = s.pauses.value.Covers(indexer)
	return terms
}

// Indexer is read-only, and nil when there is no row.
func (s *State) Indexer(name string) *Indexer {
	if row := s.indexers[name]; row != nil {
		return &row.value
	}
	return nil
}

// Indexers yields every row in name order, read-only.
func (s *State) Indexers() iter.Seq[*Indexer] { return slices.Values(s.sorted) }

// Snapshot is the planner's view.
func (s *State) Snapshot() *plan.Snapshot {
	budget := s.service.value.Budget
	budget.Sample = s.policy.value.Cap(budget.Sample)
	return &plan.Snapshot{
		Budget:   budget,
		Memory:   s.service.value.Memory,
		Forecast: s.forecast.value,
		Policy:   s.policy.value,
		Defaults: s.defaults,
		Active:   s.active,
		All:      s.all,
	}
}

// load takes in a row from the store. It passes over kinds of row that a later
// release has added.
func (s *State) load(row Row) error {
	name, isIndexer := strings.CutPrefix(row.Key, indexerPrefix)
	switch {
	case isIndexer:
		return apply(row, func(ix stored[Indexer]) { s.setIndexer(name, &ix) })
	case row.Key == forecastKey:
		return apply(row, func(forecast stored[plan.Forecast]) { s.forecast = forecast })
	case row.Key == policyKey:
		return apply(row, s.setPolicy)
	case row.Key == pausesKey:
		return apply(row, s.setPauses)
	default:
		return nil
	}
}

func apply[T any](row Row, set func(stored[T])) error {
	value, err := decode[T](row)
	if err == nil {
		set(value)
	}
	return err
}

func (s *State) setPolicy(policy stored[plan.Policy]) {
	s.policy, s.resolve, s.router = policy, policy.value.Resolver(s.defaults), policy.value.Router()
	s.renewTerms()
}

func (s *State) setPauses(pauses stored[Pauses]) {
	s.pauses = pauses
	s.renewTerms()
}

func (s *State) renewTerms() {
	for _, ix := range s.all {
		ix.Terms = s.Terms(ix.Name)
	}
}

// setIndexer replaces a row, or with nil removes it.
func (s *State) setIndexer(name string, row *stored[Indexer]) {
	at, found := find(s.all, name)
	if row == nil {
		delete(s.indexers, name)
		s.sorted, s.all = place(s.sorted, at, found, nil), place(s.all, at, found, nil)
	} else {
		ix := &row.value
		if found {
			ix.Terms = s.all[at].Terms
		} else {
			ix.Terms = s.Terms(name)
		}
		ix.Name, s.indexers[name] = name, row
		s.sorted, s.all = place(s.sorted, at, found, ix), place(s.all, at, found, &ix.Indexer)
	}
	s.relist(name)
}

// relist puts an indexer on the active list or takes it off.
func (s *State) relist(name string) {
	var active *plan.Indexer
	if ix := s.Indexer(name); ix != nil && ix.Active() {
		active = &ix.Indexer
	}
	at, found := find(s.active, name)
	s.active = place(s.active, at, found, active)
}

func find(list []*plan.Indexer, name string) (at int, found bool) {
	return slices.BinarySearchFunc(list, name, func(ix *plan.Indexer, name string) int { return strings.Compare(ix.Name, name) })
}

// place puts an entry where find said, or with nil removes what is there.
func place[T any](list []*T, at int, found bool, entry *T) []*T {
	switch {
	case found && entry == nil:
		return slices.Delete(list, at, at+1)
	case found:
		list[at] = entry
	case entry != nil:
		return slices.Insert(list, at, entry)
	}
	return list
}
