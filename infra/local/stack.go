package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/indexpacer/indexpacer"
	"github.com/indexpacer/indexpacer/infra/local/azurite"
	"github.com/indexpacer/indexpacer/infra/local/beacon"
	"github.com/indexpacer/indexpacer/infra/local/broker"
	"github.com/indexpacer/indexpacer/infra/local/child"
	"github.com/indexpacer/indexpacer/infra/local/demo"
	"github.com/indexpacer/indexpacer/infra/local/display"
	"github.com/indexpacer/indexpacer/infra/local/fastclock"
	"github.com/indexpacer/indexpacer/infra/local/host"
	"github.com/indexpacer/indexpacer/infra/local/node"
	"github.com/indexpacer/indexpacer/shared/bus"
	"github.com/indexpacer/indexpacer/shared/standin"
)

// httpGrace is how long requests in progress may hold up a stop.
const httpGrace = 2 * time.Second

// eventsQueue takes the app's CloudEvents, on the local broker.
const eventsQueue = "indexer-events"

// stack is the parts that have been started.
type stack struct {
	Options
	clock  *fastclock.Clock
	screen *display.Display
	// fail ends the run because a part has died.
	fail context.CancelCauseFunc
	// stops holds a way to stop each part, in order of starting.
	stops []func() error

	// listener is the user's port. Callers wait on it until all is ready.
	listener net.Listener
	url      string
	resumed  bool
	storage  *azurite.Server
	host     *host.Host
	// events is the events queue, or empty if there is none.
	events string
	// standin is nil with a real service, and demo is nil if there is none.
	standin *standin.Model
	demo    *demo.Demo
}

// start brings up every part, with the triggers and the port still quiet. It does first what
// fails fastest.
func (s *stack) start(ctx context.Context) error {
	listener, err := listen(ctx, s.Port)
	if err != nil {
		return err
	}
	s.onStop(func() error { _ = listener.Close(); return nil }) // its server closes it first, if we get that far
	s.listener, s.url = listener, "http://"+listener.Addr().String()
	runtime, err := node.Prepare(ctx, s.Out)
	if err != nil {
		return err
	}
	if s.Dir != "" {
		var release func() error
		if s.resumed, release, err = claimDir(s.Dir); err != nil {
			return err
		}
		s.onStop(release)
	}
	if s.Demo && !s.resumed && s.SearchEndpoint == "" && s.Bus == nil {
		s.demo = demo.Open(s.clock)
	}
	if err := s.startServers(ctx, runtime); err != nil {
		return err
	}
	return s.startHost(ctx)
}

// startServers runs Azurite and, unless there is an outside one, Service Bus.
func (s *stack) startServers(ctx context.Context, runtime *node.Runtime) error {
	var queue *broker.Server
	var starting errgroup.Group
	starting.Go(func() (err error) {
		s.storage, err = azurite.Start(ctx, runtime, s.Dir)
		return err
	})
	if s.Bus == nil {
		if !strings.EqualFold(s.Queue, eventsQueue) {
			s.events = eventsQueue
		}
		starting.Go(func() (err error) {
			queue, err = broker.Start(ctx, runtime, broker.Options{Queue: s.Queue, Events: s.events, Dir: s.Dir})
			return err
		})
	}
	err := starting.Wait()
	if s.storage != nil {
		s.watch(s.storage.Process)
	}
	if queue != nil {
		s.watch(queue.Process)
		s.Bus = &bus.Connection{ConnectionString: broker.ConnectionString(queue.Address), Namespace: queue.Address}
	}
	return err
}

func (s *stack) startHost(ctx context.Context) (err error) {
	searchSettings := []string{"SEARCH_ENDPOINT=" + s.SearchEndpoint}
	if s.SearchEndpoint == "" {
		if searchSettings, err = s.startStandin(ctx); err != nil {
			return err
		}
	}
	busSetting := "ServiceBus=" + s.Bus.ConnectionString
	if s.Bus.ConnectionString == "" {
		busSetting = "ServiceBus__fullyQualifiedNamespace=" + s.Bus.Namespace
	}
	s.host, err = host.Start(ctx, host.Config{
		App:        indexpacer.App,
		Executable: s.Executable,
		Env: slices.Concat(inherited(s.Environ, s.SearchEndpoint != ""), searchSettings, []string{
			busSetting,
			"AzureWebJobsStorage=" + azurite.ConnectionString(s.storage.Address),
			"INDEXPACER_QUEUE=" + s.Queue,
			"INDEXPACER_EVENTS_QUEUE=" + s.events,
			"INDEXPACER_LOOKBACK=" + s.Lookback.String(),
			"INDEXPACER_TICK=" + s.Tick.String(),
			"INDEXPACER_LOG_LEVEL=debug", // the display tells of each request
		}),
		Bus:     *s.Bus,
		Clock:   s.clock,
		Periods: map[string]time.Duration{sampleFunction: s.Tick},
		Log:     s.screen,
	})
	if err != nil {
		return err
	}
	s.onStop(func() error { s.host.Stop(); return nil })
	return nil
}

// publish lets `indexpacer enqueue` and `indexpacer status` find this stack.
func (s *stack) publish() error {
	withdraw, err := beacon.Publish(beacon.Info{URL: s.url, ServiceBus: cmp.Or(s.Bus.ConnectionString, s.Bus.Namespace), Queue: s.Queue})
	if err != nil {
		return fmt.Errorf("announce the local stack to other commands: %w", err)
	}
	s.onStop(func() error { withdraw(); return nil })
	return nil
}

// watch stops a process with the stack, and the stack if the process dies.
func (s *stack) watch(process *child.Process) {
	go func() { s.fail(process.Err()) }()
	s.onStop(func() error {
		select {
		case <-process.Done():
			return nil // its death is why we are stopping
		default:
			return process.Stop()
		}
	})
}

func (s *stack) serve(listener net.Listener, handler http.Handler) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.fail(err)
		}
	}()
	s.onStop(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), httpGrace)
		defer cancel()
		_ = server.Shutdown(ctx) // Close deals with what is left
		return server.Close()
	})
}

func (s *stack) onStop(stop func() error) {
	s.stops = append(s.stops, stop)
}

// stop goes backwards, so that nothing is writing when storage saves.
func (s *stack) stop() error {
	var err error
	for _, stop := range slices.Backward(s.stops) {
		err = errors.Join(err, stop())
	}
	return err
}

func listen(ctx context.Context, port int) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if cause, ok := errors.AsType[*os.SyscallError](err); ok {
		return nil, fmt.Errorf("cannot listen on port %d (%w): stop what is using it, or choose another with --port", port, cause.Err)
	}
	return listener, err
}
