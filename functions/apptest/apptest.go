// Package apptest runs the real handler for tests, on loopback, with the memory
// store, the search stand-in and a clock that moves only when told.
package apptest

import (
	"bytes"
	"cmp"
	"context"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/functions"
	"github.com/indexpacer/indexpacer/shared/advise"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/standin"
)

// Noon is when every App begins.
var Noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

// App paces a service called contoso, with the default settings.
type App struct {
	*httptest.Server
	Search *standin.Model
	Engine pacer.Fleet

	tb         testing.TB
	mu         sync.Mutex
	now        time.Time
	log        bytes.Buffer
	beforeRead func(context.Context) error
}

// Start serves an app whose search service has the given indexers.
func Start(tb testing.TB, indexers ...string) *App {
	tb.Helper()
	return StartServices(tb, []string{"contoso"}, indexers...)
}

// StartServices serves an app with several search services, each of which has
// the given indexers. Search is the first.
func StartServices(tb testing.TB, services []string, indexers ...string) *App {
	tb.Helper()
	app, advisors := &App{tb: tb, now: Noon}, map[string]*advise.Advisor{}
	for _, name := range services {
		model := standin.New(standin.Config{Overhead: 20 * time.Second}, app.Now)
		model.Add(indexers...)
		app.Search = cmp.Or(app.Search, model)
		engine := pacer.New(pacer.Config{
			Service:  name,
			Store:    store{ledger.NewMemory(), app},
			Search:   model,
			Defaults: plan.Defaults{Lookback: plan.DefaultLookback, RunsAtOnce: plan.DefaultRunsAtOnce},
			Tick:     time.Minute,
			Wake:     func(context.Context, time.Duration) error { return nil },
		})
		advisors[name] = advise.NewAdvisor(name, inspector(tb, model))
		app.Engine = append(app.Engine, engine)
	}
	app.Server = httptest.NewServer(functions.App{Fleet: app.Engine, Advisors: advisors, Log: zerolog.New(logWriter{app})})
	tb.Cleanup(app.Close)
	return app
}

// inspector reads the stand-in over HTTP, which alone serves its definitions.
func inspector(tb testing.TB, service *standin.Model) *search.Inspector {
	tb.Helper()
	server := httptest.NewServer(service.Handler())
	tb.Cleanup(server.Close)
	client, err := search.NewClient(search.Options{Endpoint: server.URL})
	if err != nil {
		tb.Fatal(err)
	}
	return client.Inspector()
}

// Now is the search service's time.
func (a *App) Now() time.Time {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.now
}

// Skip moves the clock, and fires no timer.
func (a *App) Skip(d time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.now = a.now.Add(d)
}

// Tick lets minutes pass, with a sample at the end of each.
func (a *App) Tick(minutes int) {
	a.tb.Helper()
	for range minutes {
		a.Skip(time.Minute)
		if err := a.Engine.Sample(a.tb.Context()); err != nil {
			a.tb.Fatal(err)
		}
	}
}

// Log is what invocations have logged.
func (a *App) Log() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.log.String()
}

// BeforeRead has hook, unless it is nil, watch or fail each read of a stored row.
func (a *App) BeforeRead(hook func(context.Context) error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.beforeRead = hook
}

type logWriter struct{ app *App }

func (w logWriter) Write(line []byte) (int, error) {
	w.app.mu.Lock()
	defer w.app.mu.Unlock()
	return w.app.log.Write(line)
}

type store struct {
	ledger.Store
	app *App
}

func (s store) Get(ctx context.Context, in ledger.Partition, key string) (ledger.Row, error) {
	s.app.mu.Lock()
	hook := s.app.beforeRead
	s.app.mu.Unlock()
	if hook != nil {
		if err := hook(ctx); err != nil {
			return ledger.Row{}, err
		}
	}
	return s.Store.Get(ctx, in, key)
}
