package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strconv"

	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/functions"
	"github.com/indexpacer/indexpacer/infra/local/child"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/wiring"
)

type serveCommand struct{}

func (serveCommand) Help() string {
	return `The Functions host starts this, as host.json says. It listens on 127.0.0.1 at FUNCTIONS_CUSTOMHANDLER_PORT and logs JSON to stdout.

It needs SEARCH_ENDPOINT, AzureWebJobsStorage and ServiceBus in the environment. To try indexpacer on this machine, use "local" instead.`
}

func (serveCommand) Run(ctx context.Context, con *console) error {
	child.ExitWithParent()
	settings, err := config.Load(con.getenv)
	if err != nil {
		return err
	}
	fleet, advisors, err := wiring.Fleet(settings, con.credentials)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(settings.Port)))
	if err != nil {
		return fmt.Errorf("FUNCTIONS_CUSTOMHANDLER_PORT: %w", err)
	}
	log := zerolog.New(zerolog.SyncWriter(con.stdout)).Level(settings.LogLevel).With().Timestamp().Logger()
	log.Info().Str("event", "listening").Str("service", settings.Services[0].Name).
		Stringer("address", listener.Addr()).Str("version", version()).Msg("the handler is ready")

	var handler http.Handler = functions.App{Fleet: fleet, Advisors: advisors, Settings: settings, Credentials: con.credentials, Log: log}
	if con.getenv("WEBSITE_SITE_NAME") == "" {
		handler = functions.RefuseWebPages(handler)
	}
	return functions.Serve(ctx, listener, handler)
}
