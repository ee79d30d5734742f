package functions

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
)

// authLevel is what a function's definition must ask of callers.
func authLevel(function string) string {
	if function == "dashboard" {
		return "anonymous"
	}
	return "function"
}

// detours lead from the dashboard's folder to data, once something resolves them.
var detours = []string{
	"../status", "..", "%2e%2e/status", "..%2fstatus", "%2e%2e%2fstatus", "%252e%252e%252fstatus", `..\status`, "..%5cstatus",
	"main.js/../../status", "main.js%2f..%2f..%2fstatus", "..;/status", "/api/status",
	"../indexers/a/requests/main.js", "..%2findexers%2fa%2frequests%2fmain.js", "..%2fstatus%3fmain.js", "..%2fstatus%23main.js",
}

// With no parameter in the route, no decoding or resolving on the way can turn
// what the host admitted into another function's path.
func TestTheHostAdmitsOnlyThePageWithoutAKey(t *testing.T) {
	if trigger := triggerOf(t, "dashboard"); trigger.Route != "dashboard" || !slices.Equal(trigger.Methods, []string{"get"}) {
		t.Errorf("%+v takes more than a GET of one path", trigger)
	}
}

func TestNoPathBelowTheDashboardReachesAFunction(t *testing.T) {
	for _, detour := range append([]string{"main.js", "status"}, detours...) {
		if found, problem := find(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/api/dashboard/"+detour, nil)); problem == nil {
			t.Errorf("%q reaches %s", detour, found.function)
		}
	}
}
