package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/indexpacer/indexpacer/shared/advise"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/safeurl"
)

type adviseCommand struct {
	SearchEndpoint string `aliases:"endpoint" placeholder:"URL" help:"The search service to read. Default: $$SEARCH_ENDPOINT."`
	JSON           bool   `xor:"format" help:"Print JSON, with every row."`
	Markdown       bool   `xor:"format" help:"Print Markdown."`
	listFlags
	targetFlags
}

func (*adviseCommand) Help() string {
	return `It only reads, with SEARCH_API_KEY or else your Azure login, and needs no deployment. With --url, or with no search endpoint, it prints the app's own advice, which covers the costliest indexers.`
}

func (c *adviseCommand) Run(ctx context.Context, con *console) error {
	advice, err := c.advice(ctx, con)
	switch {
	case err != nil:
		return err
	case c.Markdown:
		return con.print(c.screen().AdviceMarkdown(advice))
	}
	return con.printEither(c.JSON, advice, func() string { return c.screen().Advice(advice) })
}

func (c *adviseCommand) advice(ctx context.Context, con *console) (advise.Report, error) {
	switch {
	case c.SearchEndpoint != "" && c.URL != "":
		return advise.Report{}, usageError{errors.New("give --search-endpoint or --url, not both")}
	case c.SearchEndpoint != "" || c.URL == "" && con.getenv(endpointVariable) != "":
		return c.survey(ctx, con)
	case !c.hasTarget(con):
		return advise.Report{}, usageError{errors.New("name the search service with --search-endpoint or " + endpointVariable)}
	}
	app, err := c.connect(ctx, con)
	if err != nil {
		return advise.Report{}, err
	}
	return app.Advice().Do(ctx)
}

// survey reads the search service from this machine.
func (c *adviseCommand) survey(ctx context.Context, con *console) (advise.Report, error) {
	service, source, err := c.service(con)
	if err != nil {
		return advise.Report{}, err
	}
	client, err := service.Client(con.credentials)
	if err != nil {
		return advise.Report{}, err
	}
	announce(con, service.Endpoint, source)
	progress, erase := con.progress("Reading")
	survey, err := advise.Read(ctx, service.Name, client.Inspector(), advise.Scope{Progress: progress})
	erase()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return advise.Report{}, err
	}
	return advise.Judge(survey), nil
}

// service is the one that the flag names, or else one of those in the settings.
func (c *adviseCommand) service(con *console) (service config.Search, source string, err error) {
	if c.SearchEndpoint == "" {
		service, err = config.LoadSearch(con.getenv, c.serviceName(con))
		return service, endpointVariable, err
	}
	endpoint, err := safeurl.Parse(c.SearchEndpoint)
	if err != nil {
		return service, "", usageError{fmt.Errorf("--search-endpoint: %w", err)}
	}
	suffix := settingsSuffix(con, endpoint.String())
	service, err = config.LoadSearch(config.Getenv([]string{
		endpointVariable + "=" + endpoint.String(),
		"SEARCH_API_KEY=" + con.getenv("SEARCH_API_KEY"+suffix),
		"SEARCH_API_VERSION=" + con.getenv("SEARCH_API_VERSION"+suffix),
	}), "")
	return service, "--search-endpoint", err
}

// settingsSuffix is "_2" for the endpoint in SEARCH_ENDPOINT_2, which has a key of its own.
func settingsSuffix(con *console, endpoint string) string {
	for number := 2; number <= config.MaxServices; number++ {
		suffix := "_" + strconv.Itoa(number)
		if set, err := safeurl.Parse(con.getenv(endpointVariable + suffix)); err == nil && set.String() == endpoint {
			return suffix
		}
	}
	return ""
}
