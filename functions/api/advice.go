package api

import (
	"errors"
	"net/http"

	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/advise"
	"github.com/indexpacer/indexpacer/shared/pacer"
)

// Advice gives the findings of "indexpacer advise" for the costliest indexers.
func Advice(engine *pacer.Pacer, advisor *advise.Advisor, w http.ResponseWriter, r *http.Request) error {
	known, err := engine.Runtimes(r.Context())
	if err != nil {
		return err
	}
	report, err := advisor.Advise(r.Context(), known)
	if errors.Is(err, advise.ErrUnreadable) {
		return reply.NewProblem(http.StatusBadGateway, err.Error())
	}
	return reply.Result(w, report, err)
}
