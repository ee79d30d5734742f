package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/sender"
	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/words"
)

// The exit codes of --wait, besides exitFailure for a failed request.
const (
	exitItemErrors = 3
	exitTimeout    = 4
)

type enqueueCommand struct {
	Indexers  []string  `arg:"" optional:"" name:"indexer" help:"Indexers whose sources have changed, or quoted patterns with * and ?. With none, or \"-\", a list is read from stdin."`
	File      string    `short:"f" placeholder:"FILE" help:"A list of indexers: names, a table with an \"indexer\" column, or JSON."`
	ID        string    `placeholder:"TEXT" help:"Your own id for the request, by which to look up its receipt."`
	Documents int       `placeholder:"N" help:"About how many documents changed."`
	Priority  string    `placeholder:"LEVEL" help:"high, normal or low."`
	Wait      bool      `short:"w" help:"Return only when every change is searchable or has failed."`
	Timeout   *duration `placeholder:"TIME" help:"Wait at most this long, such as 10m. The requests stay in line. Implies --wait."`
	JSON      bool      `help:"Print each request's indexer, id and receipt URL as JSON, and with --wait its state."`
	targetFlags
}

func (*enqueueCommand) Help() string {
	return `It prints the URL of each request's receipt. Asking twice is always safe.

It sends to the queue that ServiceBus or ServiceBus__fullyQualifiedNamespace names, or else to that of a running "indexpacer local". Given --url, --wait, or INDEXPACER_URL and no queue, it posts to the app with INDEXPACER_KEY.

With --wait it prints how each request ended, and exits with 0 if all were served, 1 if any failed, 3 if a run reported failed items, or 4 on --timeout.

  indexpacer enqueue tenant-42
  indexpacer enqueue tenant-42 --id upload-7 --documents 120 --priority high
  indexpacer enqueue "trial-*" --wait --timeout 30m
  indexpacer enqueue --file tenants.csv`
}

// Validate is called by kong.
func (c *enqueueCommand) Validate() error {
	if c.Timeout != nil && c.Timeout.Duration == 0 {
		return errors.New("--timeout must be above 0; leave it out to wait without limit")
	}
	return nil
}

func (c *enqueueCommand) waits() bool { return c.Wait || c.Timeout.or(0) > 0 }

func (c *enqueueCommand) Run(ctx context.Context, con *console) error {
	wanted, err := c.gather(ctx, con)
	if err != nil {
		return err
	}
	to, err := c.destination(con, wanted)
	if err != nil {
		return err
	}
	requests, err := wanted.expand(ctx, to.app)
	if err != nil {
		return err
	}
	sent, err := send(ctx, con, to, requests)
	switch {
	case len(sent) == 0:
		return err
	case err != nil || !c.waits():
		if !c.JSON {
			con.remark("Sent %s. Follow progress at:", words.Plural(len(sent), "request"))
		}
		return errors.Join(err, con.printEither(c.JSON, sent, func() string { return view.Receipts(sent) }))
	}
	con.remark("Sent %s.", words.Plural(len(sent), "request"))
	if err = sender.Await(ctx, to.app, sent, c.Timeout.or(0), con.say); err == nil {
		err = verdict(sent)
	}
	return errors.Join(con.printEither(c.JSON, sent, func() string { return view.Outcomes(sent) }), err)
}

// destination finds the target, and says which it is.
func (c *enqueueCommand) destination(con *console, wanted wishes) (target, error) {
	to, err := c.findSender(con)
	switch {
	case err != nil:
		return target{}, err
	case to.app.URL == "" && (c.waits() || len(wanted.patterns) > 0):
		return target{}, fmt.Errorf("--wait and patterns need the app as well as its queue: give --url or set %s", urlVariable)
	// While a request is on the queue, a reused id shows an earlier use's receipt.
	case to.queue == nil || c.waits():
		to.queue = nil
		announce(con, to.app.URL, to.source)
	default:
		announce(con, fmt.Sprintf("queue %s at %s", to.queue.Name, cmp.Or(to.queue.Namespace, to.app.URL)), to.source)
	}
	return to, nil
}

func send(ctx context.Context, con *console, to target, requests []request.Request) ([]sender.Sent, error) {
	progress, erase := con.progress("Sending")
	defer erase()
	if to.queue == nil {
		return sender.Post(ctx, to.app, requests, progress)
	}
	queue, err := to.queue.Open(con.credentials)
	if err != nil {
		return nil, err
	}
	defer queue.Close(ctx)
	return sender.Enqueue(ctx, queue, to.app, requests, progress)
}

// verdict is the worst outcome, or nil if all were served.
func verdict(sent []sender.Sent) error {
	counts := map[report.State]int{}
	for _, r := range sent {
		counts[r.State]++
	}
	all := words.Plural(len(sent), "request")
	switch pending := counts[report.Waiting] + counts[report.Running]; {
	case counts[report.Failed] > 0:
		return fmt.Errorf(`%d of %s failed: "indexpacer retry" puts them back in line`, counts[report.Failed], all)
	case pending > 0:
		return exitError{exitTimeout, fmt.Errorf("timed out with %d of %s still in line", pending, all)}
	case counts[report.Served] < len(sent):
		return exitError{exitItemErrors, fmt.Errorf("for %d of %s, the run reported failed items", len(sent)-counts[report.Served], all)}
	}
	return nil
}
