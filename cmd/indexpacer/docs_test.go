package main

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"mvdan.cc/sh/v3/syntax"
)

// notRun says why a line that calls one of these is skipped. Every other line
// that calls indexpacer or curl is run, and must exit with 0. go test -v lists both.
var notRun = map[string]string{
	"az":   "it needs an Azure subscription",
	"azd":  "it needs an Azure subscription",
	"func": "it needs Azure Functions Core Tools",
	"go":   "it builds or tests the project",
	"npm":  "it is a step of .ci/run",
}

var (
	shellBlock  = regexp.MustCompile("(?s)```(?:sh|bash)\n(.*?)```")
	promptLine  = regexp.MustCompile(`(?m)^\$ (.*)`)
	inlineCode  = regexp.MustCompile("`((?:go run \\./cmd/)?(?:indexpacer|curl) [^`\n]+)`")
	helpExample = regexp.MustCompile(`(?m)^  (indexpacer .*)`)
)

// scriptsOf finds the shell blocks of a page, and the commands in its transcripts.
func scriptsOf(page string) (scripts []string) {
	for _, found := range slices.Concat(shellBlock.FindAllStringSubmatch(page, -1), promptLine.FindAllStringSubmatch(page, -1)) {
		scripts = append(scripts, found[1])
	}
	return scripts
}

// A reader follows a page from top to bottom in one shell, and so does this.
func TestTheCommandsInTheDocsWork(t *testing.T) {
	t.Parallel()
	shown := 0
	for path, page := range userManual(t) {
		scripts := scriptsOf(page)
		if shown += strings.Count(strings.Join(scripts, "\n"), "indexpacer "); len(scripts) == 0 {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			r := newReader(t)
			for _, script := range scripts {
				r.follow(script)
			}
		})
	}
	if shown < 40 {
		t.Errorf("found only %d commands", shown)
	}
}

// A sentence may name a command without the arguments that it needs.
var (
	placeholders = strings.NewReplacer(" NAME", " tenant-42", " INDEXER", " tenant-42", " --blob URL", " --blob https://contoso.blob.core.windows.net/uploads/a.pdf")
	leftOut      = map[string]string{
		"indexpacer adopt":          ` "*"`,
		"indexpacer adopt --undo":   " adopted-contoso.json",
		"indexpacer cancel":         " tenant-42",
		"indexpacer enqueue":        " tenant-42",
		"indexpacer enqueue --wait": " tenant-42",
		"indexpacer expedite":       " tenant-42",
		"indexpacer explain":        " tenant-42",
		"indexpacer history":        " tenant-42",
		"indexpacer pause":          " tenant-42",
		"indexpacer resume":         " tenant-42",
		"indexpacer policy apply":   " policy.yaml",
		"indexpacer policy check":   " policy.yaml",
		"indexpacer serve":          " --help", // each `local` runs it in earnest
	}
)

func TestTheCommandsInSentencesWork(t *testing.T) {
	t.Parallel()
	pages, seen := userManual(t), map[string]bool{}
	// What a block shows word for word has been run there.
	for _, page := range pages {
		for line := range strings.Lines(strings.Join(scriptsOf(page), "\n")) {
			line, _, _ = strings.Cut(line, "#")
			seen[strings.TrimPrefix(strings.TrimSpace(line), "go run ./cmd/")] = true
		}
	}
	for _, page := range pages {
		for _, found := range inlineCode.FindAllStringSubmatch(page, -1) {
			if command := strings.TrimPrefix(found[1], "go run ./cmd/"); !seen[command] {
				seen[command] = true
				t.Run(command, func(t *testing.T) {
					t.Parallel()
					newReader(t).follow(placeholders.Replace(command) + leftOut[command])
				})
			}
		}
	}
}

func TestTheExamplesInHelpWork(t *testing.T) {
	t.Parallel()
	for _, command := range kong.Must(&commands{}).Model.Leaves(true) {
		// Completion's are lines for the start-up files of shells, and have their own test.
		if examples := helpExample.FindAllStringSubmatch(command.Detail, -1); len(examples) > 0 && command.Name != "completion" {
			t.Run(command.Name, func(t *testing.T) {
				t.Parallel()
				r := newReader(t)
				for _, example := range examples {
					r.follow(example[1])
				}
			})
		}
	}
}

// userManual leaves out the changelog, whose commands are for earlier versions.
func userManual(t *testing.T) map[string]string {
	t.Helper()
	pages := manual(t)
	changelog, _ := filepath.Abs("../../CHANGELOG.md")
	delete(pages, changelog)
	return pages
}

// whySkipped is empty for a statement that is run.
func whySkipped(statement *syntax.Stmt) (why string) {
	_, ours := statement.Cmd.(*syntax.DeclClause) // an export
	for node := range syntax.Preorder(statement) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			program := call.Args[0].Lit()
			why, ours = cmp.Or(why, notRun[program]), ours || program == "indexpacer" || program == "curl"
		}
	}
	if why == "" && !ours {
		return "it calls neither indexpacer nor curl"
	}
	return why
}
