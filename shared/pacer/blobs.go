package pacer

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
)

// The service's row names a few unmatched blobs, and is written too often to hold more.
const (
	unmatchedShown  = 3
	unmatchedLength = 300
)

// route turns blob events into an arrival for each indexer that they feed, and
// marks in fed those that feed any.
func (p *Pacer) route(ctx context.Context, blobs []arrival, fed []atomic.Bool) (routed []arrival, err error) {
	var router plan.Router
	if err := p.ledger.View(ctx, func(state *ledger.State) { router = state.Router() }); err != nil {
		return nil, err
	}
	var existing []string
	for i, a := range blobs {
		if a.Service != "" && a.Service != p.Name() {
			continue
		}
		// A directory above a whole prefix feeds every indexer that the rule matches.
		if existing == nil && router.IsAbove(*a.Blob) {
			if existing, err = p.Existing(ctx); err != nil {
				return nil, err
			}
		}
		for _, a.Indexer = range router.Indexers(*a.Blob, existing) {
			routed = append(routed, a)
			fed[i].Store(true)
		}
	}
	return routed, nil
}

// countUnmatched notes the blob events that fed no indexer.
func (c *change) countUnmatched(blobs []*arrival) {
	service := c.EditService()
	service.Today.Unmatched += len(blobs)
	for _, a := range blobs[max(0, len(blobs)-unmatchedShown):] {
		if url := fmt.Sprintf("%.*s", unmatchedLength, a.ID); !slices.Contains(service.Unmatched, url) {
			service.Unmatched = append([]string{url}, service.Unmatched[:min(len(service.Unmatched), unmatchedShown-1)]...)
		}
	}
}
