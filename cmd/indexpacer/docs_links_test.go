package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// manual is the text of the README and each page, by absolute path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		path, _ = filepath.Abs(path)
		pages[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return pages
}

var (
	codeText = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	link     = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)`)
	notWord  = regexp.MustCompile(`[^\w -]`)
)

func TestTheLinksInTheDocsLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for path, page := range pages {
		for _, found := range link.FindAllStringSubmatch(codeText.ReplaceAllString(page, ""), -1) {
			target, anchor := path, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			isAnchor := func(title []string) bool {
				return strings.ReplaceAll(notWord.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == anchor
			}
			_, err := os.Stat(target)
			if err != nil || (anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), isAnchor)) {
				t.Errorf("%s links to %s", filepath.Base(path), found[0][1:])
			}
		}
	}
}
