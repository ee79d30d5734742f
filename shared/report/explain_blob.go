package report

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/words"
)

// BlobExplanation answers "why is this file not searchable yet?".
type BlobExplanation struct {
	URL   string   `json:"url"`
	Story []string `json:"story"`
	// Feeds holds an entry for each indexer that the policy maps the blob to.
	Feeds []Feed `json:"feeds"`
}

// Feed is a blob's way through one indexer.
type Feed struct {
	// Receipt is for the blob's latest event, if one came in the last seven days.
	Receipt *Receipt `json:"receipt,omitempty"`
	// Errors holds what the serving run said of this very blob.
	Errors      []search.ItemError `json:"errors,omitempty"`
	Explanation Explanation        `json:"explanation"`
}

// ExplainBlob starts from a blob, given as the request that an event for it would make.
func (r *Reader) ExplainBlob(ctx context.Context, event request.Request) (BlobExplanation, error) {
	e := BlobExplanation{URL: event.ID, Feeds: []Feed{}}
	var router plan.Router
	var unmatched int
	if err := r.ledger.Read(ctx, func(state *ledger.State) { router, unmatched = state.Router(), state.Service().Today.Unmatched }); err != nil {
		return e, err
	}
	for _, indexer := range router.Indexers(*event.Blob, nil) {
		feed, err := r.feed(ctx, indexer, event)
		if err != nil {
			return e, err
		}
		story := feed.story(indexer)
		if feed.Receipt == nil {
			directory, err := r.movedAbove(ctx, indexer, event.ID)
			if err != nil {
				return e, err
			}
			if directory != "" {
				story = []string{fmt.Sprintf("It feeds %s, and has had no event of its own. It lies in %s: %s.", indexer, directory, request.MovedAdvice)}
			}
		}
		e.Feeds, e.Story = append(e.Feeds, feed), append(e.Story, story...)
	}
	if len(e.Feeds) == 0 {
		e.Story = []string{
			fmt.Sprintf("No rule's blobPrefix matches %s in account %s, so its events start nothing.", event.Blob.Path, event.Blob.Account),
			fmt.Sprintf("%s matched nothing today. Add a rule with `indexpacer policy apply`, then enqueue its indexer.", words.Plural(unmatched, "event")),
		}
		if len(router) > 0 {
			e.Story = append(e.Story, "If a rule seems to fit: letter case counts, and a folder that stands for {tenant} may hold only letters, digits, dashes and underscores.")
		}
	}
	return e, nil
}

func (r *Reader) feed(ctx context.Context, indexer string, event request.Request) (feed Feed, err error) {
	receipt, err := r.Receipt(ctx, indexer, event.ID)
	if err == nil {
		feed.Receipt = &receipt
	} else if !errors.Is(err, ErrNotFound) {
		return feed, err
	}
	if receipt.Run != nil {
		feed.Errors = slices.DeleteFunc(slices.Clone(receipt.Run.Errors), func(item search.ItemError) bool { return !mentions(item.Key, event.Blob.Path) })
	}
	feed.Explanation, err = r.Explain(ctx, indexer)
	return feed, err
}

// movedAbove gives the URL of a directory that holds the blob and has lately
// been renamed into place, if there is one.
func (r *Reader) movedAbove(ctx context.Context, indexer, id string) (string, error) {
	const slashesUpToContainer = 3
	for strings.Count(id, "/") > slashesUpToContainer {
		id = id[:strings.LastIndexByte(id, '/')]
		switch receipt, err := r.ledger.Receipt(ctx, indexer, id); {
		case receipt.Moved:
			return id, nil
		case err != nil && !errors.Is(err, ledger.ErrNotFound):
			return "", err
		}
	}
	return "", nil
}

// mentions reports whether an item's key names a blob. The service gives its URL,
// escaped once or twice and often inside "localId=…&documentKey=…".
func mentions(key, path string) bool {
	for range 3 {
		if strings.Contains(key+"&", "/"+path+"&") {
			return true
		}
		key, _ = url.PathUnescape(key)
	}
	return false
}

func (f Feed) story(indexer string) []string {
	switch receipt := f.Receipt; {
	case receipt == nil:
		return []string{"It feeds " + indexer + ", but no event for it has come in the last seven days. Check the Event Grid subscription, or enqueue the indexer."}
	case len(f.Errors) > 0:
		return []string{indexer + " ran after it changed, and could not index it: " + f.Errors[0].Message}
	case receipt.State == ServedWithErrors && receipt.Run != nil:
		return []string{fmt.Sprintf("%s ran after it changed. %s failed in that run, and it is not among the %d that the service named.",
			indexer, words.Plural(receipt.Run.FailedItems, "item"), len(receipt.Run.Errors))}
	case receipt.State == Served:
		return []string{indexer + " ran after it changed, with no failed item, so the change is searchable."}
	default:
		return append([]string{fmt.Sprintf("Its latest event reached %s, and the request is %s.", indexer, receipt.State)}, f.Explanation.Story...)
	}
}
