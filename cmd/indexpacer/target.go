package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/client"
	"github.com/indexpacer/indexpacer/functions/dashboard"
	"github.com/indexpacer/indexpacer/infra/local/beacon"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/safeurl"
)

// The variables that say where a command goes.
const (
	urlVariable      = "INDEXPACER_URL"
	serviceVariable  = "INDEXPACER_SERVICE"
	endpointVariable = "SEARCH_ENDPOINT"
)

// targetFlags is embedded by each command that talks to an app.
type targetFlags struct {
	URL     string `help:"The Function App's address. Default: $$INDEXPACER_URL, or else a running \"indexpacer local\"." placeholder:"URL"`
	Service string `help:"Which search service, if the app paces several. Default: $$INDEXPACER_SERVICE, or else the first." placeholder:"NAME"`
}

// target is where a command goes. It has an app, a queue or both.
type target struct {
	// source says how it was chosen.
	source string
	app    client.App
	queue  *config.Queue
}

// connect finds the app for a command that covers one search service, and says
// which if there are others.
func (f targetFlags) connect(ctx context.Context, con *console) (client.App, error) {
	app, err := f.connectAll(con)
	if err != nil || app.Service != "" {
		return app, err
	}
	if services := app.KnownServices(ctx); len(services) > 1 {
		con.remark("This is for service %s only. --service picks another: %s.", services[0], strings.Join(services[1:], ", "))
	}
	return app, nil
}

// connectAll finds the app, and says which it is.
func (f targetFlags) connectAll(con *console) (client.App, error) {
	found, err := f.find(con)
	if err != nil {
		return client.App{}, err
	}
	place := found.app.URL
	if found.app.Service != "" {
		place += ", service " + found.app.Service
	}
	announce(con, place, found.source)
	return found.app, nil
}

func announce(con *console, place, source string) { con.remark("Target: %s (%s)", place, source) }

// namesApp reports whether the user has given an app's address.
func (f targetFlags) namesApp(con *console) bool { return f.URL != "" || con.getenv(urlVariable) != "" }

// hasTarget is for commands that can do without an app.
func (f targetFlags) hasTarget(con *console) bool {
	_, err := beacon.Find()
	return err == nil || f.namesApp(con)
}

func (f targetFlags) serviceName(con *console) string {
	return cmp.Or(f.Service, con.getenv(serviceVariable))
}

// find takes the flag, then the variable, then a running local.
func (f targetFlags) find(con *console) (found target, err error) {
	switch address := con.getenv(urlVariable); {
	case f.URL != "":
		found, err = deployed(con, "--url", f.URL)
	case address != "":
		found, err = deployed(con, urlVariable, address)
	default:
		found, err = runningLocal()
	}
	return f.withService(con, found, err)
}

// findSender is find for sending, which can also go straight to the queue that
// the environment names.
func (f targetFlags) findSender(con *console) (found target, err error) {
	if f.URL != "" {
		return f.find(con)
	}
	queue, err := config.LoadQueue(con.getenv)
	switch address := con.getenv(urlVariable); {
	case err != nil:
		return target{}, err
	case !queue.IsSet():
		return f.find(con)
	case address != "":
		found, err = deployed(con, urlVariable, address)
	}
	found.source, found.queue = "ServiceBus", &queue
	return f.withService(con, found, err)
}

// withService puts a mistake on the command line before any error in finding the target.
func (f targetFlags) withService(con *console, found target, findErr error) (_ target, err error) {
	if found.app.Service, err = request.ServiceName(f.serviceName(con)); err != nil {
		return target{}, usageError{err}
	}
	return found, findErr
}

func deployed(con *console, source, address string) (target, error) {
	endpoint, err := safeurl.Parse(address)
	if err != nil {
		return target{}, fmt.Errorf("%s: %w", source, err)
	}
	key := strings.TrimSpace(con.getenv(client.KeyVariable))
	return target{source: source, app: client.App{
		// The dashboard's address is the one that people have at hand.
		URL:        strings.TrimSuffix(strings.TrimSuffix(endpoint.String(), dashboard.Path), "/api"),
		Key:        key,
		ControlKey: cmp.Or(strings.TrimSpace(con.getenv(client.ControlKeyVariable)), key),
	}}, nil
}

func runningLocal() (target, error) {
	info, err := beacon.Find()
	if errors.Is(err, beacon.ErrNotRunning) {
		return target{}, fmt.Errorf(`no target: start "indexpacer local", or name a deployed app with --url or %s`, urlVariable)
	}
	queue := config.Queue{Name: info.Queue, Namespace: info.ServiceBus}
	if strings.Contains(info.ServiceBus, "=") {
		queue = config.Queue{Name: info.Queue, ConnectionString: info.ServiceBus}
	}
	return target{source: "indexpacer local", app: client.App{URL: info.URL}, queue: &queue}, err
}
