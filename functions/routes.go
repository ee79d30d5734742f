package functions

import (
	"net/http"
	"regexp"
	"slices"

	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/functions/control"
	"github.com/indexpacer/indexpacer/functions/dashboard"
	"github.com/indexpacer/indexpacer/functions/dispatch"
	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/functions/reset"
	"github.com/indexpacer/indexpacer/functions/sample"
	"github.com/indexpacer/indexpacer/shared/pacer"
)

// A route belongs to one function. The host checks a function's key by path and
// method, and then passes the request on with nothing to say which function it
// was. So that no trick of encoding can move a caller from one to another, only
// control takes PUT, and triggers refuse whatever was passed on.
type route struct {
	function string
	method   string
	// path's named groups become path values.
	path   *regexp.Regexp
	handle handler
	// trigger marks a timer or the queue, which only the host itself invokes.
	trigger bool
}

type handler func(App, http.ResponseWriter, *http.Request) error

var routes = []route{
	{"sample", http.MethodPost, path(`/sample`), ofFleet(sample.Handle), true},
	{"dispatch", http.MethodPost, path(`/dispatch`), ofFleet(dispatch.Handle), true},
	{"reset", http.MethodPost, path(`/reset`), ofFleet(reset.Handle), true},

	{"api", http.MethodPost, path(`/api/requests`), ofFleet(api.Submit), false},
	{"api", http.MethodGet, path(`/api/indexers/(?P<indexer>[^/]+)/requests(?:/(?P<id>(?s:.*)))?`), ofService(api.Receipt), false},
	{"api", http.MethodGet, path(`/api/services`), ofFleet(api.Services), false},
	{"api", http.MethodGet, path(`/api/indexers`), ofService(api.Indexers), false},
	{"api", http.MethodGet, path(`/api/indexers/(?P<indexer>[^/]+)`), ofService(api.Explain), false},
	{"api", http.MethodGet, path(`/api/indexers/(?P<indexer>[^/]+)/runs`), ofService(api.Runs), false},
	{"api", http.MethodGet, path(`/api/blobs`), ofFleet(api.ExplainBlob), false},
	{"api", http.MethodGet, path(`/api/names`), ofService(api.Names), false},
	{"api", http.MethodGet, path(`/api/timeline`), ofService(api.Timeline), false},
	{"api", http.MethodGet, path(`/api/usage`), ofService(api.Usage), false},
	{"api", http.MethodGet, path(`/api/actions`), ofService(api.Actions), false},
	{"api", http.MethodGet, path(`/api/status`), ofService(api.Status), false},
	{"api", http.MethodGet, path(`/api/failures`), ofService(api.Failures), false},
	{"api", http.MethodGet, path(`/api/advice`), advice, false},
	{"api", http.MethodGet, path(`/api/week`), ofService(api.Week), false},
	{"api", http.MethodGet, path(`/api/policy`), ofService(api.Policy), false},
	{"api", http.MethodGet, path(`/api/checks`), checks, false},

	{"dashboard", http.MethodGet, path(dashboard.Path), page, false},

	{"control", http.MethodPut, path(`/api/control/pause`), ofService(control.Pause), false},
	{"control", http.MethodPut, path(`/api/control/resume`), ofService(control.Resume), false},
	{"control", http.MethodPut, path(`/api/control/expedite`), ofService(control.Expedite), false},
	{"control", http.MethodPut, path(`/api/control/cancel`), ofService(control.Cancel), false},
	{"control", http.MethodPut, path(`/api/control/forget`), ofService(control.Forget), false},
	{"control", http.MethodPut, path(`/api/control/retry`), ofService(control.Retry), false},
	{"control", http.MethodPut, path(`/api/control/policy`), ofService(control.ApplyPolicy), false},
}

func page(_ App, w http.ResponseWriter, r *http.Request) error {
	dashboard.Serve(w, r)
	return nil
}

func advice(app App, w http.ResponseWriter, r *http.Request) error {
	engine, err := app.service(r)
	if err != nil {
		return err
	}
	return api.Advice(engine, app.Advisors[engine.Name()], w, r)
}

func checks(app App, w http.ResponseWriter, r *http.Request) error {
	return api.Checks(app.Settings, app.Credentials, w, r)
}

func ofFleet(handle func(pacer.Fleet, http.ResponseWriter, *http.Request) error) handler {
	return func(app App, w http.ResponseWriter, r *http.Request) error { return handle(app.Fleet, w, r) }
}

func ofService(handle func(*pacer.Pacer, http.ResponseWriter, *http.Request) error) handler {
	return func(app App, w http.ResponseWriter, r *http.Request) error {
		engine, err := app.service(r)
		if err != nil {
			return err
		}
		return handle(engine, w, r)
	}
}

// service is the one that the query names, or the default.
func (app App) service(r *http.Request) (*pacer.Pacer, error) {
	name, err := reply.Service(r)
	if err != nil {
		return nil, err
	}
	return app.Fleet.Find(name)
}

// path matches as the host does, in any letter case and with a last slash or
// none. ServeMux won't do: it cleans paths, and an id may hold "//" or "..".
func path(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^` + pattern + `/?$`)
}

func find(w http.ResponseWriter, r *http.Request) (route, *reply.Problem) {
	for _, candidate := range routes {
		values := candidate.path.FindStringSubmatch(r.URL.Path)
		if values == nil || candidate.trigger && fromOutside(r) {
			continue
		}
		if r.Method != candidate.method {
			w.Header().Set("Allow", candidate.method)
			return route{}, reply.NewProblem(http.StatusMethodNotAllowed, "this route takes "+candidate.method)
		}
		for i, name := range candidate.path.SubexpNames() {
			if name != "" {
				r.SetPathValue(name, values[i])
			}
		}
		return candidate, nil
	}
	return route{}, reply.NewProblem(http.StatusNotFound, "there is no such route")
}

// outsideHeaders are added by the host's proxy, or by a browser. A caller can't
// take them away, and the host's own invocations have none.
var outsideHeaders = []string{"X-Ms-Invocation-Id", "X-Forwarded-For", "X-Forwarded-Host", "Origin"}

func fromOutside(r *http.Request) bool {
	return slices.ContainsFunc(outsideHeaders, func(name string) bool { return r.Header[name] != nil })
}
