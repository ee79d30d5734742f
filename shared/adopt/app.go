package adopt

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/indexpacer/indexpacer/shared/doctor"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
)

// App is the indexpacer whose refreshes stand in for the schedules.
type App interface {
	Status(context.Context) (report.Status, error)
	Policy(context.Context) (plan.Policy, error)
	SetPolicy(context.Context, plan.Policy) error
}

// readApp fails if the app paces some other service.
func (a *Adopter) readApp(ctx context.Context) (report.Status, plan.Policy, error) {
	status, err := a.app.Status(ctx)
	if err != nil {
		return status, plan.Policy{}, err
	}
	if status.Service != a.service.Name {
		return status, plan.Policy{}, fmt.Errorf("the app paces %s, but SEARCH_ENDPOINT is %s", status.Service, a.service.Name)
	}
	policy, err := a.app.Policy(ctx)
	return status, policy, err
}

// checkAlive makes sure that refreshes would run.
func checkAlive(status report.Status) error {
	if doctor.Heartbeat(status.Heartbeat, status.Now).Verdict != doctor.OK || !status.Budget.Known {
		return errors.New(`the app is not reading the budget, so it would run no refresh: see "indexpacer doctor"`)
	}
	return nil
}

// replacePolicy looks before and after, since the policy has no ETag.
func (a *Adopter) replacePolicy(ctx context.Context, before, after plan.Policy) error {
	expect := func(want plan.Policy) error {
		got, err := a.app.Policy(ctx)
		if err == nil && !samePolicy(got, want) {
			err = errors.New("someone else has changed the policy meanwhile: run this again")
		}
		return err
	}
	if err := expect(before); err != nil || samePolicy(before, after) {
		return err
	}
	if err := a.app.SetPolicy(ctx, after); err != nil {
		return fmt.Errorf("store the policy: %w", err)
	}
	return expect(after)
}

func samePolicy(a, b plan.Policy) bool {
	if len(a.Rules)+len(b.Rules) == 0 {
		a.Rules, b.Rules = nil, nil
	}
	return reflect.DeepEqual(a, b)
}
