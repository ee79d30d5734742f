package standin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/indexpacer/indexpacer/shared/search"
)

const (
	second = time.Second
	minute = time.Minute
	hour   = time.Hour
)

var midnight = time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)

// rig is a model with the indexers a, b and c, on a clock that the test moves.
// Its checks give times as offsets from the first midnight.
type rig struct {
	*Model
	t       *testing.T
	elapsed time.Duration
}

func newRig(t *testing.T, config Config) *rig {
	r := &rig{t: t}
	r.Model = New(config, r.now)
	r.Add("a", "b", "c")
	return r
}

func (r *rig) now() time.Time { return midnight.Add(r.elapsed) }

func (r *rig) expect(what string, got, want any) {
	r.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Errorf("%s at %v (-want +got):\n%s", what, r.elapsed, diff)
	}
}

// run asks for a run at a time, after a change with this much work if any.
func (r *rig) run(at time.Duration, name string, work time.Duration, wantStatus int) {
	r.t.Helper()
	if r.elapsed = at; work > 0 {
		r.Change(name, int(work/minute), work)
	}
	status := http.StatusAccepted
	if err := r.Run(r.t.Context(), name); err != nil {
		status = search.StatusOf(err)
	}
	r.expect("search.run of "+name, status, wantStatus)
}

func (r *rig) status(name string) search.Status {
	r.t.Helper()
	status, err := r.Status(r.t.Context(), name)
	if err != nil {
		r.t.Fatal(err)
	}
	return status
}

func (r *rig) history(at time.Duration, name string, want ...string) {
	r.t.Helper()
	r.elapsed = at
	var got []string
	for _, e := range r.status(name).Executions {
		text := fmt.Sprint(e.Result, " ", e.Start.Sub(midnight))
		if !e.End.IsZero() {
			text += fmt.Sprint(" for ", e.End.Sub(e.Start))
		}
		got = append(got, text)
	}
	r.expect("history of "+name, got, want)
}

func (r *rig) budget(at, used, remaining time.Duration) search.Runtime {
	r.t.Helper()
	r.elapsed = at
	block, err := r.Runtime(r.t.Context())
	if err != nil {
		r.t.Fatal(err)
	}
	r.expect("used and remaining", fmt.Sprint(block.Used, block.Remaining), fmt.Sprint(used, remaining))
	return block
}

// searchable checks when each change became so, with -1 for not yet.
func (r *rig) searchable(at time.Duration, want ...time.Duration) {
	r.t.Helper()
	r.elapsed = at
	var got []time.Duration
	for _, c := range r.Record().Changes {
		got = append(got, max(-1, c.Searchable.Sub(midnight)))
	}
	r.expect("searchable", got, want)
}

func (r *rig) endings(want ...Ending) {
	r.t.Helper()
	var got []Ending
	for _, run := range r.Record().Runs {
		got = append(got, run.Ending)
	}
	r.expect("endings", got, want)
}

func TestARunDoesWhatItFoundInOrder(t *testing.T) {
	r := newRig(t, Config{Overhead: 8 * second, StartDelay: 2 * second})
	r.run(0, "a", minute, 202)
	r.history(second, "a")
	r.elapsed = 2 * second
	r.Change("a", 5, 10*second) // at the instant that the run begins
	r.run(3*second, "a", minute, 409)
	r.history(30*second, "a", "inProgress 2s")
	r.budget(30*second, 28*second, day-28*second)
	r.expect("its own usage", []time.Duration{r.status("a").Runtime.Used, r.status("b").Runtime.Used}, []time.Duration{28 * second, 0})
	r.history(hour, "a", "success 2s for 1m18s")
	r.searchable(hour, 70*second, 80*second, -1)
	r.expect("items", r.status("a").Executions[0].Items, 6)
	r.run(hour, "nobody", 0, 404)
}

func TestRunsWaitForASlotInOrder(t *testing.T) {
	r := newRig(t, Config{Slots: 1})
	for _, name := range []string{"a", "c", "b"} {
		r.run(0, name, minute, 202)
	}
	r.searchable(hour, minute, 2*minute, 3*minute)
	r.budget(hour, 3*minute, day-3*minute)
}

func TestTheCapKeepsProgress(t *testing.T) {
	r := newRig(t, Config{})
	r.run(0, "a", 3*hour, 202)
	r.run(2*hour, "a", 0, 202)
	r.history(4*hour, "a", "transientFailure 0s for 2h0m0s", "success 2h0m0s for 1h0m0s")
	r.searchable(4*hour, 3*hour)
	first, next := r.status("a").Executions[0], r.status("a").Executions[1]
	r.expect("items and progress", []any{first.Items, next.Items, first.FinalState != first.InitialState, next.InitialState}, []any{120, 60, true, first.FinalState})
}

func TestWithoutChangeDetectionARunStartsOver(t *testing.T) {
	r := newRig(t, Config{})
	r.DropChangeDetection("a")
	r.Change("a", 1, hour)
	r.run(0, "a", 90*minute, 202)
	r.run(2*hour, "a", 0, 202)
	r.searchable(5*hour, hour, -1)
	r.endings(Capped, Capped)
	r.expect("tracking state", r.status("a").Executions[1].FinalState, r.status("a").Executions[0].InitialState)
}

func TestASpentQuotaCutsAndRefusesUntilTheReset(t *testing.T) {
	r := newRig(t, Config{Quota: hour, Slots: 2})
	for _, name := range []string{"a", "b", "c"} {
		r.run(0, name, hour, 202)
	}
	r.budget(2*hour, 70*minute, 0)
	r.run(2*hour, "a", 0, 202)
	r.history(2*hour, "a", "transientFailure 0s for 35m0s", "transientFailure 2h0m0s for 0s")
	r.endings(CutByQuota, CutByQuota, Refused, Refused)
	r.expect("window", r.budget(day, 0, hour).Begin, midnight.Add(day))
	r.run(day, "a", 0, 202)
	r.searchable(2*day, day+25*minute, -1, -1)
	r.expect("without quota", r.Record().WithoutQuota, []Span{{midnight.Add(30 * minute), midnight.Add(day)}})
}

func TestTheResetSparesRunsInTheirGrace(t *testing.T) {
	r := newRig(t, Config{Quota: hour})
	r.run(day-61*minute, "a", 90*minute, 202)
	r.searchable(2*day-second, day+29*minute)
}

func TestWhenUsageGrowsAndWhichDayPays(t *testing.T) {
	for _, test := range []struct {
		config                Config
		before, during, after time.Duration
	}{
		{Config{}, 10 * minute, 10 * minute, 40 * minute},
		{Config{Midnight: ToStartDay}, 10 * minute, 0, 0},
		{Config{Midnight: ToEndDay}, 10 * minute, 30 * minute, hour},
		{Config{ChargeAtEnd: true}, 0, 0, 40 * minute},
		{Config{ChargeAtEnd: true, Midnight: ToEndDay}, 0, 0, hour},
		{Config{ResetDelay: 15 * minute}, 10 * minute, 30 * minute, 25 * minute},
	} {
		r := newRig(t, test.config)
		r.run(day-20*minute, "a", hour, 202)
		r.budget(day-10*minute, test.before, day-test.before)
		r.budget(day+10*minute, test.during, day-test.during)
		r.budget(day+hour, test.after, day-test.after)
	}
}

func TestTheQuotaCanChangeAndVanish(t *testing.T) {
	r := newRig(t, Config{NegativeRemaining: true, RefuseWithError: true})
	r.Spend(7 * hour)
	r.SetQuota(6 * hour)
	r.budget(hour, 7*hour, -hour)
	r.run(hour, "a", minute, 429)
	r.RemoveQuota()
	r.expect("limited", r.budget(hour, 7*hour, 0).Limited, false)
	r.run(hour, "a", 0, 202)
	r.searchable(2*hour, hour+minute)
	at := midnight.Add(hour)
	r.expect("calls", r.Record().Calls, []Call{{At: at, Indexer: "a", Status: 429, NoQuota: true}, {At: at, Indexer: "a", Status: 202}})
}

func TestASecondRunBeforeTheFirstBegins(t *testing.T) {
	for fate, want := range map[SecondRun]struct {
		status int
		runs   []Ending
	}{Conflict: {409, []Ending{Finished}}, Merge: {202, []Ending{Finished}}, Queue: {202, []Ending{Finished, Finished}}} {
		r := newRig(t, Config{StartDelay: minute, SecondRun: fate})
		r.run(0, "a", minute, 202)
		r.run(second, "a", 0, want.status)
		r.run(minute+second, "a", 0, 409)
		r.elapsed = hour
		r.endings(want.runs...)
	}
}

func TestADisabledIndexer(t *testing.T) {
	for refuse, status := range map[bool]int{false: 202, true: 400} {
		r := newRig(t, Config{RefuseDisabled: refuse})
		r.SetDisabled("a", true)
		r.run(0, "a", 0, status)
		r.expect("recorded as disabled", r.Record().Calls[0].Disabled, true)
	}
}

func TestLookback(t *testing.T) {
	r := newRig(t, Config{Lookback: 30 * second})
	r.Change("a", 1, minute)
	r.run(29*second, "a", 0, 202)
	r.run(hour, "a", 0, 202)
	r.run(2*hour, "a", 0, 202)
	r.history(3*hour, "a", "success 29s for 1m0s", "success 1h0m0s for 1m0s", "success 2h0m0s for 0s")
	r.searchable(3*hour, 89*second)

	r = newRig(t, Config{Lookback: 30 * second, MissRecent: true})
	r.Change("a", 1, minute)
	r.run(29*second, "a", 0, 202)
	r.run(30*second, "a", 0, 202)
	r.searchable(hour, 90*second)
}

func TestFaults(t *testing.T) {
	r := newRig(t, Config{Overhead: second})
	r.Fail("a", Fault{Runs: 1, After: 4 * second})
	r.FailItems("a", search.ItemError{Key: "k"})
	r.run(0, "a", minute, 202)
	r.run(hour, "a", 0, 202)
	r.history(2*hour, "a", "transientFailure 0s for 5s", "success 1h0m0s for 1m1s")
	r.expect("failed items", r.status("a").Executions[1].FailedItems, 1)

	r.Fail("b", Fault{})
	r.run(2*hour, "b", 0, 202)
	r.run(3*hour, "b", 0, 202)
	r.Mend("b")
	r.run(4*hour, "b", 0, 202)
	r.elapsed = 5 * hour
	r.endings(Failed, Finished, Failed, Failed, Finished)
}

func TestResets(t *testing.T) {
	r := newRig(t, Config{})
	r.ResetDocs("a", 1, second)
	r.run(0, "a", minute, 202)
	r.searchable(hour, -1)
	r.run(hour, "a", 0, 202)
	r.elapsed = 2 * hour
	r.Reset("a")
	r.run(2*hour, "a", 0, 202)
	r.history(3*hour, "a", "success 0s for 1s", "success 1h0m0s for 1m0s", "success 2h0m0s for 1m0s")
	r.expect("partial", []bool{r.status("a").Executions[0].Partial, r.status("a").Executions[1].Partial}, []bool{true, false})
}

func TestDeletingFreesTheSlot(t *testing.T) {
	r := newRig(t, Config{Slots: 1})
	for _, name := range []string{"a", "b", "c"} {
		r.run(0, name, hour, 202)
	}
	r.elapsed = minute
	r.Delete("b")
	r.Delete("a")
	r.run(minute, "a", 0, 404)
	r.searchable(5*hour, -1, -1, hour+minute)
	r.endings(Deleted, Finished)
}

func TestHistoryHoldsTheNewestFifty(t *testing.T) {
	for _, test := range []struct {
		config       Config
		count, first int
	}{{Config{}, 50, 150}, {Config{HistoryOmitsRunning: true}, 51, 149}} {
		r := newRig(t, test.config)
		var early []search.Execution
		for i := range 200 {
			if r.run(time.Duration(i)*minute, "a", second, 202); i == 3 {
				early = r.status("a").Executions
			}
		}
		got := r.status("a").Executions
		r.expect("count and first", []int{len(got), int(got[0].Start.Sub(midnight) / minute)}, []int{test.count, test.first})
		r.expect("an earlier answer", early[0].Start, midnight)
	}
}

func TestRestoreGoesOnWhereSaveLeftOff(t *testing.T) {
	config := Config{Slots: 1, Overhead: second, Quota: 5 * hour}
	r := newRig(t, config)
	r.run(0, "c", minute, 202)
	r.run(hour, "a", 3*hour, 202)
	r.Fail("b", Fault{Runs: 1})
	r.run(hour, "b", minute, 202)
	r.elapsed = 2 * hour
	saved, err := r.Save()
	if err != nil {
		t.Fatal(err)
	}
	twin := &rig{t: t}
	if twin.Model, err = Restore(config, twin.now, saved); err != nil {
		t.Fatal(err)
	}
	now, _ := twin.Now()
	r.expect("time on a clock that is behind", now, r.now())
	for _, each := range []*rig{r, twin} {
		each.run(2*hour, "b", 0, 409)
		each.run(4*hour, "a", 0, 202)
		each.elapsed = 6 * hour
	}
	for _, name := range []string{"a", "b", "c"} {
		r.expect("status of "+name, twin.status(name), r.status(name))
	}
	for _, damaged := range []string{"{", `{"Running":[{"Indexer":"gone"}]}`, `{"Named":{"a":null}}`} {
		if _, err := Restore(config, r.now, []byte(damaged)); err == nil {
			t.Errorf("%s was restored", damaged)
		}
	}
}

func TestConcurrentCallsStartOneRun(t *testing.T) {
	m := New(Config{Overhead: hour, CreateOnSight: true}, time.Now)
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			_ = m.RunOutside("new")
			_, _ = m.Status(t.Context(), "new")
		})
	}
	callers.Wait()
	if record := m.Record(); len(record.Calls) != 20 || len(record.Runs) != 1 || !record.Runs[0].Outside {
		t.Errorf("%+v", record)
	}
}

func TestHandlerRefusals(t *testing.T) {
	r := newRig(t, Config{APIKey: "key"})
	r.elapsed = hour
	for _, test := range []struct {
		method, target, key string
		status              int
	}{
		{"GET", "/servicestats?api-version=1", "wrong", 403},
		{"GET", "/servicestats", "key", 400},
		{"GET", "/indexers?api-version=1&$skip=-1", "key", 400},
		{"GET", "/indexers('a')/search.run?api-version=1", "key", 404},
		{"DELETE", "/indexers('a')?api-version=1", "key", 404},
	} {
		request, response := httptest.NewRequest(test.method, test.target, nil), httptest.NewRecorder()
		request.Header.Set("api-key", test.key)
		r.Handler().ServeHTTP(response, request)
		r.expect(test.target, []any{response.Code, response.Header().Get("Date"), strings.HasPrefix(response.Body.String(), `{"error":{"code":"","message":"`)},
			[]any{test.status, "Mon, 01 Jun 2026 01:00:00 GMT", true})
	}
	r.expect("calls", len(r.Record().Calls), 0)
}
