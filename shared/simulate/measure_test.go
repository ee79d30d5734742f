package simulate

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
)

func TestMeasureSharesOutRunsAndSurvivesTheFile(t *testing.T) {
	at := func(second int) time.Time { return time.Date(2027, 3, 1, 0, 0, second, 0, time.UTC) }
	run := func(indexer string, outcome ledger.Outcome, start, length, items int) ledger.Run {
		r := ledger.Run{Indexer: indexer, Outcome: outcome, Start: at(start), End: at(start + length), Items: items}
		if outcome == "success" {
			r.Serves = at(start - 30)
		}
		return r
	}
	requests := []Arrival{
		{At: at(0), Indexer: "a", Documents: 1}, {At: at(10), Indexer: "a", Documents: 3},
		{At: at(20), Indexer: "big"}, {At: at(90), Indexer: "a"},
		{At: at(9000), Indexer: "a"}, {At: at(9001), Indexer: "new"},
	}
	m, err := Measure("own", requests, []ledger.Run{
		run("a", "failed", 50, 7, 0),
		run("a", "success", 100, 10+40, 8), // too soon for the request at 90
		run("a", "success", 200, 10+15, 3),
		run("big", "capped", 100, 7200, 700),
		run("big", "success", 8000, 10+100, 10),
		run("scheduled", "success", 300, 10, 0),
	})
	if err != nil || m.Overhead != 10*time.Second || m.Other != 17*time.Second || m.Estimated != 2 {
		t.Fatalf("%+v, %v", m, err)
	}
	var file bytes.Buffer
	if err := WriteTrace(&file, m.Trace); err != nil {
		t.Fatal(err)
	}
	want := strings.ReplaceAll(`time,indexer,documents,seconds
@00:00:00Z,a,2,10
@00:00:10Z,a,6,30
@00:00:20Z,big,710,7290
@00:01:30Z,a,3,15
@02:30:00Z,a,3,15
@02:30:01Z,new,6,30
`, "@", "2027-03-01T")
	if file.String() != want {
		t.Errorf("got\n%swant\n%s", &file, want)
	}
	if read, err := ReadTrace("own", &file); err != nil || !slices.Equal(read.Arrivals, m.Trace.Arrivals) {
		t.Errorf("read back %v, %v", read.Arrivals, err)
	}
	if _, err := Measure("own", requests, nil); !errors.Is(err, ErrNothingMeasured) {
		t.Errorf("with no runs: %v", err)
	}
}

func TestAFewSlowEmptyRunsDoNotTurnAllWorkIntoStartUp(t *testing.T) {
	run := func(indexer string, minute int, length time.Duration, items int) ledger.Run {
		start := monday.Add(time.Duration(minute) * time.Minute)
		return ledger.Run{Indexer: indexer, Outcome: ledger.Succeeded, Start: start, End: start.Add(length), Serves: start, Items: items}
	}
	runs := []ledger.Run{run("a", 0, 182*time.Second, 45), run("a", 20, 122*time.Second, 30), run("b", 0, 302*time.Second, 75), run("c", 0, 62*time.Second, 15)}
	requests := []Arrival{{At: monday, Indexer: "a"}, {At: monday.Add(20 * time.Minute), Indexer: "a"}, {At: monday, Indexer: "b"}, {At: monday, Indexer: "c"}}
	archives := []string{"archive-1", "archive-2"}
	for _, name := range archives {
		runs = append(runs, run(name, 0, 11*time.Minute, 0))
	}
	if m, err := Measure("own", requests, runs); err != nil || m.Overhead != 2*time.Second || m.Trace.Work() != 11*time.Minute {
		t.Errorf("on schedules: a start-up of %v and %v of work, %v", m.Overhead, m.Trace.Work(), err)
	}
	for _, name := range archives {
		requests = append(requests, Arrival{At: monday, Indexer: name})
	}
	if m, err := Measure("own", requests, runs); err != nil || m.Overhead > 20*time.Second {
		t.Errorf("with requests: a start-up of %v, %v", m.Overhead, err)
	}
}
