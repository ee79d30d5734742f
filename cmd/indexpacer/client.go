package main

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
	"github.com/indexpacer/indexpacer/shared/words"
)

// maxReplyBytes holds a month's usage, or a week's requests, of the largest service.
const maxReplyBytes = 256 << 20

var appHTTP = &http.Client{
	// Longer than the handler's own deadline, and a cold start before it.
	Timeout: 90 * time.Second,
	// Go would send the key's header on to wherever a redirect points.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

var errNotOurs = errors.New("the answer is not indexpacer's: check the address")

// appClient calls an app's HTTP functions.
type appClient struct {
	url             string
	key, controlKey string
	// service is empty for the default.
	service string
}

// call decodes the reply into result, and also returns it as it came, so that
// --json shows fields that this build does not know.
func (c appClient) call(ctx context.Context, method, path string, body []byte, result any) (json.RawMessage, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.url+api.WithService(path, c.service), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	key, variable := c.key, keyVariable
	if method == http.MethodPut {
		key, variable = c.controlKey, controlKeyVariable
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
	case json.Unmarshal(text, result) != nil:
		return nil, errNotOurs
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

// reportFlags is embedded by each command that prints one answer of the app.
type reportFlags struct {
	targetFlags
	JSON bool `help:"Print the app's answer as JSON."`
}

// printAnswer makes one call, and prints the answer as JSON or as render lays it out.
func printAnswer[T any](ctx context.Context, con *console, flags reportFlags, method, path string, body []byte, render func(*page, T)) error {
	app, err := flags.connect(con)
	if err != nil {
		return err
	}
	return reportFrom(ctx, con, app, flags.JSON, method, path, body, render)
}

// reportFrom is report for a command that has connected already.
func reportFrom[T any](ctx context.Context, con *console, app appClient, asJSON bool, method, path string, body []byte, render func(*page, T)) error {
	var result T
	raw, err := app.call(ctx, method, path, body, &result)
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(con.stdout, raw)
	}
	var p page
	render(&p, result)
	return p.print(con.stdout)
}
