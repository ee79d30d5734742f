package advise_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/shared/advise"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/standin"
)

// site is the stand-in, with some of its replies replaced.
type site struct {
	*standin.Model
	inspector *search.Inspector
	calls     atomic.Int64
	elapsed   atomic.Int64
	// admit, if set, may hold a call up or refuse it.
	admit func() bool
}

// A reply is a body, or a status.
func newSite(t testing.TB, indexers int, replies map[string]any) *site {
	s := &site{}
	s.Model = standin.New(standin.Config{Overhead: 20 * time.Second}, func() time.Time { return noon.Add(time.Duration(s.elapsed.Load())) })
	for i := range indexers {
		s.Add(fmt.Sprint("t", i))
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.calls.Add(1); r.Method != http.MethodGet {
			t.Errorf("%s %s is not a read", r.Method, r.URL)
		}
		now, _ := s.Now()
		w.Header().Set("Date", now.Format(http.TimeFormat))
		if s.admit != nil && !s.admit() {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		switch reply := replies[r.URL.Path].(type) {
		case string:
			_, _ = io.WriteString(w, reply)
		case int:
			w.WriteHeader(reply)
		default:
			s.Handler().ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	client, err := search.NewClient(search.Options{Endpoint: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	s.inspector = client.Inspector()
	return s
}

func (s *site) read(t testing.TB, scope advise.Scope) advise.Survey {
	t.Helper()
	survey, err := advise.Read(t.Context(), "contoso", s.inspector, scope)
	if err != nil {
		t.Fatal(err)
	}
	return survey
}

func TestDefinitionsAreReadWithoutTheirSecrets(t *testing.T) {
	s := newSite(t, 1, map[string]any{
		"/indexers": `{"value":[{"name":"t0","dataSourceName":"db","skillsetName":"set","targetIndexName":"ix","disabled":null,
			"schedule":{"interval":"PT1H30M","startTime":"0001-01-01T00:00:00Z"},"cache":{"storageConnectionString":"AccountKey=SECRET"},
			"parameters":{"batchSize":2,"configuration":{"executionEnvironment":"private"}}},{"name":"odd","schedule":{"interval":"SECRET"}}]}`,
		"/datasources":      `{"value":[{"name":"db","type":"azuresql","credentials":{"connectionString":"SECRET"},"dataChangeDetectionPolicy":null}]}`,
		"/skillsets":        `{"value":[{"name":"set","skills":[{"@odata.type":"#Microsoft.Skills.Custom.WebApiSkill","uri":"https://example.org?code=SECRET","batchSize":1}]}]}`,
		"/knowledgesources": `{"value":[{"name":"ks","azureBlobParameters":{"connectionString":"SECRET","createdResources":{"indexer":"t0"}}}]}`,

		"/indexes('ix')/search.stats": `{"storageSize":3221225472}`,
	})
	survey := s.read(t, advise.Scope{})
	if all, _ := json.Marshal(survey); strings.Contains(string(all), "SECRET") {
		t.Errorf("a secret was kept: %s", all)
	}
	if d := survey.Indexers[0]; d.Cache == nil || d.Parameters.BatchSize != 2 || survey.Skills["set"][0].BatchSize != 1 || !strings.Contains(survey.Notes[0], `"odd"`) {
		t.Errorf("%+v", survey)
	}
	got := outline(advise.Judge(survey))
	for _, want := range []string{"no_change_detection", "private_environment", "3.0 GB", `Knowledge source "ks"`} {
		if !strings.Contains(got, want) || survey.Indexers[0].Schedule.Interval != 90*time.Minute {
			t.Errorf("no %q in %s", want, got)
		}
	}
}

func TestWhatCannotBeReadBecomesANote(t *testing.T) {
	t.Parallel()
	s := newSite(t, 5, map[string]any{
		"/skillsets": http.StatusForbidden, "/knowledgesources": http.StatusNotFound,
		"/indexers('t1')/search.status": "<html>", "/indexers('t2')/search.status": http.StatusNotFound,
	})
	survey := s.read(t, advise.Scope{})
	if len(survey.Histories) != 3 || len(survey.Notes) != 2 || !strings.HasPrefix(survey.Notes[0], "1 of 5 indexers' histories") || !strings.Contains(survey.Notes[1], "403") {
		t.Errorf("%d histories, and notes %q", len(survey.Histories), survey.Notes)
	}
	_, err := advise.Read(t.Context(), "", newSite(t, 5, map[string]any{"/indexers": http.StatusForbidden}).inspector, advise.Scope{})
	if !errors.Is(err, advise.ErrUnreadable) {
		t.Errorf("with no list: %v", err)
	}
}

func TestThrottlingLosesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, 120, nil)
	s.Throttle(2, http.StatusServiceUnavailable)
	last := 0.0
	survey := s.read(t, advise.Scope{Progress: func(done float64) {
		if last == 0 {
			s.Throttle(2, http.StatusTooManyRequests)
		}
		last = done
	}})
	if len(survey.Histories) != 120 || len(survey.Sources) != 120 || len(survey.IndexSizes) != 120 || len(survey.Notes) > 0 || last != 1 {
		t.Errorf("%d histories, %d sources, progress %v, notes %q", len(survey.Histories), len(survey.Sources), last, survey.Notes)
	}
}

func TestReadingStopsWhenEveryCallFails(t *testing.T) {
	s := newSite(t, 500, nil)
	survey := s.read(t, advise.Scope{Progress: func(float64) { s.Throttle(1000, http.StatusForbidden) }})
	if calls := s.calls.Load(); calls > 200 || len(survey.Notes) != 2 {
		t.Errorf("%d calls, and notes %q", calls, survey.Notes)
	}
}

func TestTheAdvisorReadsTheCostliestOnceForAll(t *testing.T) {
	s := newSite(t, 1000, nil)
	s.Fail("t999", standin.Fault{})
	for range 3 {
		_ = s.RunOutside("t999")
		s.elapsed.Add(int64(time.Minute))
	}
	advisor := advise.NewAdvisor("contoso", s.inspector)
	var pages sync.WaitGroup
	for range 5 {
		pages.Go(func() {
			report, err := advisor.Advise(t.Context(), map[string]time.Duration{"t999": time.Minute})
			if err != nil || report.Examined != 300 || !strings.HasPrefix(outline(report), "failing 60/60: t999") || !strings.Contains(report.Notes[0], "300 likely costliest of 1000") {
				t.Errorf("%+v, %v", report, err)
			}
		})
	}
	pages.Wait()
	once := s.calls.Load()
	if once > 700 {
		t.Errorf("five pages took %d calls", once)
	}
	s.elapsed.Add(int64(16 * time.Minute))
	_, _ = s.inspector.Stats(t.Context()) // which sets the clock
	if _, err := advisor.Advise(t.Context(), nil); err != nil || s.calls.Load() < 2*once {
		t.Errorf("an old report was not read again: %v", err)
	}
}
