package dashboard_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/functions/dashboard"
)

func fetch(t *testing.T, url, etag string) (int, http.Header) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	must(t, err)
	request.Header.Set("If-None-Match", etag)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	must(t, err)
	return response.StatusCode, response.Header
}

func TestThePageHasATypeAPolicyAndATag(t *testing.T) {
	app := apptest.Start(t)
	for _, path := range []string{"", "/"} {
		status, header := fetch(t, app.URL+dashboard.Path+path, "")
		policy := header.Get("Content-Security-Policy")
		if status != http.StatusOK || header.Get("Content-Type") == "" || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%q: %d %v", path, status, header)
		}
		if status, _ := fetch(t, app.URL+dashboard.Path+path, header.Get("ETag")); status != http.StatusNotModified {
			t.Errorf("%q, unchanged: %d", path, status)
		}
	}
	for _, path := range []string{"/main.js", "/function.json", "/dashboard.go"} {
		if status, _ := fetch(t, app.URL+dashboard.Path+path, ""); status != http.StatusNotFound {
			t.Errorf("%q: %d", path, status)
		}
	}
}
