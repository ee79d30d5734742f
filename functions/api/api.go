// Package api is the HTTP function for pipelines and operators. Its key sends
// requests and reads, and changes nothing else. It touches the engine, and for
// advice and checks the services that the settings name.
package api

import (
	"math"
	"net/http"

	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
)

// mostListed is the highest limit that a caller may put on a list.
const mostListed = 1000

// ServiceList names the search services, the default first.
type ServiceList struct {
	Services []string `json:"services"`
}

// Services lists what the deployment paces.
func Services(fleet pacer.Fleet, w http.ResponseWriter, _ *http.Request) error {
	return reply.JSON(w, http.StatusOK, ServiceList{fleet.Names()})
}

// Status gives the budget, what is running, and what waits and why.
func Status(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	waiting, err := reply.Count(r, "waiting", math.MaxInt, mostListed)
	if err != nil {
		return err
	}
	status, err := engine.Summary(r.Context(), waiting)
	return reply.Result(w, status, err)
}

// Failures lists failed requests and rejected messages.
func Failures(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	limit, err := reply.Count(r, "limit", math.MaxInt, mostListed)
	if err != nil {
		return err
	}
	failures, err := engine.Failures(r.Context())
	failures.Failed, failures.Rejected = failures.Failed[:min(len(failures.Failed), limit)], failures.Rejected[:min(len(failures.Rejected), limit)]
	return reply.Result(w, failures, err)
}

// Policy gives the stored policy.
func Policy(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	policy, err := engine.Policy(r.Context())
	return reply.Result(w, policy, err)
}

// ActionList holds the latest of operators' actions, newest first.
type ActionList struct {
	Actions []ledger.Action `json:"actions"`
}

// Actions says who did what.
func Actions(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	actions, err := engine.Actions(r.Context())
	return reply.Result(w, ActionList{append([]ledger.Action{}, actions...)}, err)
}
