// Package client calls the HTTP functions of a deployed or local app. It
// touches only the app's address, and its keys go nowhere else.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/user"
	"time"

	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/functions/control"
	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/safeurl"
	"github.com/indexpacer/indexpacer/shared/words"
)

// The variables that hold an app's keys. Keys have no flags, which would show in
// the shell's history and the process list.
const (
	KeyVariable        = "INDEXPACER_KEY"
	ControlKeyVariable = "INDEXPACER_CONTROL_KEY"
)

// maxReplyBytes holds a month's usage, or a week's requests, of the largest service.
const maxReplyBytes = 256 << 20

var appHTTP = &http.Client{
	// Longer than the handler's own deadline, and a cold start before it.
	Timeout: 90 * time.Second,
	// Go would send the key's header on to wherever a redirect points.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// ErrNotOurs means that something answered, but not as an app would.
var ErrNotOurs = errors.New("the answer is not indexpacer's: check the address")

// App is one search service of one app.
type App struct {
	URL             string
	Key, ControlKey string
	// Service is empty for the app's first.
	Service string
}

// IsLocal reports whether the app is on this machine.
func (a App) IsLocal() bool {
	address, err := url.Parse(a.URL)
	return err == nil && safeurl.IsLoopback(address.Host)
}

// Call is a call that has not been made yet, and whose answer is a T.
type Call[T any] struct {
	app          App
	method, path string
	body         []byte
	// err is why the body could not be made.
	err error
}

// Do makes the call.
func (c Call[T]) Do(ctx context.Context) (T, error) {
	answer, _, err := c.DoRaw(ctx)
	return answer, err
}

// DoRaw also returns the answer as it came, with any fields that this build does not know.
func (c Call[T]) DoRaw(ctx context.Context) (answer T, raw json.RawMessage, err error) {
	if c.err != nil {
		return answer, nil, c.err
	}
	if raw, err = c.app.exchange(ctx, c.method, c.path, c.body); err == nil && json.Unmarshal(raw, &answer) != nil {
		err = ErrNotOurs
	}
	return answer, raw, err
}

func (a App) exchange(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, a.URL+api.WithService(path, a.Service), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	key, variable := a.Key, KeyVariable
	if method == http.MethodPut {
		key, variable = a.ControlKey, ControlKeyVariable
		if me, err := user.Current(); err == nil {
			req.Header.Set(control.ActorHeader, url.PathEscape(me.Username))
		}
	}
	if key != "" {
		req.Header.Set("X-Functions-Key", key)
	}
	response, err := appHTTP.Do(req)
	if err != nil {
		return nil, fmt.Errorf("the app did not answer: %w", err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the app's answer: %w", err)
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, refusal(response.StatusCode, text, variable)
	}
	return text, nil
}

func refusal(status int, body []byte, keyVariable string) error {
	var problem reply.Problem
	_ = json.Unmarshal(body, &problem) // the host's own refusals are not JSON
	advice := "check the address, and that the app is running"
	switch {
	case problem.Detail != "" && (status == http.StatusUnprocessableEntity || status == http.StatusConflict):
		// The app understood and said no, and its words need no status before them.
		return errors.New(words.Printable(problem.Detail))
	case problem.Detail != "":
		advice = words.Printable(problem.Detail)
	case status == http.StatusUnauthorized:
		advice = "set " + keyVariable + " to the function's key"
	case status < http.StatusBadRequest:
		advice = "redirects are not followed, so give the app's own address"
	}
	return fmt.Errorf("the app answered %d %s: %s", status, http.StatusText(status), advice)
}
