// Package request turns every accepted form of message into one type. It touches
// only the bytes that it is given, and reads no clock.
package request

import (
	"fmt"
	"time"
)

// The limits on a message. Past any but MaxDocuments, it is refused.
const (
	// MaxMessageBytes is what Service Bus allows on its Basic and Standard tiers.
	MaxMessageBytes = 256 << 10
	// MaxRequests lets one message name every indexer of a large service.
	MaxRequests = 5000
	// MaxIDLength is in characters, and leaves room for a blob's URL.
	MaxIDLength = 1024
	// MaxNameLength is the search service's own limit.
	MaxNameLength = 128
	// MaxNesting counts arrays and objects, those of unknown fields included.
	MaxNesting = 32
	// MaxDocuments is where the documents hint is clamped.
	MaxDocuments = 10_000_000
)

// ErrTooLarge refuses a message of more than MaxMessageBytes.
var ErrTooLarge = fmt.Errorf("the message is larger than %d KB: split it", MaxMessageBytes>>10)

// Message is one Service Bus message, not yet parsed.
type Message struct {
	ID       string
	Body     []byte
	Enqueued time.Time
}

// Request says that an indexer's source has changed.
type Request struct {
	// Indexer is a valid indexer name, in lower case.
	Indexer string `json:"indexer"`
	// ID is empty when the sender gave none.
	ID string `json:"id,omitempty"`
	// Documents is the sender's guess at how many changed, or 0.
	Documents int      `json:"documents,omitempty"`
	Priority  Priority `json:"priority,omitempty"`
	// BadHint quotes what stood for Documents and was no count, to tell the sender.
	BadHint string `json:"-"`
	// Service is a configured service's name, in lower case, or empty.
	Service string `json:"service,omitempty"`
	// Blob is set instead of Indexer by a storage event, whose ID is the blob's URL.
	Blob *Blob `json:"-"`
}

// Priority is how urgent a sender says that a request is. Empty means unsaid.
type Priority string

// The priorities that a sender can claim.
const (
	Low    Priority = "low"
	Normal Priority = "normal"
	High   Priority = "high"
)

// WakeBody is the message that the pacer schedules for itself when a decision
// falls due between ticks.
const WakeBody = `{"indexpacer":"wake"}`
