package search

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/indexpacer/indexpacer/shared/safeurl"
)

// DefaultAPIVersion reports the runtime quota on both Serverless and S3 HD.
const DefaultAPIVersion = "2026-08-01-preview"

// Options says how to reach a service.
type Options struct {
	// Endpoint is an https URL, or an http one on loopback.
	Endpoint string
	// APIKey is used if it is set, and otherwise Credential. Only a service on
	// loopback can do without both.
	APIKey     string
	Credential azcore.TokenCredential
	// APIVersion defaults to DefaultAPIVersion.
	APIVersion string
}

// Client is a Service over HTTP. It is safe for concurrent use.
type Client struct {
	endpoint   *url.URL
	apiVersion string
	pipeline   runtime.Pipeline
	clock      *Clock
	scrubber   scrubber
}

var _ Service = (*Client)(nil)

// NewClient checks the options. It does not call the service.
func NewClient(options Options) (*Client, error) {
	return newClient(options, defaultPatience)
}

func newClient(options Options, wait patience) (*Client, error) {
	endpoint, err := safeurl.Parse(options.Endpoint)
	if err != nil {
		return nil, fmt.Errorf("the search endpoint: %w", err)
	}
	if options.APIKey == "" && options.Credential == nil && !safeurl.IsLoopback(endpoint.Host) {
		return nil, errors.New("the search service needs an API key or an Entra credential")
	}
	clock := NewClock(time.Now)
	return &Client{
		endpoint:   endpoint,
		apiVersion: cmp.Or(options.APIVersion, DefaultAPIVersion),
		pipeline:   newPipeline(endpoint, options, clock, wait),
		clock:      clock,
		scrubber:   scrubber{apiKey: options.APIKey},
	}, nil
}

// Now is the time on the service's clock.
func (c *Client) Now() (now time.Time, synced bool) { return c.clock.Now() }

// Offset is how far the service's clock is ahead of the local one.
func (c *Client) Offset() time.Duration { return c.clock.Offset() }

// Runtime reads the whole service's budget.
func (c *Client) Runtime(ctx context.Context) (Runtime, error) {
	var stats wireStats
	if err := c.get(ctx, c.url("/servicestats", nil), &stats); err != nil {
		return Runtime{}, fmt.Errorf("read the runtime budget: %w", err)
	}
	block := stats.Runtime.convert()
	if block == nil {
		return Runtime{}, ErrNoRuntime
	}
	// A remainder that stops at zero hides the overrun, and so the quota's size.
	if limit := seconds(stats.Limits.Runtime); block.Limited && block.Remaining == 0 && limit > 0 {
		block.Remaining = min(0, limit-block.Used)
	}
	return *block, nil
}

// Indexer reads one definition.
func (c *Client) Indexer(ctx context.Context, name string) (Indexer, error) {
	var definition wireIndexer
	err := c.get(ctx, c.url(indexerPath(name), nil), &definition)
	if err == nil && definition.Name == "" {
		err = errors.New("the reply is not an indexer")
	}
	if err != nil {
		return Indexer{}, fmt.Errorf("read indexer %q: %w", name, err)
	}
	return definition.convert(), nil
}

// Status reads an indexer's history.
func (c *Client) Status(ctx context.Context, name string) (Status, error) {
	var status wireStatus
	if err := c.get(ctx, c.url(indexerPath(name)+"/search.status", nil), &status); err != nil {
		return Status{}, fmt.Errorf("read the status of %q: %w", name, err)
	}
	return status.convert(c.scrubber), nil
}

// Run asks for one run, once. A reply that leaves its outcome open, such as a
// gateway's timeout, is not an *Error.
func (c *Client) Run(ctx context.Context, name string) error {
	// net/http replays a POST only if none of it was written.
	ctx = policy.WithRetryOptions(ctx, policy.RetryOptions{MaxRetries: -1})
	_, err := c.call(ctx, http.MethodPost, c.url(indexerPath(name)+"/search.run", nil))
	status := StatusOf(err)
	switch {
	case err == nil:
		return nil
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError && status != http.StatusServiceUnavailable:
		return fmt.Errorf("run %q, which may have started all the same: %s", name, err.Error())
	default:
		return fmt.Errorf("run %q: %w", name, err)
	}
}

func indexerPath(name string) string { return objectPath("indexers", name) }

// objectPath writes the name as an OData string, escaped for a URL.
func objectPath(collection, name string) string {
	return "/" + collection + "('" + url.PathEscape(strings.ReplaceAll(name, "'", "''")) + "')"
}

func (c *Client) url(escapedPath string, query url.Values) string {
	if query == nil {
		query = url.Values{}
	}
	query.Set("api-version", c.apiVersion)
	return c.endpoint.String() + escapedPath + "?" + query.Encode()
}

func (c *Client) get(ctx context.Context, address string, into any) error {
	body, err := c.call(ctx, http.MethodGet, address)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return errors.New("the search service's reply can't be read: " + c.scrubber.clean(err.Error(), maxItemText))
	}
	return nil
}

func (c *Client) call(ctx context.Context, method, address string) ([]byte, error) {
	req, err := runtime.NewRequest(ctx, method, address)
	if err != nil {
		return nil, err
	}
	req.Raw().Header.Set("Accept", "application/json")
	resp, err := c.pipeline.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := runtime.Payload(resp)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		return nil, c.Refusal(resp, body)
	}
	return body, nil
}

// retryAfter reads either form of the header, and believes a day at most.
func (c *Client) retryAfter(header http.Header) time.Duration {
	var wait time.Duration
	if count, err := strconv.ParseUint(header.Get("Retry-After"), 10, 32); err == nil {
		wait = seconds(float64(count))
	} else if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		now, _ := c.Now()
		wait = at.Sub(now)
	}
	return min(max(wait, 0), 24*time.Hour)
}
