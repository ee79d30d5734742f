package host

import (
	"context"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/indexpacer/indexpacer/functions/dashboard"
	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/safeurl"
)

// ServeHTTP passes a request to the HTTP function whose route it matches. It
// asks for no key, so it must be served on loopback only.
func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !fromThisMachine(r) {
		writeProblem(w, http.StatusForbidden, "indexpacer local answers only requests addressed to localhost, and none from another site's pages.")
		return
	}
	if r.Method == http.MethodGet && r.URL.Path == "/" {
		http.Redirect(w, r, dashboard.Path, http.StatusFound)
		return
	}
	if !slices.ContainsFunc(h.app.routes, func(route route) bool { return route.matches(r) }) {
		writeProblem(w, http.StatusNotFound, "No function takes this method and path. Try GET /api/status or POST /api/requests.")
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), h.app.timeout)
	defer cancel()
	address, err := h.handler.address(ctx)
	if err != nil {
		writeProblem(w, http.StatusServiceUnavailable, "The handler is not running.")
		return
	}
	proxy := httputil.ReverseProxy{
		Transport: h.transport,
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(&url.URL{Scheme: "http", Host: address})
			p.SetXForwarded()
			p.Out.Header.Set("x-ms-invocation-id", uuid.NewString())
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
			writeProblem(w, http.StatusBadGateway, "The handler stopped before it answered. Asking again is safe.")
		},
	}
	proxy.ServeHTTP(w, r.WithContext(ctx))
}

// fromThisMachine keeps web pages out. A page can reach loopback by its own
// name, once that resolves here, or by ours, and then it sends its Origin.
func fromThisMachine(r *http.Request) bool {
	if !safeurl.IsLoopback(r.Host) {
		return false
	}
	origin := r.Header.Get("Origin")
	return origin == "" || strings.EqualFold(origin, "http://"+r.Host)
}

func writeProblem(w http.ResponseWriter, status int, detail string) {
	_ = reply.NewProblem(status, detail).Write(w) // a Problem always encodes
}
