package ledger

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

// How long finished history is kept.
const (
	Retention        = 35 * 24 * time.Hour
	ReceiptRetention = 7 * 24 * time.Hour
)

// Expire reads a page of a shelf, and deletes the rows that are older than before
// and that keep does not claim. It starts at the key from, and returns where to go
// on, or "" when no more can be old. keep is given a receipt's or a run's indexer.
func (l *Ledger) Expire(ctx context.Context, shelf Shelf, from string, before time.Time, keep func(indexer string, at time.Time) bool) (string, error) {
	query := whole(shelf)
	// A filter on the age would scan any number of rows to fill the page.
	query.From, query.Limit = max(query.From, from), pageRows
	if shelf == Samples || shelf == Usages {
		query.Below = stamp(before)
	}
	rows, err := l.store.Scan(ctx, l.partition(shelf), query)
	if err != nil {
		return from, err
	}
	var keys []string
	for _, row := range rows {
		if indexer, _, _ := strings.Cut(row.Key, "|"); row.At.Before(before) && checkFormat(row) == nil && !keep(indexer, row.At) {
			keys = append(keys, row.Key)
		}
	}
	if err := l.remove(ctx, shelf, keys); err != nil {
		return from, err
	}
	if len(rows) < pageRows {
		return "", nil
	}
	return successor(rows[len(rows)-1].Key), nil
}

// remove passes over a conflict, which is another instance deleting the same
// rows. Its callers look again for any that are left.
func (l *Ledger) remove(ctx context.Context, shelf Shelf, keys []string) error {
	for chunk := range slices.Chunk(keys, MaxWrite) {
		if _, err := l.store.Write(ctx, l.partition(shelf), Write{Delete: chunk}); err != nil && !errors.Is(err, ErrConflict) {
			return err
		}
	}
	return nil
}

// EraseHistory deletes an indexer's receipts and runs dated before a time, and
// its share of past usage.
func (l *Ledger) EraseHistory(ctx context.Context, indexer string, before time.Time) error {
	query := under(indexer + "|")
	query.Before, query.Limit = before, pageRows
	for _, shelf := range []Shelf{Receipts, Runs} {
		for {
			rows, err := l.store.Scan(ctx, l.partition(shelf), query)
			if err != nil {
				return err
			}
			if len(rows) == 0 {
				break
			}
			keys := make([]string, len(rows))
			for i, row := range rows {
				keys[i] = row.Key
			}
			if err := l.remove(ctx, shelf, keys); err != nil {
				return err
			}
		}
	}
	parts, err := l.Usage(ctx, time.Time{})
	if err != nil {
		return err
	}
	var changed []Usage
	for _, part := range parts {
		had := len(part.Indexers)
		if part.Indexers = slices.DeleteFunc(part.Indexers, func(u IndexerUsage) bool { return u.Name == indexer }); len(part.Indexers) < had {
			changed = append(changed, part)
		}
	}
	return put(ctx, l, changed)
}
