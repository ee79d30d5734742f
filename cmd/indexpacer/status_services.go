package main

import (
	"context"
	"net/http"
	"sync"

	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/shared/report"
)

// serviceStatus is one service's status, or why it could not be read.
type serviceStatus struct {
	name string
	report.Status
	err error
}

// statuses reads the service that was named or, with none, all of them at once.
func statuses(ctx context.Context, app appClient) ([]serviceStatus, error) {
	list := api.ServiceList{Services: []string{app.service}}
	if app.service == "" {
		if _, err := app.call(ctx, http.MethodGet, "/api/services", nil, &list); err != nil {
			return nil, err
		}
		if len(list.Services) == 0 {
			return nil, errNotOurs
		}
	}
	all := make([]serviceStatus, len(list.Services))
	var reading sync.WaitGroup
	for i, name := range list.Services {
		one, s := app, &all[i]
		one.service, s.name = name, name
		reading.Go(func() { _, s.err = one.call(ctx, http.MethodGet, "/api/status", nil, &s.Status) })
	}
	reading.Wait()
	return all, nil
}

func listServices(p *page, all []serviceStatus) {
	p.section("Services, of which --service shows any in full:")
	p.row("", "SERVICE", "RUNNING", "WAITING", "FAILED", "BUDGET")
	for _, s := range all {
		if s.err != nil {
			p.row("", s.name, "?", "?", "?", s.err)
			continue
		}
		p.row("", s.name, len(s.Running), len(s.Waiting), s.FailedRequests, budgetLine(s.Status))
	}
}
