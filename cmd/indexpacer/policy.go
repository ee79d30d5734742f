package main

import (
	"context"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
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
	con.remark("The policy is valid, and has %s.", words.Plural(len(policy.Rules), "rule"))
	return printPolicy(con, policy)
}

type policyApplyCommand struct {
	policyFile
	Force bool `help:"Apply it even if an indexer that a rule refreshes by name would lose its refresh."`
	reportFlags
}

func (*policyApplyCommand) Help() string {
	return "It takes effect at once, with no deployment." + needsControlKey
}

func (c *policyApplyCommand) Run(ctx context.Context, con *console) error {
	policy, err := readInput(ctx, con, c.File, config.ReadPolicy)
	if err != nil {
		return err
	}
	app, err := c.connect(ctx, con)
	if err != nil {
		return err
	}
	return show(ctx, con, c.JSON, app.SetPolicy(policy, c.Force), func(stored plan.Policy) string {
		return "Applied a policy of " + words.Plural(len(stored.Rules), "rule") + ".\n"
	})
}

type policyShowCommand struct{ reportFlags }

func (c *policyShowCommand) Run(ctx context.Context, con *console) error {
	app, err := c.connect(ctx, con)
	if err != nil {
		return err
	}
	policy, raw, err := app.Policy().DoRaw(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return con.printJSON(raw)
	}
	return printPolicy(con, policy)
}

func printPolicy(con *console, policy plan.Policy) error {
	text, err := config.FormatPolicy(policy)
	if err != nil {
		return err
	}
	return con.print(view.Lines(string(text)))
}

// optionalPolicy reads the file that a --policy flag names, if it was given.
func optionalPolicy(ctx context.Context, con *console, path string) (*plan.Policy, error) {
	if path == "" {
		return nil, nil
	}
	policy, err := readInput(ctx, con, path, config.ReadPolicy)
	return &policy, err
}
