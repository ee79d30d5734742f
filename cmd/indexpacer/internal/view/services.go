package view

import (
	"encoding/json"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/client"
	"github.com/indexpacer/indexpacer/shared/report"
)

func listServices(p *page, all []client.ServiceStatus) {
	p.section("Services, of which --service shows any in full:")
	p.row("", "SERVICE", "RUNNING", "WAITING", "FAILED", "BUDGET")
	for _, s := range all {
		if s.Err != nil {
			p.row("", s.Name, "?", "?", "?", s.Err)
			continue
		}
		p.row("", s.Name, len(s.Running), s.Backlog.Indexers, s.FailedRequests, budgetLine(s.Status))
	}
}

// serviceLine is a row of listServices. One with an Error has no figures.
type serviceLine struct {
	Service        string               `json:"service"`
	Running        *int                 `json:"running,omitempty"`
	Waiting        *int                 `json:"waiting,omitempty"`
	FailedRequests *int                 `json:"failedRequests,omitempty"`
	Budget         *report.BudgetStatus `json:"budget,omitempty"`
	Error          string               `json:"error,omitempty"`
}

// StatusJSON is the first service's status as the app gave it, and under
// "services" a line for each.
func StatusJSON(all []client.ServiceStatus) map[string]any {
	lines := make([]serviceLine, len(all))
	for i, s := range all {
		if s.Err != nil {
			lines[i] = serviceLine{Service: s.Name, Error: s.Err.Error()}
			continue
		}
		lines[i] = serviceLine{s.Name, new(len(s.Running)), new(s.Backlog.Indexers), &s.FailedRequests, &s.Budget, ""}
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(all[0].Raw, &fields) // it has been decoded before
	status := map[string]any{"services": lines}
	for name, value := range fields {
		status[name] = value
	}
	return status
}
