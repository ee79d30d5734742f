package pacer

import (
	"context"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/request"
)

// A move is the renaming of a directory. Its files keep their timestamps, so a
// run passes over them, and nothing may call them searchable.

// reportMoves lists renamed directories among the rejected messages, where
// operators and the alert look. Their runs still take any file that is new.
func (p *Pacer) reportMoves(ctx context.Context, recorded []arrival) error {
	var moves []ledger.Rejected
	for _, a := range recorded {
		// A directory's arrivals, one for each indexer that it feeds, are adjacent.
		if a.moved() && (len(moves) == 0 || moves[len(moves)-1].MessageID != a.ID) {
			moves = append(moves, ledger.Rejected{MessageID: a.ID, Enqueued: a.date, Detail: request.MovedAdvice})
		}
	}
	return p.putRejected(ctx, moves)
}

func noteMove(ix *ledger.Indexer, date time.Time) {
	if ix.Moved.From.IsZero() {
		ix.Moved.From = date
	}
	ix.Moved = ledger.Stretch{From: plan.Earliest(ix.Moved.From, date), To: plan.Latest(ix.Moved.To, date)}
}

// takeMoves reports whether a move may be among the requests dated up to through.
func takeMoves(ix *ledger.Indexer, through time.Time) bool {
	if ix.Moved.From.IsZero() || ix.Moved.From.After(through) {
		return false
	}
	if ix.Moved.From = through.Add(time.Nanosecond); !ix.Moved.To.After(through) {
		ix.Moved = ledger.Stretch{}
	}
	return true
}
