package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mattn/go-colorable"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/client"
	"github.com/indexpacer/indexpacer/infra/local"
	"github.com/indexpacer/indexpacer/shared/bus"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/safeurl"
)

// Calls to the stand-in are free, so its runs can be reported within seconds.
const standinTick = 2 * time.Second

type localCommand struct {
	Port           int       `default:"7071" help:"Port of the HTTP API, on loopback. 0 picks a free one."`
	Dir            string    `type:"path" placeholder:"DIR" help:"Keep the tables, the queue and the stand-in here across restarts."`
	Tick           *duration `placeholder:"DURATION" help:"How often the budget is sampled (default: 2s, or 1m with --search-endpoint)."`
	Lookback       *duration `placeholder:"DURATION" help:"How long after a request its run may start (default: 30s)."`
	Policy         string    `placeholder:"FILE" help:"Apply this policy file at the start."`
	SearchEndpoint string    `placeholder:"URL" help:"Pace this real search service, by SEARCH_API_KEY or your Azure login. Runs spend its quota."`
	ServiceBus     string    `placeholder:"CONNECTION" help:"Use an outside Service Bus: a connection string, or a namespace's host name for your Azure login."`
	Queue          string    `placeholder:"NAME" help:"The queue's name (default: indexer-requests)."`
	NoDemo         bool      `help:"Skip the demo."`
}

// Validate is called by kong.
func (c *localCommand) Validate() error {
	switch {
	case c.Port > math.MaxUint16:
		return errors.New("--port must be from 0 to 65535")
	case c.Tick != nil && !c.Tick.within(time.Millisecond, 24*time.Hour):
		return errors.New("--tick must be from 1ms to 24h")
	case c.Lookback != nil && !c.Lookback.within(0, 24*time.Hour):
		return errors.New("--lookback must be from 0s to 24h")
	}
	return nil
}

func (c *localCommand) Run(ctx context.Context, con *console) error {
	options := local.Options{
		Port: c.Port, Dir: c.Dir, Demo: !c.NoDemo,
		Tick: c.Tick.or(standinTick), Lookback: c.Lookback.or(plan.DefaultLookback),
		Environ: os.Environ(), Out: con.stdout,
	}
	otherQueue, _ := config.LoadQueue(con.getenv) // only whether it is set matters
	options.OtherTarget = otherQueue.IsSet() || con.getenv(urlVariable) != ""
	if file, ok := con.stdout.(*os.File); ok && isTerminal(file) && con.getenv("NO_COLOR") == "" && con.getenv("TERM") != "dumb" {
		options.Out, options.Colour = colorable.NewColorable(file), true
	}
	if err := cmp.Or(c.readSearch(&options), c.readQueue(con, &options)); err != nil {
		return usageError{err}
	}
	policy, err := optionalPolicy(ctx, con, c.Policy)
	if err = cmp.Or(err, findSelf(&options)); err != nil {
		return err
	}
	if policy != nil {
		options.Configure = func(ctx context.Context, url string) error {
			_, err := client.App{URL: url}.SetPolicy(*policy, false).Do(ctx)
			return err
		}
	}
	return local.Run(ctx, options)
}

func (c *localCommand) readSearch(options *local.Options) error {
	if c.SearchEndpoint == "" {
		return nil
	}
	endpoint, err := safeurl.Parse(c.SearchEndpoint)
	if err != nil {
		return fmt.Errorf("--search-endpoint: %w", err)
	}
	options.SearchEndpoint, options.Tick = endpoint.String(), c.Tick.or(time.Minute)
	return nil
}

// readQueue checks the flags by the rules of the settings that they stand for.
func (c *localCommand) readQueue(con *console, options *local.Options) error {
	connection := "ServiceBus__fullyQualifiedNamespace="
	if strings.Contains(c.ServiceBus, "=") {
		connection = "ServiceBus="
	}
	queue, err := config.LoadQueue(config.Getenv([]string{connection + c.ServiceBus, "INDEXPACER_QUEUE=" + c.Queue}))
	if err != nil {
		return fmt.Errorf("--service-bus and --queue: %w", err)
	}
	options.Queue = queue.Name
	if queue.IsSet() {
		options.Bus = new(bus.Connection)
		*options.Bus, err = queue.Connection(con.credentials)
	}
	return err
}

// findSelf works out how to run this program again, for the handler and in advice.
func findSelf(options *local.Options) (err error) {
	options.Command = os.Args[0]
	if strings.Contains(os.Args[0], string(filepath.Separator)+"go-build") {
		options.Command = "go run ./cmd/indexpacer"
	}
	options.Executable, err = os.Executable()
	return err
}
