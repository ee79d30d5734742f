package search

import (
	"fmt"
	"io"
	"net/http"
	"time"
)

// maxReply is several times a page of 1,000 indexer definitions.
const maxReply = 32 << 20

// transport sends one request. It works below http.Client, so that no redirect
// can take the key anywhere.
type transport struct {
	base  http.RoundTripper
	clock *Clock
}

func newTransport(clock *Clock) transport {
	// HTTP/1 only: the HTTP/2 client resends even a POST after some errors.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return transport{clock: clock, base: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		Protocols:           &protocols,
		MaxIdleConnsPerHost: 32,
		IdleConnTimeout:     90 * time.Second,
		TLSHandshakeTimeout: 10 * time.Second,
	}}
}

func (t transport) Do(req *http.Request) (*http.Response, error) {
	sent := t.clock.local()
	resp, err := t.base.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if date, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
		t.clock.Observe(sent, t.clock.local(), date)
	}
	resp.Body = &boundedBody{ReadCloser: resp.Body}
	return resp, nil
}

type boundedBody struct {
	io.ReadCloser
	read int
}

func (b *boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.read += n; b.read > maxReply {
		return n, tooLargeError{}
	}
	return n, err
}

type tooLargeError struct{}

func (tooLargeError) Error() string {
	return fmt.Sprintf("the search service's reply is larger than %d MiB", maxReply>>20)
}

// NonRetriable tells the pipeline not to ask again.
func (tooLargeError) NonRetriable() {}
