// Command indexpacer paces Azure AI Search indexers within the service's daily
// runtime budget. It is both the Functions custom handler and the command line.
// This package reads flags and files, and picks the calls to make. Under
// internal/, client makes them, and view turns their results into text.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"reflect"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
	"github.com/indexpacer/indexpacer/shared/config"
)

// commands is the command list. Each has a Run method, which may take a
// context.Context that ends on Ctrl-C, and a *console.
type commands struct {
	Local  localCommand  `cmd:"" group:"Get started:" help:"Run the whole app on this machine, beginning with a short demo. Needs Node.js."`
	Doctor doctorCommand `cmd:"" group:"Get started:" help:"Check a set-up, and say how to fix what is wrong. Starts no run."`
	Adopt  adoptCommand  `cmd:"" group:"Get started:" help:"Replace indexers' own schedules with paced refreshes, or go back."`

	Enqueue enqueueCommand `cmd:"" group:"Send and follow requests:" help:"Ask for indexers to be run."`
	Status  statusCommand  `cmd:"" group:"Send and follow requests:" help:"Show the budget, what is running, and what waits and why."`
	Explain explainCommand `cmd:"" group:"Send and follow requests:" help:"Say why an indexer or a file is not searchable yet, and when it will be."`
	Plan    planCommand    `cmd:"" group:"Send and follow requests:" help:"Show what should start now, later today and after the reset."`
	History historyCommand `cmd:"" group:"Send and follow requests:" help:"List an indexer's runs."`
	Failed  failedCommand  `cmd:"" group:"Send and follow requests:" help:"List failed requests and rejected messages, with their causes."`

	Pause    pauseCommand    `cmd:"" group:"Steer:" help:"Keep indexers from starting."`
	Resume   resumeCommand   `cmd:"" group:"Steer:" help:"Let paused indexers start again."`
	Expedite expediteCommand `cmd:"" group:"Steer:" help:"Put an indexer's waiting requests first in line."`
	Cancel   cancelCommand   `cmd:"" group:"Steer:" help:"Fail an indexer's waiting requests."`
	Retry    retryCommand    `cmd:"" group:"Steer:" help:"Put failed requests back in line."`
	Forget   forgetCommand   `cmd:"" group:"Steer:" help:"Erase a departed tenant's indexer from the records."`
	Policy   policyCommand   `cmd:"" group:"Steer:" help:"Check, store or print the rules for tenants."`
	Actions  actionsCommand  `cmd:"" group:"Steer:" help:"List who paused, cancelled or changed what."`

	Usage    usageCommand    `cmd:"" group:"Make the budget go further:" help:"Show runtime and cost by tenant, indexer or day."`
	Advise   adviseCommand   `cmd:"" group:"Make the budget go further:" help:"Find where a search service wastes indexer runtime, and what to change."`
	Capacity capacityCommand `cmd:"" group:"Make the budget go further:" help:"Work out whether a load fits the quota, and how much more would."`
	Export   exportCommand   `cmd:"" group:"Make the budget go further:" help:"Write the last week's requests and measured costs as a trace."`
	Simulate simulateCommand `cmd:"" group:"Make the budget go further:" help:"Compare the planner with schedules and triggers on a simulated week."`

	Serve      serveCommand      `cmd:"" group:"Other:" help:"Run the custom handler, for the Functions host."`
	Completion completionCommand `cmd:"" group:"Other:" help:"Print the script that gives your shell tab completion."`
	Version    versionCommand    `cmd:"" group:"Other:" help:"Print the version of this build."`
}

// The exit codes besides 0.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() { os.Exit(runProcess(config.AzureCredentials)) }

// runProcess runs the command line that this process was given.
func runProcess(credentials config.Credentials) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)
	return run(ctx, os.Args[1:], &console{os.Stdin, os.Stdout, os.Stderr, config.Getenv(os.Environ()), credentials})
}

// run executes one command line and returns its exit code.
func run(ctx context.Context, args []string, con *console) int {
	helped := false
	parser := kong.Must(&commands{},
		kong.Name("indexpacer"),
		kong.Description("Run Azure AI Search indexers when their sources change, within the service's daily runtime budget."),
		kong.Writers(con.stdout, con.stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
		kong.Exit(func(int) { helped = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(con),
		kong.KindMapper(reflect.Int, kong.MapperFunc(decodeCount)),
	)
	if line := con.getenv("COMP_LINE"); line != "" {
		completeLine(ctx, con, parser.Model.Node, line)
		return 0
	}
	command, err := parser.Parse(respell(args))
	switch {
	case helped:
		return 0
	case err != nil:
		err = usageError{err}
	default:
		err = command.Run()
	}
	return exitCode(ctx, con, err)
}

// exitCode also prints the error, unless it is only that of an interruption.
func exitCode(ctx context.Context, con *console, err error) int {
	if err == nil {
		return 0
	}
	if ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx))) {
		return exitInterrupted
	}
	fmt.Fprintln(con.stderr, errorPrefix+view.Lines(err.Error()))
	if errors.As(err, new(usageError)) {
		fmt.Fprintln(con.stderr, "Run it with --help for usage.")
		return exitUsage
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitFailure
}

// respell takes the ways in which other programs are asked for help and version.
func respell(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help":
		return slices.Concat(args[1:], []string{"--help"})
	case args[0] == "--version":
		return slices.Concat([]string{"version"}, args[1:])
	}
	return args
}

const errorPrefix = "indexpacer: "

// usageError is a mistake on the command line itself.
type usageError struct{ error }

// exitError is an outcome that a script can tell by its exit code.
type exitError struct {
	code int
	error
}
