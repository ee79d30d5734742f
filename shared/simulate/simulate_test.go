package simulate

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/indexpacer/indexpacer"
)

// scarce is a small week that does not fit its quota without batching.
func scarce() Case {
	workload := Workload{Tenants: 20, RequestsPerDay: 150, Bots: 3, Sweeps: 1, Work: time.Hour, Backfills: 1, BackfillDocuments: 1000}
	return Case{workload.Generate("scarce", 7), Setup{Overhead: 40 * time.Second, Quota: 2 * time.Hour, Slots: 2}}
}

func alternativeNamed(name string) alternative {
	return alternatives[slices.IndexFunc(alternatives, func(a alternative) bool { return a.name == name })]
}

func compare(t *testing.T, c Case) Comparison {
	t.Helper()
	var reached float64
	results, err := Compare(t.Context(), []Case{c}, func(done float64) { reached = done })
	if err != nil || reached != 1 {
		t.Fatalf("progress reached %v: %v", reached, err)
	}
	return results[0]
}

func TestAlternativesOnATraceWorkedOutOnPaper(t *testing.T) {
	const second = time.Second
	trace := NewTrace("paper", []Arrival{
		{monday.Add(10 * second), "a", 1, 20 * second},
		{monday.Add(15 * second), "a", 1, 5 * second}, // during the first run
		{monday.Add(100 * second), "b", 1, second},
	})
	for _, test := range []struct {
		name    string
		setting int
		want    []time.Duration
	}{
		{Trigger, 0, []time.Duration{30 * second, 60 * second, 11 * second}},
		// The first run leaves less than an hour.
		{Gate, 0, []time.Duration{30 * second, day, day - 89*second}},
		{Cooldown, 3, []time.Duration{30 * second, 240 * second, 11 * second}},
		{Stagger, 5, []time.Duration{320 * second, 320 * second, 61 * second}},
	} {
		setup := Setup{Overhead: 10 * second, Quota: time.Hour + 10*second}
		got, _ := alternativeNamed(test.name).play(t.Context(), trace, setup, test.setting, noRival)
		if !slices.Equal(got.Waits, test.want) {
			t.Errorf("%s: waits %v, want %v", test.name, got.Waits, test.want)
		}
	}
}

func TestGivingUpEarlyStillFindsTheBestSetting(t *testing.T) {
	c := scarce()
	for _, a := range alternatives {
		least := noRival
		for _, setting := range a.settings {
			o, _ := a.play(t.Context(), c.Trace, c.Setup, setting, noRival)
			least = min(least, o.Mean)
		}
		if got, err := a.best(t.Context(), c.Trace, c.Setup); err != nil || got.Mean != least {
			t.Errorf("%s: %v, %v; want %v", a.name, got.Mean, err, least)
		}
	}
}

func TestWorkThatNeverFitsIsLost(t *testing.T) {
	trace := NewTrace("huge", []Arrival{{monday, "a", 1, 100 * time.Hour}})
	got, _ := alternativeNamed(Trigger).play(t.Context(), trace, Setup{Quota: 55 * time.Minute}, 0, noRival)
	if got.Lost != 1 || got.Cut != 8 || got.Waits[0] != day+aftermath || got.WorkDone != 0.01 || got.WithoutQuota != Seconds(8*(day-55*time.Minute)/time.Second) ||
		got.Used[0] != Step || got.Used[stepsPerDay-1] != time.Hour {
		t.Errorf("%+v", got)
	}
}

func TestTheSameInputGivesTheSameOutput(t *testing.T) {
	if diff := cmp.Diff(compare(t, scarce()), compare(t, scarce())); diff != "" {
		t.Error(diff)
	}
}

func TestTheLogOfRunsReplaysToTheSameWaits(t *testing.T) {
	c := scarce()
	played, err := Play(t.Context(), c.Trace, c.Setup, nil)
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(c.Trace, c.Setup)
	advanceTo := func(at time.Time) {
		for w.advance(at); w.now.Before(at); {
			w.advance(at)
		}
	}
	for _, start := range played.Starts {
		advanceTo(start.At)
		if err := w.service.Run(t.Context(), start.Indexer); err != nil {
			t.Fatal(err)
		}
	}
	advanceTo(w.end.Add(aftermath))
	if replayed := w.outcome(Planner, c.Trace); played.Lost > 0 || !slices.Equal(replayed.Waits, played.Waits) {
		t.Errorf("mean wait %v with %d lost, and %v when replayed", played.Mean, played.Lost, replayed.Mean)
	}
}

func TestCompareStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Compare(ctx, []Case{scarce()}, func(float64) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEachRuleCanBreak(t *testing.T) {
	best := Outcome{Name: Cooldown, Mean: 100, Worst: 3600, WorkDone: 1}
	for want, spoil := range map[string]func(*Outcome){
		"":              func(*Outcome) {},
		"requests lost": func(o *Outcome) { o.Lost++ },
		"runs cut":      func(o *Outcome) { o.Cut++ },
		"work done":     func(o *Outcome) { o.WorkDone -= 0.001 },
		"worst wait":    func(o *Outcome) { o.Worst++ },
		"mean wait":     func(o *Outcome) { o.Mean++ },
	} {
		c := Comparison{Case: scarce(), Planner: Outcome{Mean: 140, Worst: 49 * 3600, Cut: 1, WorkDone: 0.97}, Alternatives: []Outcome{{Name: Stagger, Mean: 700}, best}}
		spoil(&c.Planner)
		c.judge()
		var got []string
		for _, rule := range c.Broken() {
			got = append(got, rule.Name)
		}
		if strings.Join(got, ", ") != want || c.Best != Cooldown || want == "" && c.ToStagger != 5 {
			t.Errorf("broken: %q, want %q; best %s, ratios %v", got, want, c.Best, c.Ratios)
		}
	}
}

func TestTheBatchSizeIsTheHosts(t *testing.T) {
	var host struct {
		Extensions struct {
			ServiceBus struct{ MaxMessageBatchSize int }
		}
	}
	content, err := fs.ReadFile(indexpacer.App, "host.json")
	if err == nil {
		err = json.Unmarshal(content, &host)
	}
	if got := host.Extensions.ServiceBus.MaxMessageBatchSize; err != nil || got != batchSize {
		t.Errorf("host.json has %d: %v", got, err)
	}
}

func TestThePageKeepsNamesAsText(t *testing.T) {
	trace := NewTrace("<script>", []Arrival{{monday, "a", 0, 0}})
	var html strings.Builder
	if err := WritePage(&html, []Comparison{compare(t, Case{trace, Setup{Quota: day}})}); err != nil {
		t.Fatal(err)
	}
	for _, unwanted := range []string{"<script", "NaN", "ZgotmplZ"} {
		if strings.Contains(html.String(), unwanted) {
			t.Errorf("the page holds %s", unwanted)
		}
	}
	if got := strings.Count(html.String(), "</title></polyline>"); got != 10 {
		t.Errorf("%d lines, want five in each of two charts", got)
	}
}
