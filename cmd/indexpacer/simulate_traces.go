package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
	"github.com/indexpacer/indexpacer/shared/simulate"
	"github.com/indexpacer/indexpacer/shared/words"
)

// traces reads what --trace names, or else makes a week.
func (c *simulateCommand) traces(ctx context.Context, con *console) ([]simulate.Trace, error) {
	if len(c.Trace) == 0 {
		return []simulate.Trace{simulate.Typical.Generate("typical week", c.Seed)}, nil
	}
	var traces []simulate.Trace
	for _, path := range c.Trace {
		var found []simulate.Trace
		info, err := os.Stat(path)
		if err == nil && info.IsDir() {
			found, err = c.readFolder(ctx, con, path)
		} else {
			found, err = c.readFile(ctx, con, path, false)
		}
		if err != nil {
			return nil, err
		}
		traces = append(traces, found...)
	}
	return traces, nil
}

func (c *simulateCommand) readFolder(ctx context.Context, con *console, folder string) ([]simulate.Trace, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var traces []simulate.Trace
	for _, entry := range entries {
		if entry.IsDir() || !slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(entry.Name()))) {
			continue
		}
		found, err := c.readFile(ctx, con, filepath.Join(folder, entry.Name()), true)
		if err != nil {
			return nil, err
		}
		traces = append(traces, found...)
	}
	if len(traces) == 0 {
		return nil, fmt.Errorf("%q holds no trace in a .csv or .tsv file", folder)
	}
	return traces, nil
}

// readFile returns one trace. In a folder it passes over other tables, says so,
// and returns none.
func (c *simulateCommand) readFile(ctx context.Context, con *console, path string, inFolder bool) ([]simulate.Trace, error) {
	return readInput(ctx, con, path, func(r io.Reader) ([]simulate.Trace, error) {
		trace, err := simulate.ReadTrace(words.Printable(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), r)
		if inFolder && errors.Is(err, simulate.ErrNotTrace) {
			con.remark("Skipped %s: %v.", path, err)
			return nil, nil
		}
		c.traceFiles = append(c.traceFiles, path)
		return []simulate.Trace{trace}, err
	})
}

// parseTraceGroups reads --group, and adds a group of all traces.
func parseTraceGroups(flags []string, traces []simulate.Trace) ([]view.TraceGroup, error) {
	all := view.TraceGroup{Name: "all"}
	for _, trace := range traces {
		all.Traces = append(all.Traces, trace.Name)
	}
	var groups []view.TraceGroup
	for _, flag := range flags {
		name, members, ok := strings.Cut(flag, "=")
		if !ok || strings.TrimSpace(name) == "" {
			return nil, fmt.Errorf("--group %q must have the form NAME=TRACE,TRACE", flag)
		}
		group := view.TraceGroup{Name: words.Printable(strings.TrimSpace(name))}
		for member := range strings.SplitSeq(members, ",") {
			if member = strings.TrimSpace(member); !slices.Contains(all.Traces, member) {
				return nil, fmt.Errorf("--group %q: no trace is named %q; there are %s", flag, member, strings.Join(all.Traces, ", "))
			}
			group.Traces = append(group.Traces, member)
		}
		groups = append(groups, group)
	}
	return append(groups, all), nil
}
