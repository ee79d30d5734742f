package main

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/words"
)

// globs stand for the indexers whose names match any of them, in any letter case.
type globs []string

var withoutWildcards = strings.NewReplacer("*", "x", "?", "x")

// plainGlob reads a name in which * and ? may stand.
func plainGlob(argument string) (string, error) {
	glob := unquoted(argument)
	if _, err := request.IndexerName(withoutWildcards.Replace(glob)); err != nil {
		return "", fmt.Errorf("pattern %.40q must be an indexer's name, in which * and ? may stand", argument)
	}
	return glob, nil
}

// richGlobs also takes ranges such as [0-4], and lists with commas.
func richGlobs(arguments []string) (all globs, err error) {
	for _, argument := range arguments {
		glob := strings.Trim(unquoted(argument), ",")
		if _, err := path.Match(glob, ""); err != nil {
			return nil, fmt.Errorf("%q: %w", argument, err)
		}
		if strings.Contains(glob, "[") { // where a comma is no separator
			all = append(all, glob)
		} else {
			all = append(all, strings.Split(strings.ReplaceAll(glob, " ", ""), ",")...)
		}
	}
	return all, nil
}

// unquoted drops the single quotes that cmd.exe passes on.
func unquoted(argument string) string { return strings.ToLower(strings.Trim(argument, ` '"`)) }

// pick keeps the names that match, or all if there is no glob. A glob that
// matches nothing is taken for a slip.
func (g globs) pick(names []string) ([]string, error) {
	matches := func(glob, name string) bool {
		matched, _ := path.Match(glob, strings.ToLower(name)) // no malformed glob gets this far
		return matched
	}
	for _, glob := range g {
		if !slices.ContainsFunc(names, func(name string) bool { return matches(glob, name) }) {
			return nil, fmt.Errorf("%q matches none of the %s", glob, words.Plural(len(names), "indexer"))
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return len(g) > 0 && !slices.ContainsFunc(g, func(glob string) bool { return matches(glob, name) })
	}), nil
}
