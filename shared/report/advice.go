package report

import (
	"context"
	"time"

	"github.com/indexpacer/indexpacer/shared/advise"
	"github.com/indexpacer/indexpacer/shared/ledger"
)

// Advice says where the service's runtime is wasted. The ledger's usage tells
// the advisor which indexers to read first.
func (r *Reader) Advice(ctx context.Context) (advise.Report, error) {
	if r.Advisor == nil {
		return advise.Report{}, ErrNotFound
	}
	known := map[string]time.Duration{}
	err := r.ledger.Read(ctx, func(state *ledger.State) {
		for ix := range state.Indexers() {
			known[ix.Name] = ix.Usage.Runtime
		}
	})
	if err != nil {
		return advise.Report{}, err
	}
	return r.Advisor.Advise(ctx, known)
}
