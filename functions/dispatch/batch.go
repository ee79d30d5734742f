package dispatch

import (
	"fmt"
	"io"
	"time"

	"github.com/indexpacer/indexpacer/shared/request"
)

const (
	// MaxBatch is maxMessageBatchSize in host.json.
	MaxBatch = 1000
	// partBytes bounds the bodies in memory at once. The host bounds a batch by
	// count alone, so it may hold 256 MB, or five million requests. A full batch
	// of ordinary messages or blob events is one part.
	partBytes = 1 << 20
)

// batch is the messages of one invocation. Its slices line up by index.
type batch struct {
	bodies                spool
	sizes                 []int
	ids                   []string
	sequenceNumbers       []int64
	enqueued, enqueuedUTC []string
}

// parts yields the messages in order, with at most partBytes of bodies at a time.
func (b *batch) parts(yield func([]request.Message, error) bool) {
	bodies := b.bodies.reader()
	var part []request.Message
	held := 0
	for i, size := range b.sizes {
		if held+size > partBytes && len(part) > 0 {
			if !yield(part, nil) {
				return
			}
			part, held = nil, 0
		}
		body := make([]byte, size)
		if _, err := io.ReadFull(bodies, body); err != nil {
			yield(nil, fmt.Errorf("read the batch back: %w", err))
			return
		}
		part, held = append(part, b.message(i, body)), held+size
	}
	yield(part, nil)
}

// message has a zero Enqueued if the host gave no time that can be read.
func (b *batch) message(i int, body []byte) request.Message {
	n := len(b.sizes)
	id := element(b.ids, i, n)
	if id == "" {
		id = fmt.Sprintf("sequence-%d", element(b.sequenceNumbers, i, n))
	}
	return request.Message{ID: id, Body: body, Enqueued: firstTime(element(b.enqueued, i, n), element(b.enqueuedUTC, i, n))}
}

// element is array[i], or nothing unless the array has one for each of n messages.
func element[T any](array []T, i, n int) (value T) {
	if len(array) == n {
		value = array[i]
	}
	return value
}

// firstTime reads the first text that is a time. One with no zone is in UTC.
func firstTime(texts ...string) time.Time {
	for _, text := range texts {
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
			if at, err := time.Parse(layout, text); err == nil {
				return at.UTC()
			}
		}
	}
	return time.Time{}
}
