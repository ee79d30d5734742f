package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/functions"
	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/infra/local/child"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/search"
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
	fleet, err := wiring.Fleet(settings, config.AzureCredentials)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(settings.Port)))
	if err != nil {
		return fmt.Errorf("FUNCTIONS_CUSTOMHANDLER_PORT: %w", err)
	}
	log := zerolog.New(zerolog.SyncWriter(con.stdout)).With().Timestamp().Logger()
	log.Info().Str("event", "listening").Str("service", settings.Services[0].Name).
		Stringer("address", listener.Addr()).Str("version", version()).Msg("the handler is ready")

	var handler http.Handler = functions.App{Fleet: fleet, Settings: settings, Credentials: config.AzureCredentials, Log: log}
	if con.getenv("WEBSITE_SITE_NAME") == "" {
		handler = refuseWebPages(handler)
	}
	return serve(ctx, listener, handler)
}

// serve runs until ctx ends, then gives invocations in flight a moment to finish.
// Nothing depends on that: any step can die halfway without harm.
func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	const grace = 3 * time.Second
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: time.Hour}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if err := server.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

// refuseWebPages is for a handler outside Azure. It asks for no key, and any page
// in the user's browser can reach loopback, directly or by DNS rebinding.
func refuseWebPages(next http.Handler) http.Handler {
	var crossOrigin http.CrossOriginProtection
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !search.IsLoopback((&url.URL{Host: r.Host}).Hostname()) || crossOrigin.Check(r) != nil {
			_ = reply.NewProblem(http.StatusForbidden, "only programs on this machine may call").Write(w) // a Problem always encodes
			return
		}
		next.ServeHTTP(w, r)
	})
}
