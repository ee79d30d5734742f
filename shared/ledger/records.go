package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"time"

	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/search"
)

// A record is a row of history. Its key follows from its content, so writing
// it twice is harmless.
type record interface {
	shelf() Shelf
	key() string
	at() time.Time
}

// Receipt is a request's date. Its state follows from the indexer's row.
type Receipt struct {
	Indexer string    `json:"indexer"`
	ID      string    `json:"id"`
	Date    time.Time `json:"date"`
	// Documents is the sender's hint, kept for replays.
	Documents int `json:"documents,omitempty"`
	// Moved marks a renamed directory, whose files a run passes over.
	Moved bool `json:"moved,omitempty"`
}

func (Receipt) shelf() Shelf    { return Receipts }
func (r Receipt) at() time.Time { return r.Date }

// Each use of an id has its own row, newest first, so that a late redelivery
// can't hide a later use.
func (r Receipt) key() string { return receiptPrefix(r.Indexer, r.ID) + newestFirst(r.Date) }

func receiptPrefix(indexer, id string) string { return indexer + "|" + Digest(id) + "|" }

// Outcome is how a run ended. The values are public names.
type Outcome string

// The service reports the last three alike.
const (
	Succeeded Outcome = "success"
	// Partial is a resetdocs or resync run, which skips ordinary changes.
	Partial Outcome = "partial"
	Capped  Outcome = "capped"
	Starved Outcome = "quota_spent"
	Faulted Outcome = "failed"
)

// Run is a finished run, whoever started it.
type Run struct {
	Indexer string    `json:"indexer"`
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`
	Outcome Outcome   `json:"outcome"`
	Outside bool      `json:"outside,omitempty"`
	// Serves is the latest date of a request that it serves, or zero if it serves none.
	Serves      time.Time          `json:"serves,omitzero"`
	Items       int                `json:"items"`
	FailedItems int                `json:"failedItems,omitempty"`
	Message     string             `json:"message,omitempty"`
	Errors      []search.ItemError `json:"errors,omitempty"`

	// revision is the commit that it was written for. An instance that lost the
	// race to settle it knew less, and wrote it under a lower one.
	revision int64
}

func (Run) shelf() Shelf     { return Runs }
func (r Run) at() time.Time  { return r.End }
func (r Run) key() string    { return r.prefix() + descending(r.revision) }
func (r Run) prefix() string { return r.Indexer + "|" + stamp(r.Start) + "|" + stamp(r.End) + "|" }

// Sample is the budget and the queue at one tick.
type Sample struct {
	plan.Sample
	Reserved time.Duration `json:"reserved"`
	Waiting  int           `json:"waiting"`
	Running  int           `json:"running"`
}

func (Sample) shelf() Shelf    { return Samples }
func (s Sample) at() time.Time { return s.At }

// A faster tick overwrites, so that the history grows by the minute at most.
func (s Sample) key() string { return stamp(s.At.Truncate(time.Minute)) }

// Day is a closed window: its last sample and its totals.
type Day struct {
	plan.Sample
	Totals
	// Own is the runtime of the runs that indexpacer started.
	Own time.Duration `json:"own"`
}

func (Day) shelf() Shelf    { return Days }
func (d Day) at() time.Time { return d.End }
func (d Day) key() string   { return dayPrefix + stamp(d.Begin) }

// Rejected is a message, or a part of one, that could not be taken. Its body
// is not kept, since a stray message may hold anything.
type Rejected struct {
	MessageID string    `json:"messageId"`
	Enqueued  time.Time `json:"enqueued"`
	Bytes     int       `json:"bytes"`
	Detail    string    `json:"detail"`
}

func (Rejected) shelf() Shelf    { return Rejections }
func (r Rejected) at() time.Time { return r.Enqueued }
func (r Rejected) key() string   { return newestFirst(r.Enqueued) + "|" + Digest(r.MessageID) }

// Action is something that an operator did.
type Action struct {
	At       time.Time `json:"at"`
	Revision int64     `json:"revision"`
	Action   string    `json:"action"`
	Target   string    `json:"target,omitempty"`
	// By is who the caller says that they are: a function key names nobody.
	By     string `json:"by,omitempty"`
	Result string `json:"result,omitempty"`
}

func (Action) shelf() Shelf    { return Actions }
func (a Action) at() time.Time { return a.At }
func (a Action) key() string   { return actionPrefix + descending(a.Revision) }

// Usage is a part of a closed window's runtime by indexer.
type Usage struct {
	Window   time.Time      `json:"window"`
	Part     int            `json:"part"`
	Indexers []IndexerUsage `json:"indexers"`
}

// IndexerUsage is one indexer's share of a window.
type IndexerUsage struct {
	Name    string        `json:"name"`
	Runtime time.Duration `json:"runtime"`
	Runs    int           `json:"runs"`
}

func (Usage) shelf() Shelf    { return Usages }
func (u Usage) at() time.Time { return u.Window }
func (u Usage) key() string   { return fmt.Sprintf("%s|%03d", stamp(u.Window), u.Part) }

func descending(n int64) string { return fmt.Sprintf("%019d", math.MaxInt64-n) }

func newestFirst(t time.Time) string { return descending(t.UnixNano()) }

// Digest stands in for text of any length, and is safe in a key or a filter.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

func rowOf[T record](value T) (Row, error) {
	row, err := (&stored[T]{value: value}).encode(value.key())
	row.At = value.at()
	return row, err
}
