package advise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/indexpacer/indexpacer/shared/search"
)

// Survey is what was read of a service. It holds no secret.
type Survey struct {
	Service  string
	At       time.Time
	Stats    search.Stats
	Indexers []search.Definition
	// Each map lacks what could not be read. MadeBy gives an indexer's knowledge source.
	Histories  map[string][]search.Execution
	Sources    map[string]search.DataSource
	Skills     map[string][]search.Skill
	MadeBy     map[string]string
	IndexSizes map[string]int64
	// Notes say what is missing, and why.
	Notes []string
}

// Scope bounds a reading. Its zero value reads everything.
type Scope struct {
	// Most, if set, is how many indexers to examine: those with the most Known
	// runtime, and then those with the most frequent schedules.
	Most  int
	Known map[string]time.Duration
	// Progress, if set, is told the share done, one call at a time.
	Progress func(done float64)
}

const (
	// callsAtOnce allows 640 calls a second from 50 ms away, so that the service sets the pace.
	callsAtOnce = 32
	// giveUpAfter failures in a row, the fault is the service's and not an object's.
	giveUpAfter = 32
)

// ErrUnreadable means that not even the indexers could be listed.
var ErrUnreadable = errors.New("the search service can't be read")

type reader struct {
	from *search.Inspector

	mu sync.Mutex
	Survey
}

// Read surveys a service. It fails only if no indexer can be listed. Anything
// else that it can't read, or that the context leaves no time for, is a note.
func Read(ctx context.Context, name string, from *search.Inspector, scope Scope) (Survey, error) {
	r := &reader{from: from, Survey: Survey{
		Service: name, Histories: map[string][]search.Execution{}, IndexSizes: map[string]int64{},
		Sources: map[string]search.DataSource{}, Skills: map[string][]search.Skill{}, MadeBy: map[string]string{},
	}}
	if err := r.lists(ctx); err != nil {
		return Survey{}, err
	}
	indexers, indexes := r.choose(scope)
	done := 0
	step := func() {
		if done++; scope.Progress != nil {
			scope.Progress(float64(done) / float64(len(indexers)+len(indexes)))
		}
	}
	readEach(ctx, r, "indexers' histories", indexers, r.history, r.Histories, step)
	readEach(ctx, r, "indexes' sizes", indexes, from.IndexSize, r.IndexSizes, step)
	r.At = from.Now()
	slices.Sort(r.Notes)
	return r.Survey, nil
}

func (r *reader) lists(ctx context.Context) error {
	ctx, abandon := context.WithCancel(ctx)
	var others sync.WaitGroup
	defer abandon()
	defer others.Wait()
	others.Go(func() {
		var err error
		r.Stats, err = r.from.Stats(ctx)
		r.missed("The service's limits were not checked", err)
	})
	others.Go(func() {
		sources, err := r.from.DataSources(ctx)
		for _, source := range sources {
			r.Sources[source.Name] = source
		}
		r.missed("Change detection was not checked everywhere", err)
	})
	others.Go(func() {
		skillsets, err := r.from.Skillsets(ctx)
		for _, skillset := range skillsets {
			r.Skills[skillset.Name] = skillset.Skills
		}
		r.missed("Skills were not checked everywhere", err)
	})
	others.Go(func() {
		sources, err := r.from.KnowledgeSources(ctx)
		for _, source := range sources {
			r.MadeBy[source.Indexer] = source.Name
		}
		// Some tiers and API versions have none to list.
		if status := search.StatusOf(err); status != http.StatusNotFound && status != http.StatusBadRequest {
			r.missed("Indexers that knowledge sources made are not marked", err)
		}
	})
	var err error
	if r.Indexers, err = r.from.Definitions(ctx); err != nil && len(r.Indexers) == 0 {
		abandon()
		return fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	r.missed("Some indexers were left out", err)
	return nil
}

// missed turns an error into a note.
func (r *reader) missed(consequence string, err error) {
	if err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.Notes = append(r.Notes, fmt.Sprintf("%s: %v", consequence, err))
	}
}

// choose puts the likely costliest first, so that they are read before any deadline.
func (r *reader) choose(scope Scope) (indexers, indexes []string) {
	interval := func(d search.Definition) time.Duration {
		if d.Disabled || d.Schedule == nil {
			return recent
		}
		return d.Schedule.Interval
	}
	chosen := slices.SortedStableFunc(slices.Values(r.Indexers), func(a, b search.Definition) int {
		return cmp.Or(cmp.Compare(scope.Known[b.Name], scope.Known[a.Name]), cmp.Compare(interval(a), interval(b)))
	})
	if scope.Most > 0 && len(chosen) > scope.Most {
		r.Notes = append(r.Notes, fmt.Sprintf(`Runs and index sizes were read for only the %d likely costliest of %d indexers. "indexpacer advise" reads them all.`, scope.Most, len(chosen)))
		chosen = chosen[:scope.Most]
	}
	seen := map[string]bool{"": true}
	for _, definition := range chosen {
		indexers = append(indexers, definition.Name)
		if isHighDensity(r.Stats) && !seen[definition.Index] {
			seen[definition.Index], indexes = true, append(indexes, definition.Index)
		}
	}
	return indexers, indexes
}

// history drops the item errors, which are most of a history's bulk.
func (r *reader) history(ctx context.Context, name string) ([]search.Execution, error) {
	status, err := r.from.Status(ctx, name)
	for i := range status.Executions {
		if e := &status.Executions[i]; len(e.Errors) > 0 {
			e.Message, e.Errors = cmp.Or(e.Message, e.Errors[0].Message), nil
		}
	}
	return status.Executions, err
}

// readEach reads one object for each name, and leaves one note for all that it could not.
func readEach[T any](ctx context.Context, r *reader, what string, names []string, read func(context.Context, string) (T, error), into map[string]T, step func()) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var group errgroup.Group
	group.SetLimit(callsAtOnce)
	unread, inARow := len(names), 0
	for _, name := range names {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			value, err := read(ctx, name)
			r.mu.Lock()
			defer r.mu.Unlock()
			step()
			if err == nil {
				into[name] = value
			} else if search.StatusOf(err) != http.StatusNotFound { // deleted since it was listed
				if inARow++; inARow == giveUpAfter {
					giveUp()
				}
				return err
			}
			unread, inARow = unread-1, 0
			return nil
		})
	}
	first := group.Wait()
	r.missed(fmt.Sprintf("%d of %d %s were not read, so findings may be missing", unread, len(names), what), first)
}
