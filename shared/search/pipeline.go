package search

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/indexpacer/indexpacer/shared/safeurl"
)

// patience bounds the time of one call. It is short, because a function is
// billed while it waits and the next tick will ask again.
type patience struct {
	// try and call leave out the wait for a token; withToken includes it.
	try, call, withToken time.Duration
	// backOff comes before the first retry. A Retry-After beyond longestPause
	// is left to the caller.
	backOff, longestPause time.Duration
}

var defaultPatience = patience{
	try: 4 * time.Second, call: 8 * time.Second, withToken: 20 * time.Second,
	backOff: 200 * time.Millisecond, longestPause: 2 * time.Second,
}

// scope is the Entra audience of the cloud that the endpoint is in.
func scope(endpoint *url.URL) string {
	host := strings.ToLower(endpoint.Hostname())
	for _, cloud := range []string{".us", ".cn"} {
		if strings.HasSuffix(host, cloud) {
			return "https://search.azure" + cloud + "/.default"
		}
	}
	return "https://search.azure.com/.default"
}

func newPipeline(endpoint *url.URL, options Options, clock *Clock, wait patience) runtime.Pipeline {
	perCall := []policy.Policy{timeout(wait.withToken)}
	switch plain := safeurl.IsLoopback(endpoint.Host); {
	case options.APIKey != "":
		perCall = append(perCall, runtime.NewKeyCredentialPolicy(azcore.NewKeyCredential(options.APIKey), "api-key",
			&runtime.KeyCredentialPolicyOptions{InsecureAllowCredentialWithHTTP: plain}))
	case options.Credential != nil:
		perCall = append(perCall, runtime.NewBearerTokenPolicy(options.Credential, []string{scope(endpoint)},
			&policy.BearerTokenOptions{InsecureAllowCredentialWithHTTP: plain}))
	}
	return runtime.NewPipeline("indexpacer", "v1", runtime.PipelineOptions{PerCall: append(perCall, timeout(wait.call))}, &policy.ClientOptions{
		Retry:     policy.RetryOptions{MaxRetries: 2, TryTimeout: wait.try, RetryDelay: wait.backOff, MaxRetryDelay: wait.longestPause},
		Transport: newTransport(clock),
	})
}

// timeout bounds the rest of the pipeline, which includes reading the body.
type timeout time.Duration

func (t timeout) Do(req *policy.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(req.Raw().Context(), time.Duration(t))
	defer cancel()
	return req.WithContext(ctx).Next()
}
