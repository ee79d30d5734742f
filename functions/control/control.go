// Package control is the HTTP function that changes how the pacer behaves, and
// so has a key of its own. It touches only the engine.
package control

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/request"
)

// ActorHeader names who acts, for the record. It is percent-encoded, since the
// host takes only ASCII, and proves nothing: only the key is checked.
const ActorHeader = "Indexpacer-Actor"

func withActor(r *http.Request) context.Context {
	name := r.Header.Get(ActorHeader)
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	return pacer.WithActor(r.Context(), strings.ToValidUTF8(name, "?"))
}

// Target is the body of an action.
type Target struct {
	// Indexer is a name or, to pause and resume, a pattern.
	Indexer string `json:"indexer"`
}

// Pause keeps the indexers that match from starting.
func Pause(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	return act(w, r, engine.Pause)
}

// Resume lets the indexers that match start again.
func Resume(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	return act(w, r, engine.Resume)
}

// Expedite puts an indexer first in line.
func Expedite(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	return act(w, r, byName(engine.Expedite))
}

// Cancel fails an indexer's waiting requests.
func Cancel(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	return act(w, r, byName(engine.Cancel))
}

// Forget erases what is stored about an indexer.
func Forget(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	return act(w, r, byName(engine.Forget))
}

type action func(ctx context.Context, target string) (ledger.Action, error)

func act(w http.ResponseWriter, r *http.Request, do action) error {
	body, err := reply.ReadMessage(r)
	if err != nil {
		return err
	}
	text, err := request.Text(body)
	if err != nil {
		return reply.BadRequest(err)
	}
	// A "service" in the body, if ignored, would turn the action on the wrong one.
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	var target Target
	if decoder.Decode(&target) != nil || decoder.More() || target.Indexer == "" {
		return reply.NewProblem(http.StatusBadRequest, `the body must be {"indexer": "NAME"} and no more; a service goes in the query, as ?service=`)
	}
	done, err := do(withActor(r), target.Indexer)
	return reply.Result(w, done, err)
}

// byName refuses a pattern.
func byName(do action) action {
	return func(ctx context.Context, target string) (ledger.Action, error) {
		name, err := request.IndexerName(target)
		if err != nil {
			return ledger.Action{}, reply.BadRequest(err)
		}
		return do(ctx, name)
	}
}

// Retry puts failed requests back in line: those of the indexers that the body
// names as a message would, or with no body, all.
func Retry(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	body, err := reply.ReadMessage(r)
	if err != nil {
		return err
	}
	var indexers []string
	if len(body) > 0 {
		requests, err := request.Parse(body)
		if err != nil {
			return reply.BadRequest(err)
		}
		indexers = []string{} // A body that names none must not retry all.
		for _, named := range requests {
			if named.Service != "" && named.Service != engine.Name() {
				return reply.NewProblem(http.StatusBadRequest, "give the service in the query, as ?service=")
			}
			indexers = append(indexers, named.Indexer)
		}
	}
	retried, err := engine.Retry(withActor(r), indexers)
	return reply.Result(w, retried, err)
}
