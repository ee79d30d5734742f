package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/client"
	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
	"github.com/indexpacer/indexpacer/shared/adopt"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/words"
)

type adoptCommand struct {
	Globs    []string `arg:"" optional:"" name:"indexer" help:"Names, or quoted patterns with * and ?."`
	Apply    bool     `help:"Make the changes. Without it they are only shown." xor:"direction"`
	UndoFile string   `help:"Where --apply saves the schedules. Default: adopted-SERVICE.json. An existing file is added to." placeholder:"FILE" xor:"file"`
	Undo     string   `help:"Give the indexers in this file their schedules back: all, or those that match." placeholder:"FILE" xor:"direction,file"`
	targetFlags
	JSON bool `help:"Print the result as JSON."`
}

func (*adoptCommand) Help() string {
	return `Each indexer gets a refresh in the policy, as often as its schedule was, and only then loses the schedule. It is safe to interrupt, and to run again.

It edits the service at SEARCH_ENDPOINT as you: with your Azure login, or SEARCH_API_KEY. A deployed app needs INDEXPACER_KEY and INDEXPACER_CONTROL_KEY.

  indexpacer adopt "tenant-1?"
  indexpacer adopt "tenant-1?" --apply
  indexpacer adopt --undo adopted-contoso.json`
}

func (c *adoptCommand) Run(ctx context.Context, con *console) error {
	err := c.run(ctx, con)
	if status := search.StatusOf(err); status == http.StatusUnauthorized || status == http.StatusForbidden {
		return fmt.Errorf(`%w: it takes Search Service Contributor or an admin key, and "indexpacer doctor" lists the other causes`, err)
	}
	return err
}

func (c *adoptCommand) run(ctx context.Context, con *console) error {
	if len(c.Globs) == 0 && c.Undo == "" {
		return usageError{errors.New(`name the indexers, such as "tenant-1?", or "*" for all`)}
	}
	globs, err := richGlobs(c.Globs)
	if err != nil {
		return usageError{err}
	}
	service, err := config.LoadSearch(con.getenv, c.serviceName(con))
	if err != nil {
		return err
	}
	c.Service = service.Name // the app's first service may be another
	// Schedules can come back without the app, so its error waits until it is needed.
	app, unfound := c.connectAll(con)
	adopter, err := adopt.New(service, con.credentials, adoptingApp{app, unfound}, con.say)
	if err != nil {
		return err
	}
	if c.Undo != "" {
		result, err := adopter.Undo(ctx, c.Undo, globs.pick)
		return c.finish(con, result, err, view.Restored)
	}
	proposal, err := adopter.Propose(ctx, globs.pick)
	switch {
	case err != nil:
		return err
	case !c.Apply || len(proposal.Moves) == 0:
		return con.printEither(c.JSON, proposal, func() string { return view.Proposal(proposal) })
	case app.IsLocal() && !service.Loopback:
		return errors.New("an app on this machine can't stand in for a real service's schedules: name a deployed one")
	}
	file := cmp.Or(c.UndoFile, "adopted-"+service.Name+".json")
	con.remark("To go back: indexpacer adopt --undo %s", quoted(file))
	result, err := adopter.Apply(ctx, proposal, file)
	return c.finish(con, result, err, view.Adopted)
}

// finish reports what was done, also when failure cut it short.
func (c *adoptCommand) finish(con *console, result adopt.Result, failure error, layOut func(adopt.Result) string) error {
	if failure == nil {
		return con.printEither(c.JSON, result, func() string { return layOut(result) })
	}
	if len(result.Moves) > 0 {
		con.remark("Stopped after %s. Each has a schedule or a refresh; run this again to go on.", words.Plural(len(result.Moves), "indexer"))
	}
	return failure
}

// adoptingApp is an [adopt.App], which is always asked for its status first.
type adoptingApp struct {
	app     client.App
	unfound error
}

func (a adoptingApp) Status(ctx context.Context) (report.Status, error) {
	if a.unfound != nil {
		return report.Status{}, a.unfound
	}
	return a.app.Summary(1).Do(ctx)
}

func (a adoptingApp) Policy(ctx context.Context) (plan.Policy, error) { return a.app.WholePolicy(ctx) }

// SetPolicy uses force, since an undo takes refreshes away on purpose.
func (a adoptingApp) SetPolicy(ctx context.Context, policy plan.Policy) error {
	_, err := a.app.SetPolicy(policy, true).Do(ctx)
	return err
}
