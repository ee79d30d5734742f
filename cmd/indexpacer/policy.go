package main

import (
	"context"
	"fmt"
	"net/http"

	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/words"
)

type policyCommand struct {
	Check policyCheckCommand `cmd:"" help:"Check a policy file and print it as it is understood. Needs no app."`
	Apply policyApplyCommand `cmd:"" help:"Check a policy file and store it in place of the current policy."`
	Show  policyShowCommand  `cmd:"" help:"Print the stored policy."`
}

func (*policyCommand) Help() string {
	return `A policy is optional. The first rule that matches an indexer applies:

  rules:
    - match: "gold-*"
      priority: high
      weight: 4
    - match: "{tenant}-docs"
      dailyCap: 30m`
}

type policyFile struct {
	File string `arg:"" help:"The policy, in YAML or JSON, or \"-\" for stdin."`
}

type policyCheckCommand struct{ policyFile }

func (c *policyCheckCommand) Run(ctx context.Context, con *console) error {
	policy, err := readInput(ctx, con, c.File, config.ReadPolicy)
	if err != nil {
		return err
	}
	fmt.Fprintf(con.stderr, "The policy is valid, and has %s.\n", words.Plural(len(policy.Rules), "rule"))
	return printPolicy(con, policy)
}

type policyApplyCommand struct {
	policyFile
	Force bool `help:"Apply it even if an indexer that a rule refreshes by name would lose its refresh."`
	reportFlags
}

func (*policyApplyCommand) Help() string {
	return "It takes effect at once, with no deployment. A deployed app needs INDEXPACER_CONTROL_KEY."
}

func (c *policyApplyCommand) Run(ctx context.Context, con *console) error {
	policy, err := readInput(ctx, con, c.File, config.ReadPolicy)
	if err != nil {
		return err
	}
	text, err := config.FormatPolicy(policy)
	if err != nil {
		return err
	}
	path := "/api/control/policy"
	if c.Force {
		path += "?force=true"
	}
	return printAnswer(ctx, con, c.reportFlags, http.MethodPut, path, text, func(p *page, stored plan.Policy) {
		p.row("Applied a policy of " + words.Plural(len(stored.Rules), "rule") + ".")
	})
}

type policyShowCommand struct{ reportFlags }

func (c *policyShowCommand) Run(ctx context.Context, con *console) error {
	app, err := c.connect(con)
	if err != nil {
		return err
	}
	var policy plan.Policy
	raw, err := app.call(ctx, http.MethodGet, "/api/policy", nil, &policy)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(con.stdout, raw)
	}
	return printPolicy(con, policy)
}

func printPolicy(con *console, policy plan.Policy) error {
	text, err := config.FormatPolicy(policy)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(con.stdout, printableLines(string(text)))
	return err
}
