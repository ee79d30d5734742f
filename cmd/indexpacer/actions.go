package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/functions/control"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/request"
)

const needsControlKey = " A deployed app needs " + controlKeyVariable + "."

// act asks the app to take an action, and prints what came of it.
func act(ctx context.Context, con *console, app appClient, asJSON bool, verb, target string) error {
	body, err := json.Marshal(control.Target{Indexer: target})
	if err != nil {
		return err
	}
	return reportFrom(ctx, con, app, asJSON, http.MethodPut, "/api/control/"+verb, body, func(p *page, done ledger.Action) {
		p.row("Done: " + done.Result + ".")
	})
}

// someIndexers is what pause and resume take.
type someIndexers struct {
	Pattern string `arg:"" optional:"" name:"indexer" help:"A name, or a pattern with * and ? in quotes."`
	All     bool   `help:"Every indexer, present and future."`
	reportFlags
}

func (c someIndexers) act(ctx context.Context, con *console, verb string) error {
	if c.All == (c.Pattern != "") {
		return usageError{errors.New("give a name or a pattern, or else --all")}
	}
	if strings.EqualFold(c.Pattern, "all") {
		// Taken as a name, it would seem to work and do nothing.
		return usageError{errors.New(`use --all for every indexer, or "al?" for one that is named all`)}
	}
	app, err := c.connect(con)
	if err != nil {
		return err
	}
	return act(ctx, con, app, c.JSON, verb, cmp.Or(c.Pattern, "*"))
}

type pauseCommand struct{ someIndexers }

func (*pauseCommand) Help() string {
	return `Requests are still taken, and runs in flight go on. With all paused, indexpacer only watches.` + needsControlKey + `

  indexpacer pause tenant-42
  indexpacer pause "trial-*"
  indexpacer pause --all`
}

func (c *pauseCommand) Run(ctx context.Context, con *console) error { return c.act(ctx, con, "pause") }

type resumeCommand struct{ someIndexers }

func (*resumeCommand) Help() string {
	return `The latest pause or resume that matches a name decides, so you can pause all and then resume a few.` + needsControlKey
}

func (c *resumeCommand) Run(ctx context.Context, con *console) error {
	return c.act(ctx, con, "resume")
}

// oneIndexer is what expedite, cancel and forget take.
type oneIndexer struct {
	Indexer string `arg:"" help:"An indexer's name, and not a pattern."`
	reportFlags
}

// AfterApply is called by the parser, once it has found every argument.
func (c *oneIndexer) AfterApply() (err error) {
	c.Indexer, err = request.IndexerName(c.Indexer)
	return err
}

func (c *oneIndexer) act(ctx context.Context, con *console, verb string) error {
	app, err := c.connect(con)
	if err != nil {
		return err
	}
	return act(ctx, con, app, c.JSON, verb, c.Indexer)
}

type expediteCommand struct{ oneIndexer }

func (*expediteCommand) Help() string {
	return "It applies to the requests that wait now. Their run may use the headroom, and any back-off ends. A pause or a cap still holds." + needsControlKey
}

func (c *expediteCommand) Run(ctx context.Context, con *console) error {
	return c.act(ctx, con, "expedite")
}

type cancelCommand struct{ oneIndexer }

func (*cancelCommand) Help() string {
	return `The requests fail with the reason "cancelled", and "indexpacer retry INDEXER" brings them back. A run in flight can't be stopped.` + needsControlKey
}

func (c *cancelCommand) Run(ctx context.Context, con *console) error {
	return c.act(ctx, con, "cancel")
}

type forgetCommand struct {
	oneIndexer
	Yes bool `short:"y" help:"Don't ask first."`
}

func (*forgetCommand) Help() string {
	return "It erases the indexer's row, receipts, runs and usage, which can't be undone. Nothing in the search service changes. Cancel any waiting requests first." + needsControlKey
}

func (c *forgetCommand) Run(ctx context.Context, con *console) error {
	if file, isFile := con.stdin.(*os.File); !c.Yes && (!isFile || !term.IsTerminal(int(file.Fd()))) {
		return usageError{errors.New("forget can't be undone, and there is no terminal to ask on: add --yes")}
	}
	app, err := c.connect(con)
	if err != nil {
		return err
	}
	if !c.Yes {
		if err := confirm(ctx, con, "Erase the receipts, runs and usage of "+c.Indexer+" for good?"); err != nil {
			return err
		}
	}
	return act(ctx, con, app, c.JSON, "forget", c.Indexer)
}

var errDeclined = errors.New("nothing was changed")

// confirm fails unless the user says yes.
func confirm(ctx context.Context, con *console, question string) error {
	fmt.Fprint(con.stderr, question+" [y/N] ")
	answer, err := readInput(ctx, con, "-", func(r io.Reader) (string, error) {
		lines := bufio.NewScanner(r)
		lines.Scan()
		return strings.ToLower(strings.TrimSpace(lines.Text())), lines.Err()
	})
	if err == nil && answer != "y" && answer != "yes" {
		return errDeclined
	}
	return err
}

type actionsCommand struct {
	listFlags
	reportFlags
}

func (*actionsCommand) Help() string {
	return "It lists the latest 200, newest first. A key names nobody, so BY is what the caller said: for a command, the user's login name."
}

func (c *actionsCommand) Run(ctx context.Context, con *console) error {
	return printAnswer(ctx, con, c.reportFlags, http.MethodGet, "/api/actions", nil, func(p *page, list api.ActionList) {
		if len(list.Actions) == 0 {
			p.row("No action is on record.")
			return
		}
		p.row("AT (UTC)", "BY", "ACTION", "TARGET", "RESULT")
		firstRows(p, c.listFlags, list.Actions, func(action ledger.Action) {
			p.row(utcTime(action.At), cmp.Or(action.By, "-"), action.Action, cmp.Or(firstFew(strings.Fields(action.Target)), "-"), action.Result)
		})
	})
}
