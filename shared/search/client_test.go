package search_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/indexpacer/indexpacer/shared/search"
)

const (
	apiKey    = "test-key-0123456789"
	goodStats = `{"indexersRuntime":{"usedSeconds":1,"remainingSeconds":2,"beginningTime":"2026-06-01T00:00:00Z","endingTime":"2026-06-02T00:00:00Z"}}`
)

// server counts the requests that reach its handler.
type server struct {
	*httptest.Server
	calls atomic.Int32
}

func serve(t testing.TB, handler http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.calls.Add(1)
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) client(t testing.TB, apiVersion string) *search.Client {
	client, err := search.NewHastyClient(search.Options{Endpoint: s.URL + "/", APIKey: apiKey, APIVersion: apiVersion}, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// inTurn answers each request with the next handler, and stays with the last.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var turn atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(turn.Add(1)), len(handlers))-1](w, r)
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestNewClientChecksItsOptions(t *testing.T) {
	for endpoint, want := range map[string]string{
		"https://a.example":           "",
		"http://127.0.0.1:1":          "",
		"http://[::1]:1":              "",
		"http://LOCALHOST:1":          "",
		"http://a.example":            "must begin with https",
		"http://localhost.example":    "must begin with https",
		"http://127.0.0.1.example":    "must begin with https",
		"https://u:hunter2@a.example": "no password",
		"https://a.example?hunter2":   "no password",
		"hunter2":                     "not a URL",
		"ftp://a.example":             "must begin with https",
	} {
		_, err := search.NewClient(search.Options{Endpoint: endpoint, APIKey: apiKey})
		if got := fmt.Sprint(err); (err == nil) != (want == "") || !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: %v, want %q", endpoint, err, want)
		}
	}
	if _, err := search.NewClient(search.Options{Endpoint: "https://a.example"}); err == nil {
		t.Error("a remote service was accepted with no way to sign in")
	}
}

func TestReadsAreRetried(t *testing.T) {
	s := serve(t, inTurn(hangUp, reply(503, ""), reply(200, goodStats)))
	if got, err := s.client(t, "").Runtime(t.Context()); err != nil || got.Remaining != 2*time.Second || s.calls.Load() != 3 {
		t.Errorf("%+v, %v after %d calls", got, err, s.calls.Load())
	}
}

func TestReadsGiveUp(t *testing.T) {
	for name, test := range map[string]struct {
		handler http.HandlerFunc
		calls   int32
		want    search.Error
	}{
		"after three tries":      {reply(502, "<p>bad\ngateway</p>"), 3, search.Error{Status: 502, Message: "<p>bad gateway</p>"}},
		"when told to wait":      {reply(429, `{"error":{"message":"slow"}}`, "Retry-After", "30"), 1, search.Error{Status: 429, Message: "slow", RetryAfter: 30 * time.Second}},
		"when told to wait long": {reply(503, "", "Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT"), 1, search.Error{Status: 503, RetryAfter: 24 * time.Hour}},
		"when refused":           {reply(403, `{"error":{"message":"bad `+apiKey+`"}}`), 1, search.Error{Status: 403, Message: "bad ***"}},
	} {
		s := serve(t, test.handler)
		_, err := s.client(t, "").Status(t.Context(), "a")
		if got, ok := errors.AsType[*search.Error](err); !ok || *got != test.want || s.calls.Load() != test.calls {
			t.Errorf("%s: %v after %d calls", name, err, s.calls.Load())
		}
	}
}

func TestCallsThatHangAreCutShort(t *testing.T) {
	s := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	client, err := search.NewHastyClient(search.Options{Endpoint: s.URL}, 10*time.Millisecond)
	if err != nil {
		t.Fatal(err)
	}
	_, readErr := client.Runtime(t.Context())
	for _, err := range []error{readErr, client.Run(t.Context(), "a")} {
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want a deadline", err)
		}
	}
}

func TestRunIsSentOnce(t *testing.T) {
	for name, test := range map[string]struct {
		handler http.HandlerFunc
		status  int // 0 when the outcome is unknown
	}{
		"conflict":        {reply(409, ""), 409},
		"throttled":       {reply(429, "", "Retry-After", "1"), 429},
		"overloaded":      {reply(503, ""), 503},
		"internal error":  {reply(500, ""), 0},
		"gateway timeout": {reply(504, ""), 0},
		"reply lost":      {hangUp, 0},
	} {
		// net/http replays a request only on a connection that it has used before.
		s := serve(t, inTurn(reply(200, goodStats), test.handler, reply(202, "")))
		client := s.client(t, "")
		if _, err := client.Runtime(t.Context()); err != nil {
			t.Fatal(err)
		}
		if err := client.Run(t.Context(), "a"); err == nil || search.StatusOf(err) != test.status || s.calls.Load() != 2 {
			t.Errorf("%s: %v after %d runs", name, err, s.calls.Load()-1)
		}
	}
}

func TestTheKeyStaysOnItsHost(t *testing.T) {
	other := serve(t, reply(200, `{"value":[]}`))
	link := func(to string) http.HandlerFunc {
		return reply(200, `{"value":[],"@odata.nextLink":"`+to+`/indexers"}`)
	}
	for name, handler := range map[string]http.HandlerFunc{
		"redirect":        reply(307, "", "Location", other.URL),
		"link":            link(other.URL),
		"schemeless link": link(strings.TrimPrefix(other.URL, "http:")),
		"link with a user": func(w http.ResponseWriter, r *http.Request) {
			link(strings.Replace(other.URL, "//", "//"+r.Host+"@", 1))(w, r)
		},
	} {
		if _, err := serve(t, handler).client(t, "").Indexers(t.Context()); err == nil || other.calls.Load() > 0 {
			t.Errorf("%s: %v, and the other server had %d calls", name, err, other.calls.Load())
		}
	}
}

func TestNamesStayText(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		const want = "/indexers('a%27%27%29%2F..%2Fb%3Fc=%23%25')/search.run?api-version=" + search.DefaultAPIVersion
		if r.RequestURI != want || r.Method != http.MethodPost || r.Header.Get("api-key") != apiKey {
			t.Errorf("got %s %s\nwant POST %s", r.Method, r.RequestURI, want)
		}
		w.WriteHeader(http.StatusAccepted)
	})
	if err := s.client(t, "").Run(t.Context(), "a')/../b?c=#%"); err != nil {
		t.Error(err)
	}
}

func TestRepliesThatMakeNoSense(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"can't be read":      reply(200, "<html>sign in</html>"),
		"not a list":         reply(200, "{}"),
		"no end after":       reply(200, `{"value":[],"@odata.nextLink":"/indexers"}`),
		"larger than 32 MiB": reply(200, strings.Repeat(" ", 33<<20)),
	} {
		if _, err := serve(t, handler).client(t, "").Indexers(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnErrorSetsTheClockToo(t *testing.T) {
	date := time.Date(2031, 2, 3, 4, 5, 6, 0, time.UTC)
	client := serve(t, reply(404, "", "Date", date.Format(http.TimeFormat))).client(t, "")
	_, err := client.Indexer(t.Context(), "a")
	if now, synced := client.Now(); search.StatusOf(err) != 404 || !synced || now.Sub(date).Abs() > time.Minute {
		t.Errorf("%v; now %v, synced %v", err, now, synced)
	}
}

// scopeCredential's token is the scope that was asked for.
type scopeCredential struct{}

func (scopeCredential) GetToken(_ context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: strings.Join(options.Scopes, " "), ExpiresOn: time.Now().Add(time.Hour)}, nil
}

func TestEntraToken(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer https://search.azure.com/.default" || r.Header.Get("api-key") != "" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	client, err := search.NewClient(search.Options{Endpoint: s.URL, Credential: scopeCredential{}})
	if err == nil {
		err = client.Run(t.Context(), "a")
	}
	if err != nil {
		t.Error(err)
	}
}
