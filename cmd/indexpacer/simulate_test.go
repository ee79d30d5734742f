package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
)

const smallTrace = `time,indexer,documents,seconds
2026-06-01T09:00:00.25Z,tenant-a,2,10
2026-06-01T12:00:00Z,tenant-b,1,30
`

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestSimulateOneTrace(t *testing.T) {
	runs, html := filepath.Join(t.TempDir(), "runs.csv"), filepath.Join(t.TempDir(), "page.html")
	newShell(t).piping(smallTrace).run(0, "simulate", "--trace", "-", "--overhead", "20 seconds", "--runs", runs, "--html", html).
		prints("2 requests for 2 indexers", "planner 40.0 s 30.0 s 50.0 s 50.0 s 2 0 0.0 h 0 100.0%", "trigger 40.0 s", "All 5 rules hold.", "a month")
	if got := contentOf(t, runs); got != "start,indexer\n2026-06-01T09:00:00.25Z,tenant-a\n2026-06-01T12:00:00Z,tenant-b\n" {
		t.Errorf("runs:\n%s", got)
	}
	if !strings.Contains(contentOf(t, html), "Budget left") {
		t.Error("the page has no budget chart")
	}
}

func TestSimulateGivesThePlannerItsPolicyAndLookback(t *testing.T) {
	sh := newShell(t).piping(smallTrace)
	for _, flags := range [][]string{{"--lookback", "10m"}, {"--policy", fileWith(t, "policy.yaml", "rules:\n- match: '*'\n  lookback: 10m\n")}} {
		sh.run(0, append([]string{"simulate", "--trace", "-"}, flags...)...).prints("planner 10.", "trigger 28.0 s", "Rule broken: mean wait")
	}
}

func TestSimulateAFolder(t *testing.T) {
	folder := filepath.Dir(fileWith(t, "one.csv", smallTrace))
	for name, content := range map[string]string{"two.CSV": strings.ReplaceAll(smallTrace, ",30", ",900"), "other.csv": "a,b\n1,2\n", "notes.txt": ""} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	args := []string{"simulate", "--trace", folder, "--group", "first=one"}
	newShell(t).run(0, args...).prints("one 3s 23.0 s trigger 23.0 s 1.00×", "two 20s", "first 1.00×", "Every rule holds in all 6 cases.").remarks("other.csv: no header")

	var report view.Simulation
	if err := json.Unmarshal([]byte(newShell(t).run(0, append(args, "--json", "--overhead", "3s")...).stdout), &report); err != nil {
		t.Fatal(err)
	}
	one, two := report.Cases[0].ToStagger, report.Cases[1].ToStagger
	if first, all := report.Scores[0].ToStagger, report.Scores[1].ToStagger; one == two || math.Abs(first-one) > 1e-9 || math.Abs(all*all-one*two) > 1e-9 {
		t.Errorf("scores %v and %v from ratios %v and %v", first, all, one, two)
	}
}

func TestSimulateRefusesBeforeItBegins(t *testing.T) {
	trace, sh := fileWith(t, "week.csv", smallTrace), newShell(t)
	for flag, cause := range map[string]string{"--slots=0": "--slots must", "--quota=0": "--quota must", "--load=NaN": "--load must", "--overhead=2h": "--overhead must", "--lookback=30": "--lookback"} {
		sh.run(exitUsage, "simulate", flag).remarks(cause)
	}
	for cause, args := range map[string][]string{
		"bad.csv: line 3: seconds": {"--trace", fileWith(t, "bad.csv", strings.ReplaceAll(smallTrace, ",30", ",soon"))},
		"holds no trace":           {"--trace", t.TempDir()},
		`no trace is named "wek"`:  {"--group", "a=wek"},
		"--runs needs one":         {"--overhead", "3s,8s", "--runs", filepath.Join(t.TempDir(), "runs.csv")},
		"won't overwrite":          {"--runs", trace},
		"can't write":              {"--html", filepath.Join(t.TempDir(), "missing", "page.html")},
	} {
		sh.run(exitFailure, append([]string{"simulate", "--trace", trace}, args...)...).remarks(cause)
	}
	if contentOf(t, trace) != smallTrace {
		t.Error("the trace was overwritten")
	}
}

func TestSimulateChecksEstimates(t *testing.T) {
	newShell(t).piping(smallTrace).run(0, "simulate", "--trace", "-", "--lookback", "15m", "--estimates").
		prints("Start ranges in receipts", "8s 2 2 100.0% 15.0 min")
}
