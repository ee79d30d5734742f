// Package functions is the custom handler: the HTTP server that the Functions
// host calls. Each function has a folder, with its function.json and a thin
// handler. This package finds the handler and runs it. It touches only the
// listener that it is given, and the log.
package functions

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/google/uuid"
	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/advise"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
)

// The host ends a handler with SIGKILL, so each invocation ends itself first.
const (
	// triggerTimeout is well inside a batch's five-minute lock, which is never
	// renewed, and inside functionTimeout in host.json.
	triggerTimeout = 2 * time.Minute
	httpTimeout    = time.Minute
)

const invocationHeader = "X-Azure-Functions-InvocationId"

// App serves every function, and the host's ping.
type App struct {
	Fleet pacer.Fleet
	// Advisors has one for each service of Fleet, by name.
	Advisors map[string]*advise.Advisor
	// Settings and Credentials are what Fleet was built from, for /api/checks.
	Settings    config.Settings
	Credentials config.Credentials
	Log         zerolog.Logger
}

func (app App) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/" {
		return
	}
	route, problem := find(w, r)
	if problem != nil {
		_ = problem.Write(w) // a Problem always encodes
		return
	}
	app.invoke(route, w, r)
}

// invoke runs a route's handler under a deadline, with a logger in the context.
func (app App) invoke(rt route, w http.ResponseWriter, r *http.Request) {
	id, err := uuid.Parse(r.Header.Get(invocationHeader))
	if err != nil {
		id = uuid.New()
	}
	log := app.Log.With().Str("function", rt.function).Stringer("invocation", id).Logger()

	ctx, timeout := r.Context(), httpTimeout
	if rt.trigger {
		timeout = triggerTimeout
	}
	if rt.method != http.MethodGet {
		// A caller who hangs up must not leave a run reserved but never started.
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(log.WithContext(ctx), timeout)
	defer cancel()

	if err := app.guarded(rt.handle, w, r.WithContext(ctx)); err != nil {
		problem := explain(err, id)
		if problem.Status >= http.StatusInternalServerError && !errors.Is(err, context.Canceled) {
			log.Error().Str("event", "invocation_failed").Err(err).Msg("the invocation failed")
			w.Header().Set("Retry-After", "5")
		}
		_ = problem.Write(w) // a Problem always encodes
	}
}

var errPanic = errors.New("panic")

// guarded turns a panic into the failure of this one invocation.
func (app App) guarded(handle handler, w http.ResponseWriter, r *http.Request) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v\n%s", errPanic, cause, debug.Stack())
		}
	}()
	return handle(app, w, r)
}

// explain keeps what storage or the search service said for the log alone.
func explain(err error, invocation uuid.UUID) *reply.Problem {
	if problem, ok := errors.AsType[*reply.Problem](err); ok {
		return problem
	}
	if refusal, ok := errors.AsType[*pacer.RefusedError](err); ok {
		return reply.NewProblem(http.StatusUnprocessableEntity, refusal.Error())
	}
	if errors.Is(err, ledger.ErrNewerFormat) {
		return reply.NewProblem(http.StatusInternalServerError, err.Error())
	}
	status, what := http.StatusServiceUnavailable, "the app could not finish, most likely because storage or the search service did not answer"
	if errors.Is(err, errPanic) {
		status, what = http.StatusInternalServerError, "the app has a fault"
	}
	return reply.NewProblem(status, fmt.Sprintf("%s. Trying again is safe. The cause is in its log, under invocation %s", what, invocation))
}
