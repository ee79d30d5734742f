package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/infra/local/beacon"
)

func publishLocal(t *testing.T, info beacon.Info) {
	t.Helper()
	withdraw, err := beacon.Publish(info)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(withdraw)
}

func serverWith(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestTheTargetIsTheFlagThenTheVariableThenLocal(t *testing.T) {
	sh := newShell(t)
	sh.run(exitFailure, "status").remarks("no target", "indexpacer local", "--url")

	local, variable, flag := apptest.Start(t), apptest.Start(t), apptest.Start(t)
	publishLocal(t, beacon.Info{URL: local.URL})
	sh.run(0, "status").remarks("Target: " + local.URL + " (indexpacer local)")
	sh.env = []string{"INDEXPACER_URL=" + variable.URL + "/api/"}
	sh.run(0, "status").remarks("Target: " + variable.URL + " (INDEXPACER_URL)")
	sh.run(0, "status", "--url", flag.URL).remarks("Target: " + flag.URL + " (--url)")
	sh.run(0, "status", "--url", flag.URL+"/api/dashboard").remarks("Target: " + flag.URL + " (--url)")
}

func TestEachFunctionGetsItsOwnKey(t *testing.T) {
	app := apptest.Start(t)
	host := serverWith(t, func(w http.ResponseWriter, r *http.Request) {
		want := "reader"
		if strings.HasPrefix(r.URL.Path, "/api/control/") {
			want = "operator"
		}
		if r.Header.Get("x-functions-key") != want || strings.Contains(r.URL.RawQuery, want) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		app.Config.Handler.ServeHTTP(w, r)
	})
	sh := newShell(t, "INDEXPACER_URL="+host)
	sh.run(exitFailure, "status").remarks("401", "set INDEXPACER_KEY")
	sh.env = append(sh.env, "INDEXPACER_KEY=reader\r\n")
	sh.run(0, "status")
	sh.run(exitFailure, "retry").remarks("set INDEXPACER_CONTROL_KEY")
	sh.env = append(sh.env, "INDEXPACER_CONTROL_KEY=operator")
	sh.run(0, "retry")
	sh.run(0, "status")
}

func TestAKeyGoesOnlyWhereItWasMeantTo(t *testing.T) {
	var leaked atomic.Bool
	other := serverWith(t, func(w http.ResponseWriter, r *http.Request) {
		leaked.CompareAndSwap(false, r.Header.Get("x-functions-key") != "")
		_, _ = io.WriteString(w, "{}")
	})
	sh := newShell(t, "INDEXPACER_KEY=secret")

	redirecting := serverWith(t, http.RedirectHandler(other, http.StatusTemporaryRedirect).ServeHTTP)
	sh.run(exitFailure, "status", "--url", redirecting).remarks("redirects are not followed")
	publishLocal(t, beacon.Info{URL: other})
	sh.run(exitFailure, "status").remarks("not indexpacer's")
	if leaked.Load() {
		t.Error("the key reached another server")
	}

	// Without running a command, so that a broken check could dial nothing.
	for _, address := range []string{"http://app.example", "https://app.example/api/status?code=secret"} {
		if _, err := deployed(&console{}, "--url", address); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: error = %v, want a refusal without the key", address, err)
		}
	}
}

func TestAnotherKindOfServerIsNotTakenForAnApp(t *testing.T) {
	sh := newShell(t)
	for body, want := range map[string]string{"<html>": "not indexpacer's", "{}": "0 receipts for 1 requests"} {
		url := serverWith(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
		sh.run(exitFailure, "enqueue", "a", "--url", url).remarks(want)
	}
}
