package adopt

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/indexpacer/indexpacer/shared/adopt/adopttest"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/standin"
)

type rig struct {
	*testing.T
	*Adopter
	service       *adopttest.Service
	model         *standin.Model
	policy        plan.Policy
	file          string
	slept         atomic.Int64
	pauses        []ledger.Pause
	refusesPolicy func() bool
}

func newRig(t *testing.T, hourly int, rules ...plan.Rule) *rig {
	r := &rig{T: t, policy: plan.Policy{Rules: rules}, file: filepath.Join(t.TempDir(), "undo.json")}
	noon := time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	r.model = standin.New(standin.Config{Overhead: 10 * time.Minute}, func() time.Time { return noon.Add(time.Duration(r.slept.Load())) })
	r.service = adopttest.Start(t, r.model)
	for i := range hourly {
		r.service.Set(tenant(i), adopttest.Every("PT1H"))
	}
	var err error
	r.Adopter, err = New(config.Search{Name: "local", Endpoint: r.service.URL, Loopback: true}, nil, r, func(string) {})
	r.must(err)
	r.sleep = func(_ context.Context, d time.Duration) error { r.slept.Add(int64(d)); return nil }
	return r
}

func (r *rig) Status(context.Context) (report.Status, error) {
	now, _ := r.model.Now()
	return report.Status{Service: "local", Now: now, Heartbeat: now, Budget: report.BudgetStatus{Known: true}, Pauses: r.pauses}, nil
}

func (r *rig) Policy(context.Context) (plan.Policy, error) { return r.policy, nil }

func (r *rig) SetPolicy(_ context.Context, policy plan.Policy) error {
	if r.refusesPolicy != nil && r.refusesPolicy() {
		return errors.New("Forbidden")
	}
	r.policy = policy
	return policy.Check()
}

func tenant(i int) string { return fmt.Sprintf("tenant-%02d", i) }

func all(names []string) ([]string, error) { return names, nil }

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) equal(what string, got, want any) {
	r.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		r.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (r *rig) fails(err error, part string) {
	r.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		r.Fatalf("got %v, want an error with %q", err, part)
	}
}

func (r *rig) apply() (Result, error) {
	proposal, err := r.Propose(r.Context(), all)
	if err != nil {
		return Result{}, err
	}
	return r.Apply(r.Context(), proposal, r.file)
}

// scheduled counts the tenants that have a schedule, and fails if another has no refresh.
func (r *rig) scheduled(tenants int) (count int) {
	r.Helper()
	for i := range tenants {
		if r.service.Get(tenant(i))["schedule"] != nil {
			count++
		} else if r.policy.Resolver(plan.Defaults{})(tenant(i)).Refresh == 0 {
			r.Errorf("%s has neither a schedule nor a refresh", tenant(i))
		}
	}
	return count
}

func TestOnlyTheScheduleChangesAndComesBack(t *testing.T) {
	r := newRig(t, 0)
	definition := adopttest.Every("P1D")
	definition["cache"] = map[string]any{"id": "c", "storageConnectionString": "AccountName=a;AccountKey=hush"}
	definition["encryptionKey"] = map[string]any{"keyVaultKeyName": "k", "accessCredentials": map[string]any{"applicationSecret": "hush"}}
	definition["fromNextYear"] = []any{1.5, "<&>"}
	r.service.Set("Docs", definition)
	before := r.service.Get("Docs")

	_, err := r.apply()
	r.must(err)
	want := r.service.Get("Docs")
	r.equal("the schedule", want["schedule"], nil)
	want["schedule"] = before["schedule"]
	r.equal("the rest", want, before)
	r.equal("rules", r.policy.Rules, []plan.Rule{{Match: "docs", Refresh: plan.Duration(24 * time.Hour)}})
	if saved, _ := os.ReadFile(r.file); strings.Contains(string(saved), "hush") {
		t.Errorf("the undo file holds a secret:\n%s", saved)
	}

	_, err = r.Undo(t.Context(), r.file, all)
	r.must(err)
	r.equal("after undo", r.service.Get("Docs"), before)
	r.equal("rules after undo", r.policy.Rules, []plan.Rule{})
}

func TestEveryOtherTermIsKept(t *testing.T) {
	rules := []plan.Rule{
		{Match: "solo", RunsAtOnce: 1},
		{Match: "{tenant}-docs", Weight: 4, DailyCap: plan.Duration(time.Hour), BlobPrefix: "uploads/{tenant}/"},
		{Match: "daily-*", Refresh: plan.Duration(24 * time.Hour)},
		{Match: "openai-*", RunsAtOnce: 2},
		{Match: "*-mail", Tenant: "mail", Priority: "low"},
	}
	r := newRig(t, 0, rules...)
	refreshes := map[string]time.Duration{"solo": time.Hour, "acme-docs": time.Hour, "daily-mail": 24 * time.Hour, "openai-1": 0, "a-mail": time.Hour, "plain": time.Hour}
	for name := range refreshes {
		r.service.Set(name, adopttest.Every("PT1H"))
	}
	refreshes["unadopted-docs"] = 0
	before := r.policy

	result, err := r.apply()
	r.must(err)
	for name, refresh := range refreshes {
		want, got := before.Resolver(plan.Defaults{})(name), r.policy.Resolver(plan.Defaults{})(name)
		want.Refresh, want.Rule = refresh, got.Rule
		r.equal(name, got, want)
	}
	r.equal("blob routes", len(r.policy.Router()), 1)
	if len(result.Skipped) != 1 || !strings.Contains(result.Skipped[0].Reason, "runsAtOnce") || r.service.Get("openai-1")["schedule"] == nil {
		t.Errorf("an indexer with a shared limit was not left alone: %v", result.Skipped)
	}

	// An edit made since then outlives the undo.
	r.policy.Rules[len(r.policy.Rules)-1].Weight = 9
	_, err = r.Undo(t.Context(), r.file, all)
	r.must(err)
	r.equal("rules after undo", r.policy.Rules, append(rules, plan.Rule{Match: "plain", Weight: 9}))
}

func TestAnyInterruptionLeavesAScheduleOrARefresh(t *testing.T) {
	const tenants = 3
	for step := range tenants + 1 {
		r := newRig(t, tenants)
		var steps atomic.Int64
		breaks := func() bool { return steps.Add(1) == int64(step+1) }
		r.service.BeforeUpdate = func(string) int {
			if breaks() {
				return http.StatusForbidden
			}
			return 0
		}
		r.refusesPolicy = breaks
		for want, move := range []func() (Result, error){r.apply, func() (Result, error) { return r.Undo(t.Context(), r.file, all) }} {
			steps.Store(0)
			_, err := move()
			r.fails(err, "Forbidden")
			r.scheduled(tenants)
			_, err = move()
			r.must(err)
			r.equal("schedules", r.scheduled(tenants), want*tenants)
		}
		r.equal("rules at the end", r.policy.Rules, []plan.Rule{})
	}
}

func TestOthersEditsAndLostRepliesAreSurvived(t *testing.T) {
	r := newRig(t, 4)
	described := adopttest.Every("PT1H")
	described["description"] = "theirs"
	theirs := map[string]adopttest.Definition{tenant(0): described, tenant(1): adopttest.Every("PT5M"), tenant(2): nil}
	r.service.BeforeUpdate = func(name string) int {
		if definition, edits := theirs[name]; edits {
			r.service.Set(name, definition)
			delete(theirs, name)
		}
		return 0
	}
	r.service.AfterUpdate = func(string) int { return http.StatusBadGateway }

	result, err := r.apply()
	r.must(err)
	r.equal("adopted", len(result.Moves), 2)
	r.equal("skipped", result.Skipped, []Skip{{tenant(1), errRescheduled.Error()}, {tenant(2), "it has been deleted"}})
	r.equal("their description", r.service.Get(tenant(0))["description"], "theirs")
	r.equal("their schedule", r.service.Get(tenant(1))["schedule"], adopttest.Every("PT5M")["schedule"])
	r.equal("the deleted indexer", r.service.Get(tenant(2)), adopttest.Definition(nil))
}

func TestWhatCannotMoveSafelyStays(t *testing.T) {
	r := newRig(t, 0)
	r.pauses = []ledger.Pause{{Match: "pause?", Paused: true}}
	r.service.KnowledgeSources = `{"value": [{"name": "wiki", "azureBlobParameters": {"createdResources": {"indexer": "wiki-indexer"}}}]}`
	for name, extra := range map[string]adopttest.Definition{
		"disabled":     {"disabled": true},
		"null":         {"cache": map[string]any{"storageConnectionString": nil}},
		"redacted":     {"cache": map[string]any{"storageConnectionString": "<redacted>"}},
		"paused":       {},
		"wiki-indexer": {},
		"monthly":      adopttest.Every("P1M"),
	} {
		if extra["schedule"] == nil {
			extra["schedule"] = adopttest.Every("PT1H")["schedule"]
		}
		r.service.Set(name, extra)
	}
	proposal, err := r.Propose(t.Context(), all)
	r.must(err)
	r.equal("moves and skips", []int{len(proposal.Moves), len(proposal.Skipped)}, []int{0, 6})
}

func TestNothingChangesWithoutTheUndoFileOrOverANewerPolicy(t *testing.T) {
	r := newRig(t, 1)
	proposal, err := r.Propose(t.Context(), all)
	r.must(err)
	_, err = r.Apply(t.Context(), proposal, filepath.Join(r.file, "no", "such"))
	r.fails(err, "save the undo file")
	for content, problem := range map[string]string{`{"rules": []}`: "not an undo file", `{"endpoint": "https://other"}`: "undo file of https://other"} {
		r.must(os.WriteFile(r.file, []byte(content), 0o600))
		_, err = r.Apply(t.Context(), proposal, r.file)
		r.fails(err, problem)
	}
	r.must(os.Remove(r.file))
	r.policy.Rules = []plan.Rule{{Match: "theirs"}}
	_, err = r.Apply(t.Context(), proposal, r.file)
	r.fails(err, "someone else")
	r.equal("rules and schedules", []int{len(r.policy.Rules), r.scheduled(1)}, []int{1, 1})
}

func TestUpdatesAreWatchedOnceIfTheyStartNoRun(t *testing.T) {
	r := newRig(t, 40)
	_, err := r.apply()
	r.must(err)
	r.equal("time spent waiting", time.Duration(r.slept.Load()), watchTime)
}

func TestUpdatesThatStartRunsStopShortOfTheQuota(t *testing.T) {
	r := newRig(t, 40)
	r.model.Spend(20 * time.Hour)
	r.service.AfterUpdate = func(name string) int {
		_ = r.model.RunOutside(name) // an indexer is updated once, so it is idle
		return 0
	}
	_, err := r.apply()
	r.fails(err, "updates start runs")
	// Each batch costs an hour, and a tenth of the quota is kept.
	r.equal("schedules left", r.scheduled(40), 40-2*plan.DefaultRunsAtOnce)
}

func TestTheFunctionsCannotReachTheEdit(t *testing.T) {
	const module = "github.com/indexpacer/indexpacer/"
	imports, err := exec.Command("go", "list", "-deps", module+"functions/...").Output()
	if err != nil || !strings.Contains(string(imports), module+"shared/search\n") {
		t.Fatalf("go list: %v\n%s", err, imports)
	}
	if strings.Contains(string(imports), module+"shared/adopt") {
		t.Error("the functions import package adopt, and so could edit the search service")
	}
}
