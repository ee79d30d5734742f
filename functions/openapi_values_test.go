package functions_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/indexpacer/indexpacer/functions/apptest"
)

// inSource is the set of what the pattern's group matches in the files, in order.
func inSource(t *testing.T, glob, pattern string) (found []string) {
	t.Helper()
	files, _ := filepath.Glob(glob)
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
			found = append(found, string(match[1]))
		}
	}
	return set(found)
}

func set(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }

func TestOpenAPIHasEachQueryParameter(t *testing.T) {
	doc := readOpenAPI(t)
	parameters := slices.Collect(maps.Values(doc.Components.Parameters))
	for _, operations := range doc.Paths {
		for _, operation := range operations {
			parameters = append(parameters, operation.Parameters...)
		}
	}
	var described []string
	for _, p := range parameters {
		if p.In == "query" {
			described = append(described, p.Name)
		}
	}
	if diff := cmp.Diff(inSource(t, "*/*.go", `(?:Param|Count)\(r, "(\w+)"`), set(described)); diff != "" {
		t.Errorf("(-code +document):\n%s", diff)
	}
}

func TestOpenAPIHasTheBoundsOfEachCount(t *testing.T) {
	app, tried := apptest.Start(t), 0
	for path, operations := range readOpenAPI(t).Paths {
		for _, p := range operations["get"].Parameters {
			least, most := p.Schema.Minimum, p.Schema.Maximum
			if most == 0 {
				continue
			}
			tried++
			for value, want := range map[int]int{least - 1: http.StatusBadRequest, least: http.StatusOK, most: http.StatusOK, most + 1: http.StatusBadRequest} {
				line := fmt.Sprintf("GET %s?%s=%d", strings.Replace(path, "{indexer}", "a", 1), p.Name, value)
				if got := call(t, app, line, ""); got.status != want {
					t.Errorf("%s answered %d", line, got.status)
				}
			}
		}
	}
	if tried == 0 {
		t.Error("no parameter has bounds")
	}
}

func TestOpenAPIHasEachValueOfAnEnum(t *testing.T) {
	schemas := readOpenAPI(t).Components.Schemas
	enum := func(name, field string) []string { return schemas[name].Properties[field].Enum }
	for goType, described := range map[string][]string{
		"report.State":   slices.Concat(enum("Receipt", "state"), enum("Indexer", "state")),
		"ledger.Outcome": enum("Run", "outcome"),
		"doctor.Verdict": enum("Check", "verdict"),
	} {
		folder, name, _ := strings.Cut(goType, ".")
		if diff := cmp.Diff(inSource(t, "../shared/"+folder+"/*.go", `\w +`+name+` = "(\w+)"`), set(described)); diff != "" || described == nil {
			t.Errorf("%s (-code +document):\n%s", goType, diff)
		}
	}
}
