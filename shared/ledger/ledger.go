package ledger

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/indexpacer/indexpacer/shared/plan"
)

// maxAttempts bounds an update that keeps losing. Each loss is another
// instance's commit, so the service as a whole always advances.
const maxAttempts = 50

// Ledger is one search service's stored state and history.
//
// It keeps a copy of the state, so that it reads only what other
// instances have changed. The copy is never trusted: a commit succeeds only if
// the service's row still has the ETag that the copy was made at.
type Ledger struct {
	store   Store
	service string

	// turn is a lock that can be given up on, since it is held across I/O.
	turn  chan struct{}
	state *State

	// trips numbers the reads and commits as they begin, and confirmed is the
	// latest that showed the copy to be up to date.
	trips     atomic.Int64
	confirmed int64
}

// New returns the ledger of the named search service. It reads nothing yet.
func New(store Store, service string, defaults plan.Defaults) *Ledger {
	return &Ledger{store: store, service: service, turn: make(chan struct{}, 1), state: newState(defaults)}
}

func (l *Ledger) locked(ctx context.Context, do func() error) error {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
		return do()
	case <-ctx.Done():
		return fmt.Errorf("wait for storage: %w", ctx.Err())
	}
}

// CatchUp brings the state up to date. It costs one round trip when nothing has
// changed, which all who wait their turn meanwhile share.
func (l *Ledger) CatchUp(ctx context.Context) error {
	called := l.trips.Load()
	return l.locked(ctx, func() error {
		if l.confirmed > called {
			return nil
		}
		return l.confirm(func() error {
			_, err := l.catchUp(ctx)
			return err
		})
	})
}

// confirm makes a round trip whose success proves the copy up to date.
func (l *Ledger) confirm(do func() error) error {
	trip := l.trips.Add(1)
	err := do()
	if err == nil {
		l.confirmed = trip
	}
	return err
}

// View reads the state as of the latest catch-up or commit.
func (l *Ledger) View(ctx context.Context, read func(*State)) error {
	return l.locked(ctx, func() error {
		read(l.state)
		return nil
	})
}

// Read is CatchUp, then View.
func (l *Ledger) Read(ctx context.Context, read func(*State)) error {
	if err := l.CatchUp(ctx); err != nil {
		return err
	}
	return l.View(ctx, read)
}

// Update commits what change does to the state, all or nothing. If another
// instance commits first, change runs again on the newer state.
func (l *Ledger) Update(ctx context.Context, change func(*Tx)) error {
	return l.locked(ctx, func() error {
		for range maxAttempts {
			id := strconv.FormatUint(rand.Uint64(), 36)
			if err := l.attempt(ctx, id, change); !errors.Is(err, ErrConflict) {
				return err
			}
			// When a reply is lost the SDK sends the commit again, and it conflicts with itself.
			if commits, err := l.catchUp(ctx); err != nil || slices.Contains(commits, id) {
				return err
			}
		}
		return fmt.Errorf("gave up after %d attempts: %w", maxAttempts, ErrConflict)
	})
}

func (l *Ledger) attempt(ctx context.Context, id string, change func(*Tx)) error {
	tx := &Tx{State: l.state}
	committed := false
	defer func() {
		if !committed {
			tx.rollBack()
		}
	}()
	if change(tx); !tx.changed() {
		return nil
	}
	tx.EditService()
	write, err := tx.write()
	if err != nil {
		return err
	}
	write.Put = append(write.Put, journalRow(id, write))
	if err := put(ctx, l, tx.runs); err != nil {
		return err
	}
	return l.confirm(func() error {
		etag, err := l.store.Write(ctx, l.statePartition(), write)
		if err == nil {
			tx.relistEdited()
			l.state.revision, l.state.etag, committed = write.Guard.Revision, etag, true
		}
		return err
	})
}

// catchUp reads the service's row before the others. They can only be as new
// or newer, and if they are newer the next commit fails on its ETag. It returns
// the ids of the commits that it caught up with, as far as the journal has them.
func (l *Ledger) catchUp(ctx context.Context) (commits []string, err error) {
	state := l.state
	head, err := l.store.Get(ctx, l.statePartition(), serviceKey)
	if errors.Is(err, ErrNotFound) {
		l.state = newState(state.defaults)
		return nil, nil
	}
	if err != nil || head.ETag == state.etag {
		return nil, err
	}
	service, err := decode[Service](head)
	if err != nil {
		return nil, err
	}
	var changed changes
	if head.Revision > state.revision {
		if changed, err = l.readJournal(ctx, state.revision, head.Revision); err != nil {
			return nil, err
		}
	}
	// Deleted rows leave no trace, and a restored table goes back in time.
	if service.value.Erased > state.revision || head.Revision <= state.revision {
		state, changed.whole = newState(state.defaults), false
	}
	if !changed.whole {
		changed.rows, err = l.store.Scan(ctx, l.statePartition(), Query{From: forecastKey, Below: serviceKey, AfterRevision: state.revision})
		if err != nil {
			return nil, err
		}
	}
	for _, row := range changed.rows {
		if err := state.load(row); err != nil {
			return nil, err
		}
	}
	state.service, state.revision, state.etag = service, head.Revision, head.ETag
	l.state = state
	return changed.ids, nil
}

func (l *Ledger) statePartition() Partition { return Partition{StateTable, l.service} }
