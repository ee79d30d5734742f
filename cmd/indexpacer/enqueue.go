package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/words"
)

type enqueueCommand struct {
	Indexers  []string `arg:"" optional:"" name:"indexer" help:"Indexers whose sources have changed, or quoted patterns with * and ?. With none, or \"-\", a list is read from stdin."`
	File      string   `short:"f" placeholder:"FILE" help:"A list of indexers: names, a table with an \"indexer\" column, or JSON."`
	ID        string   `placeholder:"TEXT" help:"Your own id for the request, by which to look up its receipt."`
	Documents uint     `placeholder:"N" help:"About how many documents changed."`
	Priority  string   `placeholder:"LEVEL" help:"high, normal or low."`
	Wait      bool     `short:"w" help:"Return only when every change is searchable or has failed."`
	Timeout   string   `placeholder:"TIME" help:"Wait at most this long, such as 10m. The requests stay in line. Implies --wait."`
	JSON      bool     `help:"Print each request's indexer, id and receipt URL as JSON, and with --wait its state."`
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

// sentRequest is a request that is known to be durable.
type sentRequest struct {
	Service string `json:"service,omitempty"`
	Indexer string `json:"indexer"`
	ID      string `json:"id"`
	URL     string `json:"url"`
	// The outcome is filled in by --wait.
	State  report.State       `json:"state,omitempty"`
	Reason string             `json:"reason,omitempty"`
	Detail string             `json:"detail,omitempty"`
	Run    *report.ServingRun `json:"run,omitempty"`
	// date is known only when the app has answered.
	date time.Time
}

func (c *enqueueCommand) Run(ctx context.Context, con *console) error {
	timeout, err := c.timeout()
	if err != nil {
		return usageError{err}
	}
	wait := c.Wait || timeout > 0
	wanted, err := c.gather(ctx, con)
	if err != nil {
		return err
	}
	to, err := c.findSender(con)
	if err != nil {
		return err
	}
	if to.app.url == "" && (wait || len(wanted.patterns) > 0) {
		return fmt.Errorf("--wait and patterns need the app as well as its queue: give --url or set %s", urlVariable)
	}
	// While a request is on the queue, a reused id shows an earlier use's receipt.
	if wait {
		to.queue = nil
	}
	if to.queue != nil {
		announce(con, fmt.Sprintf("queue %s at %s", to.queue.Name, cmp.Or(to.queue.Namespace, to.app.url)), to.source)
	} else {
		announce(con, to.app.url, to.source)
	}
	requests, err := wanted.expand(ctx, to.app)
	if err != nil {
		return err
	}
	sent, err := send(ctx, con, to, requests)
	if err != nil || !wait {
		return errors.Join(err, c.printReceipts(con, sent))
	}
	fmt.Fprintf(con.stderr, "Sent %s.\n", words.Plural(len(sent), "request"))
	if err := awaitOutcomes(ctx, con, to.app, sent, timeout); err != nil {
		return errors.Join(err, c.printOutcomes(con, sent))
	}
	return errors.Join(c.printOutcomes(con, sent), verdict(sent))
}

// timeout is zero for none.
func (c *enqueueCommand) timeout() (time.Duration, error) {
	if c.Timeout == "" {
		return 0, nil
	}
	timeout, err := config.ParseDuration(c.Timeout)
	switch {
	case err != nil:
		return 0, fmt.Errorf("--timeout: %w", err)
	case timeout == 0:
		return 0, errors.New("--timeout must be above 0; leave it out to wait without limit")
	}
	return timeout, nil
}

func (c *enqueueCommand) printReceipts(con *console, sent []sentRequest) error {
	if len(sent) == 0 {
		return nil
	}
	if c.JSON {
		return printJSON(con.stdout, sent)
	}
	var urls strings.Builder
	for _, one := range sent {
		urls.WriteString(one.URL + "\n")
	}
	fmt.Fprintf(con.stderr, "Sent %s. Follow progress at:\n", words.Plural(len(sent), "request"))
	_, err := io.WriteString(con.stdout, urls.String())
	return err
}

func (c *enqueueCommand) printOutcomes(con *console, sent []sentRequest) error {
	if c.JSON {
		return printJSON(con.stdout, sent)
	}
	var p page
	for _, one := range sent {
		detail := cmp.Or(one.Detail, one.Reason)
		if run := one.Run; run != nil {
			detail = words.Plural(run.Items, "item")
			if len(run.Errors) > 0 {
				detail += fmt.Sprintf(", %d failed, such as %s: %s", max(run.FailedItems, len(run.Errors)), run.Errors[0].Key, run.Errors[0].Message)
			} else if run.FailedItems > 0 {
				detail += fmt.Sprintf(", %d failed", run.FailedItems)
			}
		}
		p.row(one.Indexer, one.State, detail)
	}
	return p.print(con.stdout)
}
