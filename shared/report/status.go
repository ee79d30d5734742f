package report

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
)

// topConsumers is how many indexers Status lists by runtime.
const topConsumers = 20

// Status is the budget and all that runs or waits.
type Status struct {
	Service string    `json:"service"`
	Now     time.Time `json:"now"`
	// Heartbeat is the latest tick.
	Heartbeat time.Time     `json:"heartbeat,omitzero"`
	Budget    BudgetStatus  `json:"budget"`
	Today     ledger.Totals `json:"today"`
	Running   []RunStatus   `json:"running"`
	// Waiting is in the order that the planner expects to start them.
	Waiting []WaitStatus `json:"waiting"`
	Backlog Backlog      `json:"backlog"`
	// Consumers holds the indexers that have used most of this window.
	Consumers      []Consumer `json:"consumers"`
	FailedRequests int        `json:"failedRequests"`
	// Pauses is in order: the last that matches a name decides.
	Pauses []ledger.Pause `json:"pauses"`
	// UnmatchedBlobs holds the latest few whose events fed no indexer.
	UnmatchedBlobs []string `json:"unmatchedBlobs"`
}

// Backlog counts all that waits, however few of them Waiting lists.
type Backlog struct {
	Indexers int `json:"indexers"`
	Requests int `json:"requests"`
	// Reasons counts the indexers that wait for each.
	Reasons map[plan.Reason]int `json:"reasons"`
}

// Add counts one waiting indexer. Reasons must not be nil.
func (b *Backlog) Add(reason plan.Reason, requests int) {
	b.Indexers++
	b.Requests += requests
	b.Reasons[reason]++
}

// BudgetStatus is the latest sample and what is set against it.
type BudgetStatus struct {
	// Known is false until the first sample, and when the latest is too old to start runs on.
	Known bool `json:"known"`
	// Trouble is why the latest reading failed, if it did.
	Trouble     string    `json:"trouble,omitempty"`
	SampledAt   time.Time `json:"sampledAt,omitzero"`
	WindowBegin time.Time `json:"windowBegin,omitzero"`
	WindowEnd   time.Time `json:"windowEnd,omitzero"`
	// Limited is false on a service with no quota, where the quota, the
	// remainder and what is free are zero.
	Limited bool `json:"limited"`
	// OwnBudget is set when the quota shown is the policy's dailyBudget.
	OwnBudget        bool    `json:"ownBudget"`
	QuotaSeconds     float64 `json:"quotaSeconds"`
	UsedSeconds      float64 `json:"usedSeconds"`
	RemainingSeconds float64 `json:"remainingSeconds"`
	ReservedSeconds  float64 `json:"reservedSeconds"`
	FreeSeconds      float64 `json:"freeSeconds"`
	// UnattributedSeconds is runtime that no known run explains.
	UnattributedSeconds float64 `json:"unattributedSeconds"`
}

// RunStatus is a run in flight.
type RunStatus struct {
	Indexer         string    `json:"indexer"`
	Since           time.Time `json:"since"`
	EstimateSeconds float64   `json:"estimateSeconds"`
	Requests        int       `json:"requests"`
	Outside         bool      `json:"outside"`
}

// WaitStatus is an indexer whose requests wait.
type WaitStatus struct {
	Indexer  string      `json:"indexer"`
	Requests int         `json:"requests"`
	Since    time.Time   `json:"since"`
	Reason   plan.Reason `json:"reason"`
	Detail   string      `json:"detail"`
	StartEstimate
	// CostSeconds is what its next run will reserve: a length that it seldom passes.
	CostSeconds float64 `json:"costSeconds"`
	Expedited   bool    `json:"expedited,omitempty"`
}

// Consumer is an indexer's finished runs in one window.
type Consumer struct {
	Indexer string  `json:"indexer"`
	Tenant  string  `json:"tenant"`
	Seconds float64 `json:"seconds"`
	Runs    int     `json:"runs"`
}

// Status lists all that waits.
func (r *Reader) Status(ctx context.Context) (Status, error) { return r.Summary(ctx, math.MaxInt) }

// Summary is Status with only the first of those that wait.
func (r *Reader) Summary(ctx context.Context, waiting int) (Status, error) {
	var status Status
	err := r.ledger.Read(ctx, func(state *ledger.State) { status = statusOf(state, r.nowIn(state), waiting) })
	status.Service = r.service
	return status, err
}

func statusOf(state *ledger.State, now time.Time, waiting int) Status {
	service, snapshot := state.Service(), state.Snapshot()
	status := Status{
		Now: now, Heartbeat: service.Heartbeat, Budget: BudgetOf(state, now), Today: service.Today,
		Running: []RunStatus{}, Waiting: []WaitStatus{}, Consumers: []Consumer{}, Backlog: Backlog{Reasons: map[plan.Reason]int{}},
		Pauses: append([]ledger.Pause{}, state.Pauses().Entries...), UnmatchedBlobs: append([]string{}, service.Unmatched...),
	}
	for ix := range state.Indexers() {
		status.FailedRequests += ix.Failed.Requests.Requests
		if usage := ix.Usage.In(snapshot.Budget.Sample.Begin); usage.Runtime > 0 {
			status.Consumers = append(status.Consumers, Consumer{ix.Name, ix.Terms.Tenant, Seconds(usage.Runtime), usage.Runs})
		}
		if ix.Running() {
			status.Running = append(status.Running, runStatus(ix))
		}
	}
	slices.SortStableFunc(status.Consumers, func(a, b Consumer) int { return cmp.Compare(b.Seconds, a.Seconds) })
	status.Consumers = status.Consumers[:min(len(status.Consumers), topConsumers)]
	for _, wait := range plan.Explain(snapshot, now) {
		status.Backlog.Add(wait.Reason, uncovered(wait.Indexer).Requests)
		if len(status.Waiting) < waiting {
			status.Waiting = append(status.Waiting, waitStatus(state, wait))
		}
	}
	return status
}

func runStatus(ix *ledger.Indexer) RunStatus {
	covered, _ := ix.Demand.Split(ix.Run.Covers)
	return RunStatus{ix.Name, ix.Run.Start(), Seconds(ix.Run.Estimate), covered.Requests, ix.Run.Outside}
}

// uncovered is the requests that no run in flight was started for.
func uncovered(ix *plan.Indexer) plan.Batch {
	_, rest := ix.Demand.Split(ix.Run.Covers)
	return rest.Total()
}

func waitStatus(state *ledger.State, wait plan.Wait) WaitStatus {
	ix, demand := wait.Indexer, uncovered(wait.Indexer)
	return WaitStatus{
		Indexer: ix.Name, Requests: demand.Requests, Since: demand.First, Reason: wait.Reason, Detail: wait.Detail(),
		StartEstimate: startEstimate(wait), CostSeconds: Seconds(plan.Estimate(state.Service().Memory, ix)), Expedited: ix.Expedited(),
	}
}

// BudgetOf is the budget in a state at a time.
func BudgetOf(state *ledger.State, now time.Time) BudgetStatus {
	snapshot := state.Snapshot()
	sample := snapshot.Budget.Sample
	budget := BudgetStatus{
		Known: sample.Usable(now), Trouble: state.Service().Trouble.Detail,
		SampledAt: sample.At, WindowBegin: sample.Begin, WindowEnd: sample.End, Limited: sample.Limited,
		UsedSeconds: Seconds(sample.Used), ReservedSeconds: Seconds(snapshot.Reserved(now)), UnattributedSeconds: Seconds(state.Unattributed()),
	}
	if sample.Limited {
		budget.QuotaSeconds, budget.RemainingSeconds = Seconds(sample.Quota), Seconds(max(0, sample.Remaining))
		budget.OwnBudget = sample.Quota != state.Service().Budget.Sample.Quota
		budget.FreeSeconds = Seconds(max(0, snapshot.Free(now)))
	}
	return budget
}
