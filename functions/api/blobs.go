package api

import (
	"net/http"
	"slices"

	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
)

// ExplainBlob follows a file to the indexers that it feeds. An event goes to every
// service, so with none named this answers for the first that the file feeds.
func ExplainBlob(fleet pacer.Fleet, w http.ResponseWriter, r *http.Request) error {
	service, err := reply.Service(r)
	if err != nil {
		return err
	}
	if service != "" {
		engine, err := fleet.Find(service)
		if err != nil {
			return err
		}
		fleet = pacer.Fleet{engine}
	}
	event, err := request.ParseBlobURL(reply.Param(r, "url"))
	if err != nil {
		return reply.NewProblem(http.StatusBadRequest, "url: "+err.Error())
	}
	var answer report.BlobExplanation
	for i, engine := range fleet {
		explanation, err := engine.ExplainBlob(r.Context(), event)
		switch feeds := len(explanation.Feeds) > 0; {
		case err != nil:
			return err
		case i == 0:
			answer = explanation
		case feeds && len(answer.Feeds) > 0:
			answer.Story = append(answer.Story, "It also feeds service "+engine.Name()+": name that service to see how it stands there.")
		case feeds:
			answer = explanation
			answer.Story = slices.Insert(answer.Story, 0, "It feeds service "+engine.Name()+".")
		}
	}
	return reply.JSON(w, http.StatusOK, answer)
}
