package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/search"
)

const readsAtOnce = 4

// Proposal is an adoption that has not begun.
type Proposal struct {
	Result
	// Matched counts the indexers that were picked, with a schedule or not.
	Matched       int `json:"matched"`
	before, after plan.Policy
	status        report.Status
}

// Propose works out the adoption of the indexers that pick chooses. It only reads.
func (a *Adopter) Propose(ctx context.Context, pick Picker) (Proposal, error) {
	all, err := a.search.Indexers(ctx)
	if err != nil {
		return Proposal{}, err
	}
	if all, err = picked(all, func(ix search.Indexer) string { return ix.Name }, pick); err != nil {
		return Proposal{}, fmt.Errorf("%w of %s", err, a.service.Name)
	}
	proposal := Proposal{Matched: len(all), Result: Result{[]Move{}, []Skip{}}}
	all = slices.DeleteFunc(all, func(ix search.Indexer) bool { return !ix.Scheduled })
	definitions, err := a.readAll(ctx, all)
	if err != nil {
		return Proposal{}, err
	}
	if proposal.status, proposal.before, err = a.readApp(ctx); err != nil {
		return Proposal{}, err
	}
	madeBy, err := a.knowledgeSources(ctx)
	if err != nil {
		return Proposal{}, err
	}
	resolve, pauses := proposal.before.Resolver(plan.Defaults{}), ledger.Pauses{Entries: proposal.status.Pauses}
	for i, ix := range all {
		switch move, err := moveOf(ix.Name, definitions[i], proposal.before, resolve); {
		case madeBy[ix.Name] != "":
			proposal.skip(ix.Name, fmt.Errorf("knowledge source %q made it, so change its schedule there", madeBy[ix.Name]))
		case err != nil:
			proposal.skip(ix.Name, err)
		case pauses.Covers(strings.ToLower(ix.Name)):
			proposal.skip(ix.Name, errors.New("it is paused, so its refresh would not run: resume it first"))
		default:
			proposal.Moves = append(proposal.Moves, move)
		}
	}
	proposal.after = withRefreshes(proposal.before, proposal.Moves)
	if rules := len(proposal.after.Rules); rules > plan.MaxRules {
		return Proposal{}, fmt.Errorf("the policy would have %d rules, and takes %d: first give these indexers a refresh with one rule that matches them all", rules, plan.MaxRules)
	}
	return proposal, proposal.after.Check()
}

// knowledgeSources gives the owner of each indexer that has one.
func (a *Adopter) knowledgeSources(ctx context.Context) (map[string]string, error) {
	sources, err := a.search.Inspector().KnowledgeSources(ctx)
	// Some tiers and API versions have none to list.
	if status := search.StatusOf(err); status == http.StatusNotFound || status == http.StatusBadRequest {
		err = nil
	}
	madeBy := map[string]string{}
	for _, source := range sources {
		madeBy[source.Indexer] = source.Name
	}
	return madeBy, err
}

func (a *Adopter) readAll(ctx context.Context, indexers []search.Indexer) ([]definition, error) {
	definitions := make([]definition, len(indexers))
	reading, ctx := errgroup.WithContext(ctx)
	reading.SetLimit(readsAtOnce)
	for i, ix := range indexers {
		reading.Go(func() (err error) {
			if definitions[i], err = readDefinition(ctx, a.search, ix.Name); err != nil {
				return fmt.Errorf("read %s: %w", ix.Name, err)
			}
			return nil
		})
	}
	return definitions, reading.Wait()
}

func moveOf(name string, d definition, policy plan.Policy, resolve func(string) plan.Terms) (Move, error) {
	if d.Disabled {
		return Move{}, errors.New("it is disabled")
	}
	if err := d.unsafe(); err != nil {
		return Move{}, err
	}
	every, err := config.ParseDuration(d.Schedule.Interval)
	if err != nil || every == 0 {
		return Move{}, fmt.Errorf("its schedule's interval, %.40q, can't be read", d.Schedule.Interval)
	}
	terms := resolve(strings.ToLower(name))
	move := Move{Indexer: name, Schedule: d.Schedule, place: cmp.Or(terms.Rule, len(policy.Rules)+1) - 1}
	move.rule, move.Rule, err = refreshRule(policy, strings.ToLower(name), terms, every)
	return move, err
}
