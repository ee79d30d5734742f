package dashboard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/functions"
	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/functions/dashboard"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/standin"
)

const (
	apiKey     = "reads_0a1b=="
	controlKey = "controls-2c3d=="
)

// site is the real handler behind a stand-in for the host's key check.
type site struct {
	*apptest.App
	tb  testing.TB
	url string
	// locked asks for keys, and down fails every call for data.
	locked, down atomic.Bool
}

func newSite(tb testing.TB, others ...*pacer.Pacer) *site {
	tb.Helper()
	findChromium(tb)
	s := &site{App: apptest.Start(tb), tb: tb}
	handler, _ := s.Config.Handler.(functions.App)
	handler.Fleet = append(pacer.Fleet{s.Engine[0]}, others...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, wanted, other := r.Header.Get("X-Functions-Key"), apiKey, controlKey
		if r.Method == http.MethodPut {
			wanted, other = other, wanted
		}
		if where := r.RequestURI + r.Referer(); strings.Contains(where, apiKey[:8]) || strings.Contains(where, controlKey[:8]) {
			tb.Errorf("a key is in the URL %s", where)
		}
		if sent == other {
			tb.Errorf("%s %s came with the other function's key", r.Method, r.URL)
		}
		switch {
		case strings.HasPrefix(r.URL.Path, dashboard.Path):
			handler.ServeHTTP(w, r)
		case s.down.Load():
			w.WriteHeader(http.StatusBadGateway)
		case s.locked.Load() && sent != wanted:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			handler.ServeHTTP(w, r)
		}
	}))
	tb.Cleanup(server.Close)
	s.url = server.URL + dashboard.Path
	return s
}

// change gives each indexer some work, and asks for its run.
func (s *site) change(work time.Duration, indexers ...string) {
	s.tb.Helper()
	s.Search.Add(indexers...)
	requests := make([]request.Request, len(indexers))
	for i, name := range indexers {
		s.Search.Change(name, 10, work)
		requests[i].Indexer = name
	}
	_, err := s.Engine.Submit(s.tb.Context(), requests)
	must(s.tb, err)
}

// breakDown fails an indexer's requests for good, which takes half an hour.
func (s *site) breakDown(indexer, message string) {
	s.tb.Helper()
	s.Search.Add(indexer)
	s.Search.Fail(indexer, standin.Fault{Message: message})
	s.change(time.Minute, indexer)
	s.Tick(30)
}

// ordinaryDay leaves one indexer in each state, named for it.
func ordinaryDay(tb testing.TB) *site {
	tb.Helper()
	s := newSite(tb)
	s.Search.Add("failed", "idle", "running", "waiting")
	s.Search.Spend(6 * time.Hour)
	s.Tick(1)
	s.change(4*time.Minute, "idle")
	s.breakDown("failed", "The data source refused the credentials")
	s.change(time.Hour, "running")
	s.Tick(2)
	s.change(time.Minute, "waiting")
	return s
}

// crowd has this many indexers waiting. If days is above 0, that many have closed,
// and today has a sample for nearly every minute.
func crowd(tb testing.TB, indexers, days int) *site {
	tb.Helper()
	s := newSite(tb)
	if days > 0 {
		s.Skip(12 * time.Hour)
		for range days {
			s.Tick(1)
			s.Skip(24*time.Hour - time.Minute)
		}
		s.Tick(23 * 60)
	}
	names := make([]string, indexers)
	for i := range names {
		names[i] = fmt.Sprint("tenant-", i+1)
	}
	s.Search.Add(names...)
	s.Tick(1)
	s.change(time.Minute, names...)
	return s
}
