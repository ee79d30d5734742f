package pacer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/indexpacer/indexpacer/shared/search"
)

// catalog is this instance's copy of the service's list of indexers.
type catalog struct{ atomic.Pointer[listing] }

type listing struct {
	at time.Time
	// indexers is in name order.
	indexers []search.Indexer
}

func byName(ix search.Indexer, name string) int { return strings.Compare(ix.Name, name) }

// has reports whether the latest listing, if there is one, held the name.
func (c *catalog) has(name string) bool {
	listing := c.Load()
	if listing == nil {
		return false
	}
	_, found := slices.BinarySearchFunc(listing.indexers, name, byName)
	return found
}

// indexers lists the service's indexers, in name order, as of at most maxAge ago.
func (p *Pacer) indexers(ctx context.Context, maxAge time.Duration) ([]search.Indexer, error) {
	if cached := p.catalog.Load(); cached != nil && p.now().Sub(cached.at).Abs() < maxAge {
		return cached.indexers, nil
	}
	if p.isSilent(ctx) {
		return nil, errors.New("list indexers: the search service is not answering")
	}
	indexers, err := p.config.Search.Indexers(ctx)
	if err != nil {
		return nil, fmt.Errorf("list indexers: %w", err)
	}
	indexers = slices.SortedFunc(slices.Values(indexers), func(a, b search.Indexer) int { return byName(a, b.Name) })
	p.catalog.Store(&listing{at: p.now(), indexers: indexers})
	return indexers, nil
}

// Existing asks the search service which indexers it has.
func (p *Pacer) Existing(ctx context.Context) ([]string, error) {
	indexers, err := p.indexers(ctx, 0)
	names := make([]string, len(indexers))
	for i, ix := range indexers {
		names[i] = ix.Name
	}
	return names, err
}

// Lacks reports whether the search service says that it has no such indexer.
func (p *Pacer) Lacks(ctx context.Context, name string) bool {
	if p.isSilent(ctx) {
		return false
	}
	_, err := p.config.Search.Indexer(ctx, name)
	return search.StatusOf(err) == http.StatusNotFound
}
