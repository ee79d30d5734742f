// Package dashboard is the HTTP function that serves the dashboard's page. It
// takes no key, because a browser can't send a header when it opens a page, and
// so it touches only its embedded files: the page asks the api function for data.
package dashboard

import (
	"net/http"
	"strings"
	"sync"
	"time"
)

// Path is the address of the page.
const Path = "/api/dashboard"

var thePage = sync.OnceValue(buildPage)

// Serve sends the page.
func Serve(w http.ResponseWriter, r *http.Request) {
	page, header := thePage(), w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", page.securityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	// Asking each time keeps an old release's page from meeting a new one's data.
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", page.etag)
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(page.html))
}
