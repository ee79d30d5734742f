// Package sender sends many requests, and waits for them to end. It touches the
// app's HTTP functions and its queue.
package sender

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/client"
	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/shared/bus"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
)

// partSize keeps each call well inside the app's deadline, and progress moving.
const partSize = 500

// Sent is a request that is known to be durable.
type Sent struct {
	Service string `json:"service,omitempty"`
	Indexer string `json:"indexer"`
	ID      string `json:"id"`
	URL     string `json:"url"`
	// The outcome is filled in by Await.
	State  report.State       `json:"state,omitempty"`
	Reason string             `json:"reason,omitempty"`
	Detail string             `json:"detail,omitempty"`
	Run    *report.ServingRun `json:"run,omitempty"`
	// date is known only when the app has answered.
	date time.Time
}

// Post sends requests to the app. With an error come those that were sent before it.
func Post(ctx context.Context, app client.App, requests []request.Request, progress func(done float64)) ([]Sent, error) {
	return inParts(requests, progress, func(_ []request.Request, bodies [][]byte) ([]Sent, error) {
		accepted, err := app.Submit(fmt.Appendf(nil, "[%s]", bytes.Join(bodies, []byte(",")))).Do(ctx)
		if err != nil {
			return nil, err
		}
		if len(accepted.Receipts) != len(bodies) {
			return nil, fmt.Errorf("the app gave %d receipts for %d requests: check the address", len(accepted.Receipts), len(bodies))
		}
		sent := make([]Sent, len(bodies))
		for i, r := range accepted.Receipts {
			sent[i] = Sent{Service: r.Service, Indexer: r.Indexer, ID: r.ID, URL: app.URL + r.URL, date: r.Date}
		}
		return sent, nil
	})
}

// Enqueue is Post by way of the queue, with a message for each request, so that
// each has an id. The app may be down, or have no URL.
func Enqueue(ctx context.Context, queue *bus.Queue, app client.App, requests []request.Request, progress func(done float64)) ([]Sent, error) {
	if err := checkServices(ctx, app, requests); err != nil {
		return nil, err
	}
	return inParts(requests, progress, func(part []request.Request, bodies [][]byte) ([]Sent, error) {
		messageIDs, err := queue.Send(ctx, bodies...)
		sent := make([]Sent, len(messageIDs))
		for i, messageID := range messageIDs {
			r, id := part[i], cmp.Or(part[i].ID, messageID)
			sent[i] = Sent{Service: r.Service, Indexer: r.Indexer, ID: id, URL: app.URL + api.WithService(api.ReceiptPath(r.Indexer, id), r.Service)}
		}
		return sent, err
	})
}

// checkServices finds a mistyped service while the sender is there to be told.
// The queue would take it, and the app reject it later.
func checkServices(ctx context.Context, app client.App, requests []request.Request) error {
	if app.URL == "" || !slices.ContainsFunc(requests, func(r request.Request) bool { return r.Service != "" }) {
		return nil
	}
	known := app.KnownServices(ctx)
	for _, r := range requests {
		if r.Service != "" && len(known) > 0 && !slices.Contains(known, r.Service) {
			return fmt.Errorf("service %q is not configured, so nothing was sent: the app paces %s", r.Service, strings.Join(known, ", "))
		}
	}
	return nil
}

func inParts(requests []request.Request, progress func(float64), send func(part []request.Request, bodies [][]byte) ([]Sent, error)) ([]Sent, error) {
	var sent []Sent
	for len(sent) < len(requests) {
		rest := requests[len(sent):]
		bodies := firstPart(rest)
		part, err := send(rest[:len(bodies)], bodies)
		if sent = append(sent, part...); err != nil {
			if len(sent) > 0 {
				err = fmt.Errorf("sent only the first %d of %d requests, and sending all again is safe: %w", len(sent), len(requests), err)
			}
			return sent, err
		}
		progress(float64(len(sent)) / float64(len(requests)))
	}
	return sent, nil
}

// firstPart encodes as many of the first requests as fit in one message.
func firstPart(requests []request.Request) (bodies [][]byte) {
	size := len("[")
	for _, r := range requests[:min(len(requests), partSize)] {
		body, _ := json.Marshal(r) // plain fields always encode
		if size += len(body) + len(","); size > request.MaxMessageBytes {
			break
		}
		bodies = append(bodies, body)
	}
	return bodies
}
