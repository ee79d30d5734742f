// Package adopt moves indexers from the search service's own schedules to the
// policy's refreshes, and back. It holds the product's only edit to a search
// service, and the functions never import it. It touches indexers' schedules,
// the app's policy and the undo file.
//
// Either way the new thing comes before the old one goes, so that wherever it
// stops, an indexer has a schedule or a refresh.
package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/search"
)

// Adopter works on one search service and the app that paces it.
type Adopter struct {
	service config.Search
	search  *search.Client
	app     App
	say     func(string)
	sleep   func(context.Context, time.Duration) error
}

// New does no I/O. Progress goes to say.
func New(service config.Search, credentials config.Credentials, app App, say func(string)) (*Adopter, error) {
	if service.APIVersion != "" && !strings.HasSuffix(service.APIVersion, "-preview") {
		return nil, errors.New("SEARCH_API_VERSION must be a preview, or unset: other versions leave an indexer's cache out, and an update could lose it")
	}
	client, err := service.Client(credentials)
	return &Adopter{service, client, app, say, sleep}, err
}

// Picker chooses among indexers' names, and keeps their order.
type Picker func(names []string) ([]string, error)

// picked keeps the items whose names pick chooses.
func picked[T any](items []T, name func(T) string, pick Picker) ([]T, error) {
	byName := make(map[string]T, len(items))
	for _, item := range items {
		byName[name(item)] = item
	}
	names, err := pick(slices.Sorted(maps.Keys(byName)))
	chosen := make([]T, len(names))
	for i, name := range names {
		chosen[i] = byName[name]
	}
	return chosen, err
}

// Move is one indexer that gives up its schedule.
type Move struct {
	Indexer  string     `json:"indexer"`
	Schedule Schedule   `json:"schedule"`
	Rule     RuleChange `json:"rule"`
	// rule refreshes it, and stands at or before place in the old policy.
	rule  plan.Rule
	place int
}

// Refresh is how often the indexer runs once it has moved. A move that was read
// from the undo file has none.
func (m Move) Refresh() time.Duration { return time.Duration(m.rule.Refresh) }

func byIndexer(a, b Move) int { return cmp.Compare(a.Indexer, b.Indexer) }

// Skip is an indexer that is left as it is.
type Skip struct {
	Indexer string `json:"indexer"`
	Reason  string `json:"reason"`
}

// Result is what would be done, or has been.
type Result struct {
	Moves   []Move `json:"indexers"`
	Skipped []Skip `json:"skipped"`
}

func (r *Result) skip(indexer string, reason error) {
	r.Skipped = append(r.Skipped, Skip{indexer, reason.Error()})
}

// Apply saves the undo file at path, stores the refreshes, and then removes the
// schedules. With an error comes what was done until then.
func (a *Adopter) Apply(ctx context.Context, proposal Proposal, path string) (Result, error) {
	if err := checkAlive(proposal.status); err != nil {
		return Result{}, err
	}
	saved, err := readUndoFile(path, a.service.Endpoint)
	if errors.Is(err, os.ErrNotExist) {
		saved, err = undoFile{Endpoint: a.service.Endpoint}, nil
	}
	if err != nil {
		return Result{}, err
	}
	saved.add(proposal.Moves)
	if err := saved.write(path); err != nil {
		return Result{}, err
	}
	if err := a.replacePolicy(ctx, proposal.before, proposal.after); err != nil {
		return Result{}, err
	}
	result, err := a.rescheduleAll(ctx, proposal.Moves, func(m Move) (from, to Schedule) { return m.Schedule, Schedule{} })
	result.Skipped = append(result.Skipped, proposal.Skipped...)
	return result, err
}

// Undo restores the schedules of the indexers that pick chooses, then takes
// their refreshes away, and strikes them from the undo file.
func (a *Adopter) Undo(ctx context.Context, path string, pick Picker) (Result, error) {
	saved, err := readUndoFile(path, a.service.Endpoint)
	if err != nil {
		return Result{}, err
	}
	moves, err := picked(saved.Moves, func(m Move) string { return m.Indexer }, pick)
	if err != nil {
		return Result{}, fmt.Errorf("%w in %s", err, path)
	}
	result, err := a.rescheduleAll(ctx, moves, func(m Move) (from, to Schedule) { return Schedule{}, m.Schedule })
	if err != nil {
		return result, err
	}
	// One that has gone, or has a schedule of someone else's, needs no refresh either.
	settled := slices.DeleteFunc(moves, func(m Move) bool {
		return slices.Contains(result.Skipped, Skip{m.Indexer, errHiddenCache.Error()})
	})
	_, policy, err := a.readApp(ctx)
	if err == nil {
		err = a.replacePolicy(ctx, policy, withoutRefreshes(policy, settled))
	}
	if err != nil {
		return result, fmt.Errorf("the schedules are back, but their refreshes remain: %w", err)
	}
	saved.Moves = slices.DeleteFunc(saved.Moves, func(m Move) bool { return slices.Contains(settled, m) })
	return result, saved.write(path)
}

// rescheduleAll skips an indexer that has changed, and stops at any other error.
func (a *Adopter) rescheduleAll(ctx context.Context, moves []Move, change func(Move) (from, to Schedule)) (Result, error) {
	result := Result{[]Move{}, []Skip{}}
	pace := pace{Adopter: a, edited: map[string]time.Time{}}
	for i, move := range moves {
		if err := pace.before(ctx); err != nil {
			return result, err
		}
		now, _ := a.search.Now()
		from, to := change(move)
		edited, err := reschedule(ctx, a.search, move.Indexer, from, to)
		switch {
		case search.StatusOf(err) == http.StatusNotFound:
			result.skip(move.Indexer, errors.New("it has been deleted"))
		case errors.Is(err, errRescheduled), errors.Is(err, errHiddenCache):
			result.skip(move.Indexer, err)
		case err != nil:
			return result, fmt.Errorf("update %s: %w", move.Indexer, err)
		default:
			result.Moves = append(result.Moves, move)
			a.say(fmt.Sprintf("%d/%d %s", i+1, len(moves), move.Indexer))
		}
		if edited {
			// The service's clock is known only to a second.
			pace.edited[move.Indexer] = now.Add(-time.Second)
		}
	}
	return result, nil
}
