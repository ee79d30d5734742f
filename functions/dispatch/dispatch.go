// Package dispatch is the Service Bus trigger. The host receives the messages,
// and completes them if the invocation succeeds. The package touches only the
// engine and, for a large batch, a temporary file.
package dispatch

import (
	"cmp"
	"net/http"

	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/pacer"
)

// Handle records a batch and starts what is due. An error brings the whole batch
// back, so a bad message is not one: the engine stores it with its reason.
func Handle(fleet pacer.Fleet, w http.ResponseWriter, r *http.Request) error {
	var batch batch
	defer batch.bodies.discard()
	if err := batch.read(r.Body); err != nil {
		return err
	}
	var failure error
	for messages, err := range batch.parts {
		if err = cmp.Or(err, r.Context().Err()); err != nil {
			return cmp.Or(failure, err)
		}
		// One service's failure must not hold up another's requests in a later part.
		failure = cmp.Or(failure, fleet.Dispatch(r.Context(), messages))
	}
	return reply.Done(w, failure)
}
