// Package adopttest gives the search stand-in whole definitions that can be
// updated, for tests. It listens on loopback.
package adopttest

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"testing"

	"github.com/indexpacer/indexpacer/shared/standin"
)

// Definition is an indexer as JSON.
type Definition = map[string]any

// Service replaces a definition whole, under its ETag, as Azure does.
type Service struct {
	*httptest.Server
	// BeforeUpdate may answer an update with a status in place of the service.
	// AfterUpdate may lose the reply in the same way. Zero lets it pass.
	BeforeUpdate, AfterUpdate func(name string) (status int)
	// KnowledgeSources is the reply to a listing of them, if it is set.
	KnowledgeSources string

	model       *standin.Model
	mu          sync.Mutex
	definitions map[string]Definition
	version     int
}

var definitionPath = regexp.MustCompile(`^/indexers\('([^']+)'\)$`)

// Start serves the model.
func Start(tb testing.TB, model *standin.Model) *Service {
	pass := func(string) int { return 0 }
	s := &Service{model: model, definitions: map[string]Definition{}, BeforeUpdate: pass, AfterUpdate: pass}
	s.Server = httptest.NewServer(s)
	tb.Cleanup(s.Close)
	return s
}

// Every is a definition with a schedule.
func Every(interval string) Definition {
	return Definition{"schedule": map[string]any{"interval": interval, "startTime": "2026-01-01T00:07:00Z"}}
}

// Set creates or replaces an indexer, or with nil deletes it.
func (s *Service) Set(name string, definition Definition) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.set(name, maps.Clone(definition))
}

func (s *Service) set(name string, definition Definition) {
	old := s.definitions[name]
	if s.definitions[name] = definition; definition == nil {
		s.model.Delete(name)
		return
	}
	if old == nil {
		s.model.Add(name)
	}
	if definition["encryptionKey"] == nil {
		definition["encryptionKey"] = old["encryptionKey"]
	}
	s.version++
	definition["name"], definition["@odata.etag"] = name, fmt.Sprintf(`"0x%X"`, s.version)
	s.model.SetScheduled(name, definition["schedule"] != nil)
}

// Get is the stored definition, without its ETag.
func (s *Service) Get(name string) Definition {
	s.mu.Lock()
	defer s.mu.Unlock()
	definition := maps.Clone(s.definitions[name])
	delete(definition, "@odata.etag")
	return definition
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/knowledgesources" && s.KnowledgeSources != "" {
		_, _ = io.WriteString(w, s.KnowledgeSources)
		return
	}
	match := definitionPath.FindStringSubmatch(r.URL.Path)
	if match == nil {
		s.model.Handler().ServeHTTP(w, r)
		return
	}
	now, _ := s.model.Now()
	w.Header().Set("Date", now.Format(http.TimeFormat))
	if r.Method == http.MethodPut {
		w.WriteHeader(s.update(match[1], r))
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.definitions[match[1]] == nil {
		w.WriteHeader(http.StatusNotFound)
	}
	_ = json.NewEncoder(w).Encode(s.definitions[match[1]]) // it fails only if the client has left
}

func (s *Service) update(name string, r *http.Request) int {
	if status := s.BeforeUpdate(name); status != 0 {
		return status
	}
	var definition Definition
	if json.NewDecoder(r.Body).Decode(&definition) != nil {
		return http.StatusBadRequest
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if etag := r.Header.Get("If-Match"); etag != "" && etag != s.definitions[name]["@odata.etag"] {
		return http.StatusPreconditionFailed
	}
	s.set(name, definition)
	return max(s.AfterUpdate(name), http.StatusNoContent)
}
