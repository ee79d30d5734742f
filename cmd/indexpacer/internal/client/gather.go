package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/simulate"
)

// glance bounds a call that a command can do without.
const glance = 3 * time.Second

// KnownServices is Services for a command that goes on without an answer. It then gives none.
func (a App) KnownServices(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, glance)
	defer cancel()
	a.Service = ""
	list, _ := a.Services().Do(ctx)
	return list.Services
}

// ServiceStatus is one service's status, or why it could not be read.
type ServiceStatus struct {
	Name string
	report.Status
	Raw json.RawMessage
	Err error
}

// Statuses reads the service that is named or, with none, all of them at once.
// It gives at least one. The first lists that many of those that wait, or with
// 0 all, and of the others only the totals are whole.
func (a App) Statuses(ctx context.Context, waiting int) ([]ServiceStatus, error) {
	names := []string{a.Service}
	if a.Service == "" {
		list, err := a.Services().Do(ctx)
		if err != nil {
			return nil, err
		}
		if names = list.Services; len(names) == 0 {
			return nil, ErrNotOurs
		}
	}
	all := make([]ServiceStatus, len(names))
	var reading sync.WaitGroup
	for i, name := range names {
		one, s := a, &all[i]
		one.Service, s.Name = name, name
		call := one.Summary(max(waiting, 1))
		if i == 0 && waiting == 0 {
			call = one.Status()
		}
		reading.Go(func() {
			if s.Status, s.Raw, s.Err = call.DoRaw(ctx); s.Backlog.Indexers == 0 {
				s.Backlog = backlogOf(s.Waiting)
			}
		})
	}
	reading.Wait()
	return all, nil
}

// backlogOf counts for an app that gives no backlog, and so lists all that waits.
func backlogOf(waiting []report.WaitStatus) report.Backlog {
	backlog := report.Backlog{Reasons: map[plan.Reason]int{}}
	for _, wait := range waiting {
		backlog.Add(wait.Reason, wait.Requests)
	}
	return backlog
}

// WholePolicy reads the policy in order to store it again, and so refuses one
// with keys that this build would drop.
func (a App) WholePolicy(ctx context.Context) (plan.Policy, error) {
	policy, raw, err := a.Policy().DoRaw(ctx)
	if err != nil {
		return policy, err
	}
	strict := json.NewDecoder(bytes.NewReader(raw))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(plan.Policy)); err != nil {
		return policy, fmt.Errorf("the app's policy is newer than this build, so use the app's version of indexpacer: %w", err)
	}
	return policy, nil
}

// MeasuredWeek is the app's last week as a trace. The budget comes also with
// [simulate.ErrNothingMeasured].
func (a App) MeasuredWeek(ctx context.Context) (history simulate.Measured, budget report.BudgetStatus, err error) {
	status, err := a.Summary(1).Do(ctx)
	if err != nil {
		return history, budget, err
	}
	week, err := a.Week().Do(ctx)
	if err != nil {
		return history, budget, err
	}
	requests := make([]simulate.Arrival, len(week.Requests))
	for i, receipt := range week.Requests {
		requests[i] = simulate.Arrival{At: receipt.Date, Indexer: receipt.Indexer, Documents: receipt.Documents}
	}
	history, err = simulate.Measure(status.Service, requests, week.Runs)
	return history, status.Budget, err
}
