package client

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/functions/control"
	"github.com/indexpacer/indexpacer/shared/advise"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/doctor"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
)

func get[T any](app App, path string) Call[T] {
	return Call[T]{app: app, method: http.MethodGet, path: path}
}

// steer is a call to the control function. err is that of making the body.
func steer[T any](app App, verb string, body []byte, err error) Call[T] {
	return Call[T]{app: app, method: http.MethodPut, path: "/api/control/" + verb, body: body, err: err}
}

// Submit posts a message.
func (a App) Submit(message []byte) Call[api.Accepted] {
	return Call[api.Accepted]{app: a, method: http.MethodPost, path: "/api/requests", body: message}
}

// Receipt reads what became of a request.
func (a App) Receipt(indexer, id string) Call[report.Receipt] {
	return get[report.Receipt](a, api.ReceiptPath(indexer, id))
}

// Services names the app's search services.
func (a App) Services() Call[api.ServiceList] { return get[api.ServiceList](a, "/api/services") }

// Status reads the budget, and all that runs or waits.
func (a App) Status() Call[report.Status] { return get[report.Status](a, "/api/status") }

// Summary is Status with only the first few of those that wait.
func (a App) Summary(waiting int) Call[report.Status] {
	return get[report.Status](a, fmt.Sprintf("/api/status?waiting=%d", waiting))
}

// Indexers lists those on record.
func (a App) Indexers() Call[api.IndexerList] { return get[api.IndexerList](a, "/api/indexers") }

// Names lists the indexers that the search service has.
func (a App) Names() Call[api.NameList] { return get[api.NameList](a, "/api/names") }

// Explain asks where an indexer stands.
func (a App) Explain(indexer string) Call[report.Explanation] {
	return get[report.Explanation](a, "/api/indexers/"+indexer)
}

// ExplainBlob asks what became of a file.
func (a App) ExplainBlob(address string) Call[report.BlobExplanation] {
	return get[report.BlobExplanation](a, "/api/blobs?url="+url.QueryEscape(address))
}

// Runs lists an indexer's latest runs.
func (a App) Runs(indexer string, limit int) Call[api.RunList] {
	return get[api.RunList](a, fmt.Sprintf("/api/indexers/%s/runs?limit=%d", indexer, limit))
}

// Failures lists failed requests and rejected messages.
func (a App) Failures() Call[report.Failures] { return get[report.Failures](a, "/api/failures") }

// Actions lists what operators did.
func (a App) Actions() Call[api.ActionList] { return get[api.ActionList](a, "/api/actions") }

// Usage reads the latest days' runtime.
func (a App) Usage(days int) Call[api.UsageList] {
	return get[api.UsageList](a, fmt.Sprintf("/api/usage?days=%d", days))
}

// Week reads the last seven days' requests and runs.
func (a App) Week() Call[report.Week] { return get[report.Week](a, "/api/week") }

// Advice reads the app's own advice.
func (a App) Advice() Call[advise.Report] { return get[advise.Report](a, "/api/advice") }

// Checks has the app examine its set-up.
func (a App) Checks() Call[doctor.Report] { return get[doctor.Report](a, "/api/checks") }

// Policy reads the stored policy.
func (a App) Policy() Call[plan.Policy] { return get[plan.Policy](a, "/api/policy") }

// SetPolicy replaces it. With force, it may take an indexer's refresh away.
func (a App) SetPolicy(policy plan.Policy, force bool) Call[plan.Policy] {
	text, err := config.FormatPolicy(policy)
	if force {
		return steer[plan.Policy](a, "policy?force=true", text, err)
	}
	return steer[plan.Policy](a, "policy", text, err)
}

// Act has the app pause, resume, expedite, cancel or forget.
func (a App) Act(verb, target string) Call[ledger.Action] {
	body, err := json.Marshal(control.Target{Indexer: target})
	return steer[ledger.Action](a, verb, body, err)
}

// Retry puts these indexers' failed requests back in line, or with none, all.
func (a App) Retry(indexers []string) Call[pacer.Retried] {
	if len(indexers) == 0 {
		return steer[pacer.Retried](a, "retry", nil, nil)
	}
	body, err := json.Marshal(indexers)
	return steer[pacer.Retried](a, "retry", body, err)
}
