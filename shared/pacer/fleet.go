package pacer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
)

// tickLimit ends one service's tick before the next is due, since the host
// never overlaps a timer with itself.
const tickLimit = 50 * time.Second

// Fleet is the search services of one deployment, and the way in for the three
// functions. The first service is the default. Each has its own state, so one
// that is slow or down holds up no other.
type Fleet []*Pacer

// Find returns the named service, or with no name the default.
func (f Fleet) Find(service string) (*Pacer, error) {
	for _, p := range f {
		if service == "" || p.Name() == service {
			return p, nil
		}
	}
	return nil, &RefusedError{fmt.Errorf("service %q is not configured: this deployment paces %s", service, strings.Join(f.Names(), ", "))}
}

// Names lists the services, the default first.
func (f Fleet) Names() []string {
	names := make([]string, len(f))
	for i, p := range f {
		names[i] = p.Name()
	}
	return names
}

// Sample is the tick: it reads each budget, settles runs, starts what is due,
// and then does the housekeeping.
func (f Fleet) Sample(ctx context.Context) error {
	return errors.Join(f.tick(ctx, (*Pacer).sample), f.recoverDeadLetters(ctx))
}

// Reset drains deferred work where a service shows a new window. Where it does
// not yet, the next Sample does, through the same code.
func (f Fleet) Reset(ctx context.Context) error { return f.tick(ctx, (*Pacer).tick) }

func (f Fleet) tick(ctx context.Context, do func(*Pacer, context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, tickLimit)
	defer cancel()
	return f.each(func(i int) error { return do(f[i], ctx) })
}

func (f Fleet) recoverDeadLetters(ctx context.Context) error {
	if f[0].config.DeadLetters == nil {
		return nil
	}
	// Dispatch rejects a bad message instead of failing, so none can come round again.
	if err := f[0].config.DeadLetters(ctx, f.Dispatch); err != nil {
		return fmt.Errorf("recover dead letters: %w", err)
	}
	return nil
}

// Dispatch records a batch of messages and starts what is due. Once it returns
// nil, every message is durable and may be acknowledged. It fails only for what
// a retry can cure: a bad message is stored with its reason.
func (f Fleet) Dispatch(ctx context.Context, messages []request.Message) error {
	arrivals, woken := parse(messages)
	// If one service fails the batch comes again, but the others need not wait for that.
	shares, unshared := f.share(ctx, arrivals, woken)
	return errors.Join(unshared, f.each(func(i int) error {
		if shares[i] == nil {
			return nil
		}
		if err := f[i].reject(ctx, shares[i]); err != nil {
			return err
		}
		return f[i].accept(ctx, slices.DeleteFunc(shares[i], arrival.refused), len(f) > 1)
	}))
}

// RefusedError is a call that no retry would get accepted.
type RefusedError struct{ error }

// Submit records requests, all or none if any is refused, and starts what is
// due. It returns their receipts, service by service, once they are durable.
func (f Fleet) Submit(ctx context.Context, requests []request.Request) ([]report.Receipt, error) {
	arrivals := make([]arrival, len(requests))
	for i, r := range requests {
		r.ID = cmp.Or(r.ID, uuid.NewString())
		arrivals[i].Request = r
	}
	shares, err := f.share(ctx, arrivals, false)
	if err != nil {
		return nil, err
	}
	for _, share := range shares {
		if at := slices.IndexFunc(share, arrival.refused); at >= 0 {
			return nil, &RefusedError{share[at].refusal}
		}
	}
	receipts := make([][]report.Receipt, len(f))
	err = f.each(func(i int) (err error) {
		if len(shares[i]) == 0 {
			return nil
		}
		if err = f[i].accept(ctx, shares[i], true); err != nil {
			return err
		}
		var stored []ledger.Receipt
		for _, a := range shares[i] {
			stored = a.appendReceipt(stored)
		}
		receipts[i], err = f[i].Receipts(ctx, stored)
		return err
	})
	return slices.Concat(receipts...), err
}

// share gives each service its arrivals, routed and screened, and refreshes
// the state of each that has any. The default service takes what belongs to none.
// A share is nil if its service has nothing to do, or has failed.
func (f Fleet) share(ctx context.Context, arrivals []arrival, woken bool) ([][]arrival, error) {
	shares := make([][]arrival, len(f))
	var blobs []arrival
	for _, a := range arrivals {
		p, err := f.Find(a.Service)
		switch {
		case err != nil:
			a.refusal, p = err, f[0]
			fallthrough
		case a.Blob == nil:
			i := slices.Index(f, p)
			shares[i] = append(shares[i], a)
		default:
			blobs = append(blobs, a)
		}
	}
	fed := make([][]bool, len(f))
	err := f.each(func(i int) error {
		if len(shares[i]) == 0 && len(blobs) == 0 && !woken {
			return nil
		}
		own := shares[i]
		shares[i] = nil
		routed, matched, err := f[i].route(ctx, blobs)
		if err != nil {
			return err
		}
		share := append(append([]arrival{}, own...), routed...)
		if err := f[i].screen(ctx, share); err != nil {
			return err
		}
		shares[i], fed[i] = share, matched
		return nil
	})
	if err != nil {
		return shares, err
	}
	for n, blob := range blobs {
		if !slices.ContainsFunc(fed, func(matched []bool) bool { return matched[n] }) {
			shares[0] = append(shares[0], blob)
		}
	}
	return shares, nil
}

func (f Fleet) each(task func(i int) error) error {
	problems := make([]error, len(f))
	f[0].each(len(f), len(f), func(i int) {
		if problems[i] = task(i); problems[i] != nil && len(f) > 1 {
			problems[i] = fmt.Errorf("%s: %w", f[i].Name(), problems[i])
		}
	})
	return errors.Join(problems...)
}
