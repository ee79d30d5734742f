package pacer

import (
	"cmp"
	"time"

	"github.com/indexpacer/indexpacer/shared/request"
)

// arrival is a request on its way into the ledger.
type arrival struct {
	request.Request
	// date is when it was made, on the service's clock. record sets it.
	date time.Time
	// message is what carried it, or nil over HTTP.
	message *request.Message
	// refusal is why it can't be taken.
	refusal error
}

func (a arrival) refused() bool { return a.refusal != nil }

// moved is true of a directory that was renamed to where it feeds an indexer.
func (a arrival) moved() bool { return a.Blob != nil && a.Blob.Moved && a.Indexer != "" }

// enqueued is zero over HTTP, and if the host gave no time.
func (a arrival) enqueued() time.Time {
	if a.message == nil {
		return time.Time{}
	}
	return a.message.Enqueued.UTC()
}

// parse also reports whether a wake-up is among the messages.
func parse(messages []request.Message) (arrivals []arrival, woken bool) {
	arrivals = make([]arrival, 0, len(messages))
	for i := range messages {
		message := &messages[i]
		if string(message.Body) == request.WakeBody {
			woken = true
			continue
		}
		requests, err := request.Parse(message.Body)
		if err != nil {
			arrivals = append(arrivals, arrival{message: message, refusal: err})
		}
		for _, r := range requests {
			r.ID = cmp.Or(r.ID, message.ID)
			arrivals = append(arrivals, arrival{Request: r, message: message})
		}
	}
	return arrivals, woken
}
