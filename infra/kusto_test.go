package infra

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
)

type analysis struct{ Problems, Columns []string }

// analyse runs Microsoft's Kusto analyser, which `npm ci` installs.
func analyse(t *testing.T, queries []string) (results []analysis) {
	t.Helper()
	if _, err := os.Stat("../node_modules/@kusto"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("the queries are not analysed, because `npm ci` has not been run")
	}
	input, _ := json.Marshal(queries)
	node := exec.Command("node", "kusto.js")
	node.Stdin, node.Stderr = bytes.NewReader(input), t.Output()
	output, err := node.Output()
	if err == nil {
		err = json.Unmarshal(output, &results)
	}
	if err != nil || len(results) == 0 {
		t.Fatalf("%d results: %v", len(results), err)
	}
	return results
}

func TestTheAlertsQueriesBindAndGiveTheirDimensions(t *testing.T) {
	rules := deploy(t, public, everything).ofType("Insights/scheduledQueryRules")
	for i, got := range analyse(t, each(rules, queryOf)) {
		columns := each(dimensionsOf(rules[i]), func(name string) string { return name + ": string" })
		equal(t, text(rules[i]["name"]), got, analysis{Problems: []string{}, Columns: columns})
	}
}

func TestTheRunbooksQueriesBind(t *testing.T) {
	for _, got := range analyse(t, captures("(?s)```kusto(.*?)```", runbook(t))) {
		equal(t, "problems", got.Problems, []string{})
	}
}
