package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/functions"
	"github.com/indexpacer/indexpacer/shared/adopt/adopttest"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/standin"
)

func TestAdoptShowsAppliesAndUndoes(t *testing.T) {
	t.Chdir(t.TempDir())
	model := standin.New(standin.Config{}, time.Now)
	service := adopttest.Start(t, model)
	for name, interval := range map[string]string{"tenant-10": "PT1H", "tenant-11": "P1D", "tenant-20": "PT5M"} {
		service.Set(name, adopttest.Every(interval))
	}
	service.Set("tenant-12", adopttest.Definition{})
	engine := pacer.New(pacer.Config{Service: "local", Store: ledger.NewMemory(), Search: model, Tick: time.Minute})
	app := httptest.NewServer(functions.App{Fleet: pacer.Fleet{engine}})
	defer app.Close()
	sh := newShell(t, "SEARCH_ENDPOINT="+service.URL, "INDEXPACER_URL="+app.URL)
	expectScheduled := func(want string) {
		t.Helper()
		var got []string
		for _, name := range []string{"tenant-10", "tenant-11", "tenant-20"} {
			if service.Get(name)["schedule"] != nil {
				got = append(got, name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Fatalf("%q have schedules, want %q", got, want)
		}
	}

	sh.run(0, "adopt", "'Tenant-1?'").prints("tenant-10 PT1H 1h a new rule", "3 indexers matched: 2 to adopt, 0 left alone, 1 with no schedule", "add --apply")
	sh.run(0, "adopt", "tenant-10,tenant-11,", "tenant-20").prints("3 to adopt")
	sh.run(exitFailure, "adopt", "tenant-1?", "--apply").remarks("would run no refresh")
	expectScheduled("tenant-10 tenant-11 tenant-20")

	if err := (pacer.Fleet{engine}).Sample(t.Context()); err != nil {
		t.Fatal(err)
	}
	sh.run(exitFailure, "adopt", "tenant-1?", "tenat-20", "--apply").remarks(`"tenat-20" matches none of the 4 indexers of local`)
	sh.run(0, "adopt", "tenant-1?", "--apply").prints("Adopted 2 indexers").remarks(`--undo "adopted-local.json"`)
	sh.run(0, "adopt", "tenant-1?", "--apply").prints("0 to adopt")
	sh.run(0, "policy", "show").prints("match: tenant-10 refresh: 1h")
	expectScheduled("tenant-20")

	sh.run(exitFailure, "adopt", "--undo", "adopted-local.json", "*-10", "*-20").remarks(`"*-20" matches none of the 2 indexers in adopted-local.json`)
	expectScheduled("tenant-20")
	sh.run(0, "adopt", "--undo", "adopted-local.json", "*-10").prints("Restored the schedule of 1 indexer")
	expectScheduled("tenant-10 tenant-20")
	if policy := sh.run(0, "policy", "show").prints("tenant-11"); strings.Contains(policy.stdout, "tenant-10") {
		t.Errorf("the refresh outlived the undo:\n%s", policy.stdout)
	}

	newShell(t, "SEARCH_ENDPOINT="+service.URL).run(exitFailure, "adopt", "--undo", "adopted-local.json").
		remarks("the schedules are back, but their refreshes remain")
	expectScheduled("tenant-10 tenant-11 tenant-20")
}

func TestAdoptRefusesSlips(t *testing.T) {
	app, _ := startApp(t, "a")
	service := adopttest.Start(t, app.Search)
	env := []string{"SEARCH_ENDPOINT=" + service.URL, "INDEXPACER_URL=" + app.URL}
	sh := newShell(t, env...)
	sh.run(exitUsage, "adopt").remarks("name the indexers")
	sh.run(exitUsage, "adopt", "[a").remarks("syntax error")
	sh.run(exitUsage, "adopt", "*", "--apply", "--undo", "file").remarks("can't be used together")
	sh.run(exitFailure, "adopt", "*", "--service", "other").remarks(`"other"`)
	sh.run(exitFailure, "adopt", "*", "--apply").remarks("contoso")
	newShell(t, append(env, "SEARCH_API_VERSION=2026-04-01")...).run(exitFailure, "adopt", "*").remarks("must be a preview")
	app.Search.Throttle(1, http.StatusForbidden)
	sh.run(exitFailure, "adopt", "*").remarks("Search Service Contributor")
}
