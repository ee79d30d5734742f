package pacer

import (
	"context"
	"sync/atomic"

	"github.com/indexpacer/indexpacer/shared/ledger"
)

// receiptWriters is how many transactions of receipts may be under way.
const receiptWriters = 4

// clerk writes the receipts of requests that are recorded, in full
// transactions, while the next ones are being recorded.
type clerk struct {
	ledger  *ledger.Ledger
	crew    *crew
	pending []ledger.Receipt
	failure atomic.Pointer[error]
}

func (c *clerk) file(ctx context.Context, arrivals []*arrival) {
	for _, a := range arrivals {
		if c.pending = a.appendReceipt(c.pending); len(c.pending) == ledger.MaxWrite {
			c.flush(ctx)
		}
	}
}

func (c *clerk) flush(ctx context.Context) {
	receipts := c.pending
	if c.pending = nil; len(receipts) == 0 || c.failure.Load() != nil {
		return
	}
	c.crew.start(func() {
		if err := c.ledger.PutReceipts(ctx, receipts); err != nil {
			c.failure.Store(&err)
		}
	})
}

// wait returns once all that was flushed is written, or has failed.
func (c *clerk) wait() error {
	c.crew.wait()
	if failure := c.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// appendReceipt passes over a blob event that fed no indexer.
func (a arrival) appendReceipt(receipts []ledger.Receipt) []ledger.Receipt {
	if a.Indexer == "" {
		return receipts
	}
	return append(receipts, ledger.Receipt{Indexer: a.Indexer, ID: a.ID, Date: a.date, Documents: a.Documents, Moved: a.moved()})
}
