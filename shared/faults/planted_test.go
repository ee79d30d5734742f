package faults

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var planted = flag.Bool("planted", false, "build the engine with each planted bug, and require the simulation to catch it")

// Each bug is one edit to the real source, applied with the compiler's -overlay.
var bugs = []struct{ name, file, right, wrong string }{
	{
		"acknowledge before the write", "pacer/accept.go",
		"return errors.Join(err, clerk.wait())", "_ = errors.Join(err)",
	},
	{
		"ignore a 409", "pacer/start.go",
		"ix.Run.Outside, ix.Run.Covers = true, time.Time{}", "serve(ix, ix.Run.Covers, nil)",
	},
	{
		"drop the ETag", "ledger/memory.go",
		"write.Guard != nil && rows[write.Guard.Key].ETag != write.Guard.ETag", "false",
	},
	{
		"serve a change that came during the run", "pacer/settle.go",
		"reach := start.Add(-ix.Terms.Lookback)", "reach := end.Add(-ix.Terms.Lookback)",
	},
	{
		"let a resetdocs run serve", "pacer/outcome.go",
		"execution.Result == search.Success && execution.Partial:", "false:",
	},
	{
		"keep a reservation for ever", "pacer/settle.go",
		"p.at.After(deadline(ix))", "false",
	},
	{
		"forget a finished run's cost", "pacer/charge.go",
		"Cost: end.Sub(start) - charged", "Cost: 0 * charged",
	},
	{
		"start on a stale sample", "plan/budget.go",
		"now.Sub(s.At) <= OldestSample", "true",
	},
	{
		"believe that the quota has gone", "pacer/window.go",
		"case sameWindow:", "case false:",
	},
	{
		"run a disabled indexer", "pacer/start.go",
		"case definition.Disabled:", "case definition.Disabled && false:",
	},
	{
		"let a redelivery hide a reused id", "ledger/records.go",
		"receiptPrefix(r.Indexer, r.ID) + newestFirst(r.Date)", "receiptPrefix(r.Indexer, r.ID)",
	},
	{
		"delete events that were not sent", "pacer/events.go",
		`return fmt.Errorf("publish events: %w", err)`, "_ = err",
	},
	{
		"leave dead letters where they are", "pacer/tick.go",
		"f[0].config.DeadLetters == nil", "true",
	},
}

func TestPlantedBugsAreCaught(t *testing.T) {
	for _, bug := range bugs {
		t.Run(bug.name, func(t *testing.T) {
			path, err := filepath.Abs(filepath.Join("..", bug.file))
			if err != nil {
				t.Fatal(err)
			}
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			text := strings.ReplaceAll(string(source), "\r\n", "\n")
			if n := strings.Count(text, bug.right); n != 1 {
				t.Fatalf("%s holds the code to break %d times, not once: %q", bug.file, n, bug.right)
			}
			if *planted {
				t.Log(catch(t, path, strings.Replace(text, bug.right, bug.wrong, 1)))
			}
		})
	}
}

// catch plays seeds with the file at path replaced, and returns the violation.
func catch(t *testing.T, path, source string) string {
	t.Helper()
	broken, overlay := filepath.Join(t.TempDir(), "broken.go"), filepath.Join(t.TempDir(), "overlay.json")
	replace, _ := json.Marshal(map[string]any{"Replace": map[string]string{path: broken}})
	for name, content := range map[string][]byte{broken: []byte(source), overlay: replace} {
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	output, _ := exec.Command("go", "test", "-vet=off", "-overlay", overlay, "-run", "Promises", ".", "-seeds", "3000").CombinedOutput()
	found := regexp.MustCompile(`violation (.{1,120}).*\n.*(-seed \d+)`).FindSubmatch(output)
	if found == nil {
		t.Fatalf("the bug was not caught:\n%s", output)
	}
	return string(found[2]) + " " + string(found[1])
}
