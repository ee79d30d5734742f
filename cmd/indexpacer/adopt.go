package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/indexpacer/indexpacer/shared/adopt"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/doctor"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/words"
)

type adoptCommand struct {
	Globs    []string `arg:"" optional:"" name:"glob" help:"Indexers' names, in which * is any text and ? any character."`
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
	globs, err := newPicker(c.Globs)
	if err != nil {
		return usageError{err}
	}
	service, err := config.LoadSearch(con.getenv, c.serviceName(con))
	if err != nil {
		return err
	}
	c.Service = service.Name // the app's first service may be another
	adopter, err := c.adopter(con, service)
	if err != nil {
		return err
	}
	if c.Undo != "" {
		return c.undo(ctx, con, adopter, globs)
	}
	proposal, err := adopter.Propose(ctx, globs.picks)
	if err == nil {
		err = globs.allMatched("of " + service.Name)
	}
	switch {
	case err != nil:
		return err
	case !c.Apply || len(proposal.Moves) == 0:
		return c.propose(con, proposal)
	}
	file := cmp.Or(c.UndoFile, "adopted-"+service.Name+".json")
	fmt.Fprintf(con.stderr, "To go back: indexpacer adopt --undo %q\n", file)
	result, err := adopter.Apply(ctx, proposal, file)
	return c.finish(con, result, err, `Adopted %s. If you keep the policy in a file, replace it with what "indexpacer policy show" prints.`)
}

func (c *adoptCommand) undo(ctx context.Context, con *console, adopter *adopt.Adopter, globs *picker) error {
	journal, err := adopt.ReadJournal(c.Undo, adopter.Endpoint)
	if err != nil {
		return err
	}
	for _, move := range journal.Moves {
		globs.picks(move.Indexer)
	}
	if err := globs.allMatched("in " + c.Undo); err != nil {
		return err
	}
	result, err := adopter.Undo(ctx, c.Undo, globs.picks)
	return c.finish(con, result, err, "Restored the schedule of %s.")
}

func (c *adoptCommand) adopter(con *console, service config.Search) (*adopt.Adopter, error) {
	if service.APIVersion != "" && !strings.HasSuffix(service.APIVersion, "-preview") {
		return nil, errors.New("SEARCH_API_VERSION must be a preview, or unset: other versions leave an indexer's cache out, and an update could lose it")
	}
	client, err := service.Client(config.AzureCredentials)
	if err != nil {
		return nil, err
	}
	// The app is first needed for its policy, so schedules can come back without it.
	connect := sync.OnceValues(func() (appClient, error) { return c.connect(con) })
	return &adopt.Adopter{
		Search: client, Endpoint: service.Endpoint, Sleep: sleep,
		Say: func(text string) { fmt.Fprintln(con.stderr, words.Printable(text)) },
		Policy: func(ctx context.Context) (plan.Policy, error) {
			app, err := connect()
			if err == nil {
				err = c.checkPaces(ctx, app, service)
			}
			if err != nil {
				return plan.Policy{}, err
			}
			return c.wholePolicy(ctx, app)
		},
		SetPolicy: func(ctx context.Context, policy plan.Policy) error {
			app, _ := connect() // the policy has just been read
			text, err := config.FormatPolicy(policy)
			if err == nil {
				// An undo takes refreshes away on purpose.
				_, err = app.call(ctx, http.MethodPut, "/api/control/policy?force=true", text, new(plan.Policy))
			}
			return err
		},
	}, nil
}

// checkPaces makes sure that refreshes will run in place of the schedules.
func (c *adoptCommand) checkPaces(ctx context.Context, app appClient, service config.Search) error {
	var status report.Status
	if _, err := app.call(ctx, http.MethodGet, "/api/status", nil, &status); err != nil {
		return err
	}
	address, _ := url.Parse(app.url) // it has just been called
	heartbeat := doctor.Heartbeat(status.Heartbeat, status.Now)
	switch {
	case status.Service != service.Name:
		return fmt.Errorf("the app paces %s, but SEARCH_ENDPOINT is %s", status.Service, service.Name)
	case !c.Apply:
		return nil
	case search.IsLoopback(address.Hostname()) && !service.Loopback:
		return errors.New("an app on this machine can't stand in for a real service's schedules: name a deployed one")
	case heartbeat.Verdict != doctor.OK || !status.Budget.Known:
		return errors.New(`the app is not reading the budget, so it would run no refresh: see "indexpacer doctor"`)
	}
	return nil
}

// wholePolicy refuses a policy that this build would store with keys missing.
func (c *adoptCommand) wholePolicy(ctx context.Context, app appClient) (plan.Policy, error) {
	var policy plan.Policy
	raw, err := app.call(ctx, http.MethodGet, "/api/policy", nil, &policy)
	if err != nil {
		return policy, err
	}
	strict := json.NewDecoder(bytes.NewReader(raw))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(plan.Policy)); err != nil {
		return policy, fmt.Errorf("the app's policy is newer than this build, so use the app's version of indexpacer: %w", err)
	}
	return policy, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

var ruleChanges = map[adopt.RuleChange]string{
	adopt.Added:   "a new rule, with its present terms",
	adopt.Amended: "its own rule",
	adopt.Kept:    "a rule that has a refresh already",
}

func (c *adoptCommand) propose(con *console, proposal adopt.Proposal) error {
	if c.JSON {
		return printJSON(con.stdout, proposal)
	}
	var p page
	if len(proposal.Moves) > 0 {
		p.row("INDEXER", "SCHEDULE", "REFRESH", "BY")
	}
	for _, move := range proposal.Moves {
		p.row(move.Indexer, move.Schedule.Interval, config.FormatDuration(move.Refresh()), ruleChanges[move.Rule])
	}
	listSkipped(&p, proposal.Skipped)
	unscheduled := proposal.Matched - len(proposal.Moves) - len(proposal.Skipped)
	p.section(fmt.Sprintf("%s matched: %d to adopt, %d left alone, %d with no schedule.", words.Plural(proposal.Matched, "indexer"), len(proposal.Moves), len(proposal.Skipped), unscheduled))
	if len(proposal.Moves) > 0 {
		p.row("Nothing was changed. To go ahead, add --apply.")
	}
	return p.print(con.stdout)
}

func listSkipped(p *page, skipped []adopt.Skip) {
	if len(skipped) > 0 {
		p.section("Left alone")
	}
	for _, skip := range skipped {
		p.row("  "+skip.Indexer, skip.Reason)
	}
}

// finish reports what was done, also when failure cut it short.
func (c *adoptCommand) finish(con *console, result adopt.Result, failure error, summary string) error {
	if failure != nil {
		if len(result.Moves) > 0 {
			fmt.Fprintf(con.stderr, "Stopped after %s. Each has a schedule or a refresh; run this again to go on.\n", words.Plural(len(result.Moves), "indexer"))
		}
		return failure
	}
	if c.JSON {
		return printJSON(con.stdout, result)
	}
	var p page
	listSkipped(&p, result.Skipped)
	p.section(fmt.Sprintf(summary, words.Plural(len(result.Moves), "indexer")))
	return p.print(con.stdout)
}
