package ledger

import (
	"context"
	"encoding/json"
	"fmt"
)

// Post is the events that one commit made. It is stored by that commit, so an
// event exists exactly if what it tells of happened.
type Post struct {
	Revision int64             `json:"revision"`
	Events   []json.RawMessage `json:"events"`
}

func postKey(revision int64) string { return fmt.Sprintf("%s%019d", eventPrefix, revision) }

// Emit adds an event to the outbox. encode is given a name that no other event
// of this service has.
func (tx *Tx) Emit(encode func(name string) []byte) {
	revision := tx.revision + 1
	tx.events = append(tx.events, encode(fmt.Sprintf("%d-%d", revision, len(tx.events))))
	tx.EditService().Outbox = revision
	post := stored[Post]{value: Post{Revision: revision, Events: tx.events}}
	tx.set(postKey(revision), post.encode, func() {})
}

// HasUnsent reports whether events wait in the outbox.
func (s *State) HasUnsent() bool { return s.Service().Posted < s.Service().Outbox }

// Unsent lists the oldest posts in the outbox, as many as one Tx can mark as sent.
func (l *Ledger) Unsent(ctx context.Context) ([]Post, error) {
	var unsent *Query
	err := l.View(ctx, func(state *State) {
		if service := state.Service(); state.HasUnsent() {
			unsent = &Query{From: postKey(service.Posted + 1), Below: postKey(service.Outbox + 1), Limit: MaxEdits}
		}
	})
	if unsent == nil {
		return nil, err
	}
	return scanIn[Post](ctx, l, l.statePartition(), *unsent)
}

// MarkSent deletes posts that Unsent gave, unless another instance already has.
func (tx *Tx) MarkSent(posts []Post) {
	for _, post := range posts {
		if post.Revision > tx.Service().Posted {
			tx.EditService().Posted = post.Revision
			tx.dropped = append(tx.dropped, postKey(post.Revision))
		}
	}
}
