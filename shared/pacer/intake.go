package pacer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/google/uuid"
	"github.com/rs/zerolog"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
)

// RefusedError is a call that no retry would get accepted.
type RefusedError struct{ error }

// Dispatch records a batch of messages and starts what is due. Once it returns
// nil, every message is durable and may be acknowledged. It fails only for what
// a retry can cure: a bad message is stored with its reason.
func (f Fleet) Dispatch(ctx context.Context, messages []request.Message) error {
	arrivals, woken := parse(messages)
	// If one service fails the batch comes again, but the others need not wait for that.
	shares, err := f.divide(ctx, arrivals, woken)
	return errors.Join(err, each(f, shares, func(s *share) error {
		if err := s.reject(ctx, s.arrivals); err != nil {
			return err
		}
		return s.accept(ctx, slices.DeleteFunc(s.arrivals, arrival.refused), len(f) > 1)
	}))
}

// Submit records requests, all or none if any is refused, and starts what is
// due. It returns their receipts, service by service, once they are durable.
func (f Fleet) Submit(ctx context.Context, requests []request.Request) ([]report.Receipt, error) {
	arrivals := make([]arrival, len(requests))
	for i, r := range requests {
		r.ID = cmp.Or(r.ID, uuid.NewString())
		arrivals[i].Request = r
	}
	shares, err := f.divide(ctx, arrivals, false)
	if err != nil {
		return nil, err
	}
	for _, s := range shares {
		if at := slices.IndexFunc(s.arrivals, arrival.refused); at >= 0 {
			return nil, &RefusedError{s.arrivals[at].refusal}
		}
	}
	receipts := make([][]report.Receipt, len(shares))
	err = each(f, shares, func(s *share) (err error) {
		if err = s.accept(ctx, s.arrivals, true); err != nil {
			return err
		}
		var stored []ledger.Receipt
		for _, a := range s.arrivals {
			stored = a.appendReceipt(stored)
		}
		receipts[slices.Index(shares, s)], err = s.Receipts(ctx, stored)
		return err
	})
	return slices.Concat(receipts...), err
}

// share is one service's part of a batch.
type share struct {
	*Pacer
	arrivals []arrival
	// ready is set once its state is up to date and its arrivals are screened.
	ready bool
}

// divide returns a share for each service that has something to do and has not
// failed. The default service takes what belongs to none.
func (f Fleet) divide(ctx context.Context, arrivals []arrival, woken bool) ([]*share, error) {
	shares, blobs := f.address(arrivals)
	fed := make([]atomic.Bool, len(blobs))
	idle := func(s *share) bool { return len(s.arrivals) == 0 && !woken }
	err := each(f, shares, func(s *share) error {
		if idle(s) && len(blobs) == 0 {
			return nil
		}
		if err := s.ledger.CatchUp(ctx); err != nil {
			return err
		}
		routed, err := s.route(ctx, blobs, fed)
		if err != nil {
			return err
		}
		s.arrivals = append(s.arrivals, routed...)
		err = s.screen(ctx, s.arrivals)
		s.ready = err == nil
		return err
	})
	for i, blob := range blobs {
		// After a failure, the service that it feeds may not have seen it.
		if !fed[i].Load() && err == nil {
			shares[0].arrivals = append(shares[0].arrivals, blob)
		}
	}
	return slices.DeleteFunc(shares, func(s *share) bool { return !s.ready || idle(s) }), err
}

// address gives each arrival to the service that it names. Blob events are set
// apart, since the policy of any service may claim them.
func (f Fleet) address(arrivals []arrival) (shares []*share, blobs []arrival) {
	for _, p := range f {
		shares = append(shares, &share{Pacer: p})
	}
	for _, a := range arrivals {
		p, err := f.Find(a.Service)
		if err != nil {
			a.refusal, p = err, f[0]
		} else if a.Blob != nil {
			blobs = append(blobs, a)
			continue
		}
		s := shares[slices.Index(f, p)]
		s.arrivals = append(s.arrivals, a)
	}
	return shares, blobs
}

// reject stores the first refusal of each message.
func (p *Pacer) reject(ctx context.Context, arrivals []arrival) error {
	var rejected []ledger.Rejected
	var last *request.Message
	for _, a := range arrivals {
		if a.refusal == nil || a.message == last {
			continue
		}
		last = a.message
		row := ledger.Rejected{MessageID: last.ID, Enqueued: last.Enqueued.UTC(), Bytes: len(last.Body), Detail: a.refusal.Error()}
		if row.Enqueued.IsZero() {
			row.Enqueued = p.now()
		}
		rejected = append(rejected, row)
	}
	return p.putRejected(ctx, rejected)
}

func (p *Pacer) putRejected(ctx context.Context, rejected []ledger.Rejected) error {
	for _, row := range rejected {
		p.log(ctx, notice{zerolog.WarnLevel, "rejected", "rejected a message", func(e *zerolog.Event) {
			e.Str("message_id", row.MessageID).Str("detail", row.Detail)
		}})
	}
	return p.ledger.PutRejected(ctx, rejected)
}
