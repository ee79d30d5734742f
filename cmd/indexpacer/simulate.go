package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
	"github.com/indexpacer/indexpacer/shared/simulate"
)

type simulateCommand struct {
	Trace    []string   `placeholder:"PATH" sep:"none" help:"A CSV trace, a folder of them, or - for stdin. May be repeated. Default: a made, typical week."`
	Overhead []duration `placeholder:"8s" help:"The start-up cost of a run, which the planner must learn. Default: 8s, and 3s,8s,20s for several traces."`
	Slots    int        `default:"6" help:"How many runs execute at once."`
	Quota    duration   `default:"24h" help:"The runtime of one UTC day."`
	Lookback duration   `default:"0s" help:"The source's look-back, in the model and the planner."`
	Policy   string     `placeholder:"FILE" help:"A policy for the planner."`

	NoHints     bool    `help:"Send the requests without their number of documents."`
	ChargeAtEnd bool    `help:"Let the service's usage grow only as runs end."`
	Load        float64 `default:"1" help:"Keep this share of the requests, picked at random."`
	Growth      float64 `default:"1" help:"Play this many times the tenants, each like one of the trace's."`
	Seed        uint64  `default:"1" help:"Seeds the made week and --load."`

	Group     []string `placeholder:"NAME=TRACE,..." sep:"none" help:"Also score these traces together. May be repeated."`
	Estimates bool     `help:"Also check the start ranges in receipts against the true starts, for up to 4,000 requests a case."`
	JSON      bool     `help:"Print JSON."`
	HTML      string   `placeholder:"FILE" help:"Write a page that charts the budget and the waits."`
	Runs      string   `placeholder:"FILE" help:"Write start,indexer for each of the planner's runs."`

	// traceFiles are those that have been read.
	traceFiles []string
}

var (
	usualOverhead = []duration{{8 * time.Second}}
	overheadRange = []duration{{3 * time.Second}, {8 * time.Second}, {20 * time.Second}}
)

// Validate is called by kong.
func (c *simulateCommand) Validate() error {
	switch {
	case slices.ContainsFunc(c.Overhead, func(d duration) bool { return !d.within(0, time.Hour) }):
		return errors.New("--overhead must be from 0s to 1h")
	case c.Slots < 1 || c.Slots > 100:
		return errors.New("--slots must be from 1 to 100")
	case !c.Quota.within(time.Minute, 2400*time.Hour):
		return errors.New("--quota must be from 1m to 2400h")
	case !c.Lookback.within(0, time.Hour):
		return errors.New("--lookback must be from 0s to 1h")
	case !(c.Growth >= 0.01 && c.Growth <= 100):
		return errors.New("--growth must be from 0.01 to 100")
	case c.Load > 0 && c.Load <= 1:
		return nil
	default:
		return errors.New("--load must be above 0 and at most 1")
	}
}

func (c *simulateCommand) Run(ctx context.Context, con *console) error {
	traces, err := c.traces(ctx, con)
	if err != nil {
		return err
	}
	groups, err := parseTraceGroups(c.Group, traces)
	if err != nil {
		return err
	}
	cases, err := c.cases(ctx, con, traces)
	if err != nil {
		return err
	}
	if err := c.checkOutputs(len(cases)); err != nil {
		return err
	}

	progress, erase := con.progress("Simulating")
	results, err := simulate.Compare(ctx, cases, progress)
	erase()
	if err != nil {
		return err
	}
	simulation := view.NewSimulation(results, groups)
	return errors.Join(
		con.printEither(c.JSON, simulation, simulation.Text),
		saveOutput(c.HTML, func(w io.Writer) error { return simulate.WritePage(w, results) }),
		saveOutput(c.Runs, func(w io.Writer) error { return simulate.WriteStarts(w, results[0].Planner.Starts) }),
	)
}

func (c *simulateCommand) cases(ctx context.Context, con *console, traces []simulate.Trace) ([]simulate.Case, error) {
	setup := simulate.Setup{Quota: c.Quota.Duration, Slots: c.Slots, Lookback: c.Lookback.Duration, ChargeAtEnd: c.ChargeAtEnd, NoHints: c.NoHints, Estimates: c.Estimates}
	var err error
	if setup.Policy, err = optionalPolicy(ctx, con, c.Policy); err != nil {
		return nil, err
	}
	overheads := c.Overhead
	if len(overheads) == 0 {
		if overheads = usualOverhead; len(traces) > 1 {
			overheads = overheadRange
		}
	}
	var cases []simulate.Case
	for _, trace := range traces {
		trace = trace.Thinned(c.Load, c.Seed)
		if c.Growth*float64(len(trace.Arrivals)) > simulate.MaxArrivals || c.Growth*float64(len(trace.Indexers())) > simulate.MaxIndexers {
			return nil, fmt.Errorf("--growth takes %s past the limit of %d requests or %d indexers", trace.Name, simulate.MaxArrivals, simulate.MaxIndexers)
		}
		trace = trace.Grown(c.Growth, setup.Policy)
		for _, overhead := range overheads {
			setup.Overhead = overhead.Duration
			cases = append(cases, simulate.Case{Trace: trace, Setup: setup})
		}
	}
	return cases, nil
}

// checkOutputs finds a wrong path before the simulation, not after it.
func (c *simulateCommand) checkOutputs(cases int) error {
	if c.Runs != "" && cases > 1 {
		return errors.New("--runs needs one trace and one --overhead")
	}
	if c.Runs != "" && filepath.Clean(c.Runs) == filepath.Clean(c.HTML) {
		return errors.New("--runs and --html name the same file")
	}
	for _, path := range []string{c.Runs, c.HTML} {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("can't write %q: %w", path, err)
		}
		existing, err := os.Stat(path)
		if err != nil {
			continue
		}
		if existing.IsDir() {
			return fmt.Errorf("can't write %q, which is a folder", path)
		}
		for _, input := range slices.Concat(c.traceFiles, []string{c.Policy}) {
			if read, err := os.Stat(input); err == nil && os.SameFile(existing, read) {
				return fmt.Errorf("won't overwrite %q, which is an input", path)
			}
		}
	}
	return nil
}
