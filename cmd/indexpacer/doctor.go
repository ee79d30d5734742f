package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/client"
	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/doctor"
	"github.com/indexpacer/indexpacer/shared/words"
)

type doctorCommand struct {
	targetFlags
	JSON bool `help:"Print the result as JSON."`
}

func (*doctorCommand) Help() string {
	return `Given an app, it asks the app to check the search service, tables and queues as its own identity.

Given SEARCH_ENDPOINT, it checks that service from this machine, as you, which works before anything is deployed. With AzureWebJobsStorage and ServiceBus set too, it checks those.

It starts no run and changes nothing. It exits with 1 if a check fails; a warning does not count.`
}

// storageSettings show that the environment is an app's, and so should be whole.
var storageSettings = []string{"AzureWebJobsStorage", "AzureWebJobsStorage__accountName", "AzureWebJobsStorage__tableServiceUri", "AzureWebJobsStorage__blobServiceUri"}

func (c *doctorCommand) Run(ctx context.Context, con *console) error {
	var examinations []view.Examination
	direct := con.getenv(endpointVariable) != ""
	if !direct || c.namesApp(con) {
		app, err := c.connect(ctx, con)
		if err != nil {
			return fmt.Errorf("%w; or set SEARCH_ENDPOINT to check a search service from this machine", err)
		}
		examinations = append(examinations, view.Examination{From: "the app", Report: c.askApp(ctx, app)})
	}
	if direct {
		examinations = append(examinations, view.Examination{From: "this machine", Report: c.examineHere(ctx, con)})
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return cmp.Or(con.printEither(c.JSON, examinations, func() string { return view.Examinations(examinations) }), failedChecks(examinations))
}

func failedChecks(examinations []view.Examination) error {
	failures := 0
	for _, e := range examinations {
		for _, finding := range e.Findings {
			if finding.Verdict == doctor.Failed {
				failures++
			}
		}
	}
	if failures > 0 {
		return errors.New(words.Plural(failures, "check") + " failed")
	}
	return nil
}

func failure(check string, err error, fix string) doctor.Report {
	return doctor.Report{Findings: []doctor.Finding{{Check: check, Verdict: doctor.Failed, Detail: err.Error(), Fix: fix}}}
}

func (c *doctorCommand) askApp(ctx context.Context, app client.App) doctor.Report {
	report, err := app.Checks().Do(ctx)
	if err == nil && len(report.Findings) == 0 {
		err = client.ErrNotOurs
	}
	if err != nil {
		return failure("app", err, "Check the address and the key, and that the package is deployed. If the handler can't start, Application Insights has its reason.")
	}
	return report
}

func (c *doctorCommand) examineHere(ctx context.Context, con *console) doctor.Report {
	const fix = "Correct what it names. docs/settings.md lists the settings."
	service, err := config.LoadSearch(con.getenv, c.serviceName(con))
	if err != nil {
		return failure("settings", err, fix)
	}
	if !slices.ContainsFunc(storageSettings, func(name string) bool { return con.getenv(name) != "" }) {
		return doctor.ExamineSearch(ctx, service, con.credentials)
	}
	settings, err := config.Load(con.getenv)
	if err != nil {
		return failure("settings", err, fix)
	}
	return doctor.Examine(ctx, settings, service.Name, con.credentials)
}
