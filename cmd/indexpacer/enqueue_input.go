package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/client"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/words"
)

// wishes is what the command line and its lists ask for.
type wishes struct {
	named    []request.Request
	patterns globs
	// flags fills what a request leaves unsaid.
	flags request.Request
}

// gather reads and checks everything before anything is sent.
func (c *enqueueCommand) gather(ctx context.Context, con *console) (wishes, error) {
	id, idErr := request.ID(c.ID)
	priority, priorityErr := request.ParsePriority(c.Priority)
	if err := cmp.Or(idErr, priorityErr); err != nil {
		return wishes{}, usageError{err}
	}
	wanted := wishes{flags: request.Request{ID: id, Priority: priority, Documents: min(c.Documents, request.MaxDocuments)}}
	for _, arg := range c.Indexers {
		if err := wanted.add(arg); err != nil {
			return wishes{}, usageError{err}
		}
	}
	var files []string
	if c.File != "" {
		files = append(files, c.File)
	}
	if c.File != "-" && slices.Contains(c.Indexers, "-") || len(c.Indexers)+len(files) == 0 && !isTerminal(con.stdin) {
		files = append(files, "-")
	}
	if len(c.Indexers)+len(files) == 0 {
		return wishes{}, usageError{errors.New("name an indexer, or give a list with --file or on stdin")}
	}
	for _, file := range files {
		listed, err := readInput(ctx, con, file, request.ReadList)
		if err != nil {
			return wishes{}, err
		}
		wanted.named = append(wanted.named, listed...)
	}
	remarkOnBadHints(con, wanted.named)
	return wanted, nil
}

// remarkOnBadHints does not refuse the list, since a request is worth more than its hint.
func remarkOnBadHints(con *console, requests []request.Request) {
	var bad []string
	for _, r := range requests {
		if r.BadHint != "" {
			bad = append(bad, r.Indexer+" has "+r.BadHint)
		}
	}
	if len(bad) > 0 {
		con.remark("The value of documents is not a count in %s, and is left out: %s.", words.Plural(len(bad), "request"), words.FirstFew(bad))
	}
}

func (w *wishes) add(arg string) error {
	switch {
	case arg == "-":
	case strings.ContainsAny(arg, "*?"):
		pattern, err := plainGlob(arg)
		if err != nil {
			return err
		}
		w.patterns = append(w.patterns, pattern)
	default:
		name, err := request.IndexerName(arg)
		if err != nil {
			if _, missing := os.Stat(arg); missing == nil {
				return fmt.Errorf("%w; to send the list in that file, put --file before it", err)
			}
			return err
		}
		w.named = append(w.named, request.Request{Indexer: name})
	}
	return nil
}

// expand gives the named requests, and then one for each indexer that a pattern matches.
func (w wishes) expand(ctx context.Context, app client.App) ([]request.Request, error) {
	requests := slices.Clone(w.named)
	if len(w.patterns) > 0 {
		existing, err := app.Names().Do(ctx)
		if err != nil {
			return nil, err
		}
		matched, err := w.patterns.pick(existing.Indexers)
		if err != nil {
			return nil, fmt.Errorf("%w of the service, so nothing was sent", err)
		}
		for _, name := range matched {
			requests = append(requests, request.Request{Indexer: name})
		}
	}
	for i := range requests {
		r := &requests[i]
		r.ID, r.Priority = cmp.Or(r.ID, w.flags.ID), cmp.Or(r.Priority, w.flags.Priority)
		r.Documents, r.Service = cmp.Or(r.Documents, w.flags.Documents), cmp.Or(r.Service, app.Service)
	}
	return requests, nil
}
