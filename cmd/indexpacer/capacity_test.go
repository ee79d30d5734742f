package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/shared/capacity"
	"github.com/indexpacer/indexpacer/shared/simulate"
)

func TestCapacityWithNoWorkloadIsAnIllustration(t *testing.T) {
	sh := newShell(t)
	sh.run(0, "capacity").prints("about 22000 documents a day", "100 220 500 44 1000 22", "an illustration", "Measure representative input")
	sh.run(0, "capacity", "--indexers", "50", "--quota", "6h", "--json").prints(`"illustration": true`, `"documentsPerDayEach": 110`)
	sh.run(0, "capacity", "--document-cost", "1s", "--json").prints(`"illustration": false`, `"documentsPerDay": 86400`)
	sh.run(0, "capacity", "--url", apptest.Start(t).URL).prints("an illustration").remarks("no measured history")
}

func TestCapacityTakesTheAppsPolicy(t *testing.T) {
	app := apptest.Start(t, "a")
	sh := newShell(t, "INDEXPACER_URL="+app.URL)
	policy := filepath.Join(t.TempDir(), "policy.yaml")
	if err := os.WriteFile(policy, []byte("dailyBudget: 6h\nheadroomPercent: 20\nrules: [{match: a, weight: 2}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	sh.run(0, "capacity", "--document-cost", "1s", "--policy", policy).prints("A quota of 6h holds about 21600")
	sh.run(0, "policy", "apply", policy)
	app.Search.Change("a", 1, time.Minute)
	sh.run(0, "enqueue", "a")
	app.Tick(10)
	ask := []string{"capacity", "--max-indexers", "1", "--backfill", "0", "--json"}
	sh.run(0, ask...).prints("history and policy", `"quotaSeconds": 21600`, `"reserveSeconds": 4320`).remarks("dailyBudget is taken for the quota")
	sh.run(0, append(ask, "--quota", "10h")...).prints(`"quotaSeconds": 36000`, `"reserveSeconds": 7200`)
}

func TestCapacityWarnsOfTheServerlessLimit(t *testing.T) {
	report := view.Capacity{Answer: &capacity.Answer{Indexers: 5, MostTenants: 400}}
	if text := report.Text(capacity.Question{}); !strings.Contains(text, "--max-indexers 30") {
		t.Errorf("got %s", text)
	}
}

func TestCapacityFromFigures(t *testing.T) {
	sh := newShell(t)
	sh.run(0, "capacity", "--indexers", "5", "--documents", "6", "--max-indexers", "5", "--backfill", "100").
		prints("It fits: 5 indexers", "6 a day per indexer, at 3.93s each", "More tenants 0", "--max-indexers", "100 documents take 1 hour", "Services 1", "an illustration")
	for _, wrong := range []string{"--documents 5", "--indexers 0", "--indexers 1 --documents NaN", "--indexers 1 --trace x", "--wait 0", "--backfill=-1"} {
		sh.run(exitUsage, append([]string{"capacity"}, strings.Fields(wrong)...)...)
	}
	sh.run(exitFailure, "capacity", "--indexers", "3000", "--documents", "1e6").remarks("for one indexer")
}

// The stand-in knows each change's true work and start-up cost. The app sees
// only runs, and export must get both back from those.
func TestExportRecoversTheTrueWork(t *testing.T) {
	app := apptest.Start(t, "a", "b")
	sh := newShell(t, "INDEXPACER_URL="+app.URL)
	sh.run(exitFailure, "export").remarks("no measured history")
	var want []simulate.Arrival
	for round := range 3 {
		for i, name := range []string{"a", "a", "b"} {
			documents := 1 + 3*round + i
			change := simulate.Arrival{At: app.Now(), Indexer: name, Documents: documents, Work: time.Duration(documents) * 4 * time.Second}
			app.Search.Change(name, documents, change.Work)
			sh.run(0, "enqueue", name, "--documents", fmt.Sprint(documents))
			want = append(want, change)
			app.Skip(time.Second)
		}
		app.Tick(10)
	}
	file := filepath.Join(t.TempDir(), "week.csv")
	sh.run(0, "export", "-o", file).remarks("9 requests for 2 indexers", "--overhead 20s --quota 24h")
	var truth strings.Builder
	_ = simulate.WriteTrace(&truth, simulate.NewTrace("", want))
	if got, _ := os.ReadFile(file); string(got) != truth.String() || sh.run(0, "export").stdout != truth.String() {
		t.Errorf("got\n%swant\n%s", got, &truth)
	}
	sh.run(0, "simulate", "--trace", file, "--overhead", "20s").prints("9 requests for 2 indexers")
	sh.run(0, "capacity", "--max-indexers", "2").prints("measured history", "22.5 a day per indexer, at 4s each", "start-ups at 20s each", "shorter than a day")
	sh.run(0, "capacity", "--max-indexers", "2", "--trace", file).prints("3m of work a day")
}
