package plan

import (
	"fmt"
	"testing"
	"time"
)

// teach runs an indexer on batches of several sizes, hinted by the function.
func (b *bench) teach(name string, runs int, startUp, perDocument time.Duration, hint func(documents int) int) {
	for i := range runs {
		documents := 1 + i*i%7
		b.serve(b.ask(name, hint(documents), 0), documents, startUp+time.Duration(documents)*perDocument)
	}
}

func exact(documents int) int { return documents }

// foresee is the start that one request would get.
func (b *bench) foresee(name string, hint int) Start {
	ix := b.ask(name, hint, 0)
	defer func() { ix.Demand = nil }()
	return b.decide().Starts[0]
}

func taught() *bench {
	b := newBench()
	for i := range 30 {
		b.teach(fmt.Sprint("usual-", i), 10, 20*time.Second, 2*time.Second, exact)
	}
	return b
}

func TestANewIndexerIsTakenToBeTypicalWithAWiderMargin(t *testing.T) {
	b := taught()
	known, unknown := b.foresee("usual-0", 100), b.foresee("new", 100)
	within(t, "a known indexer's run", known.Expected, 210*time.Second, 230*time.Second)
	within(t, "a new indexer's run", unknown.Expected, 210*time.Second, 230*time.Second)
	within(t, "a known indexer's reservation", known.Estimate, known.Expected+time.Second, known.Expected*3/2)
	within(t, "a new indexer's reservation", unknown.Estimate, 2*unknown.Expected, 3*unknown.Expected)
}

func TestAnIndexerLearnsItsOwnStartUpAndCostPerDocument(t *testing.T) {
	b := taught()
	b.teach("slow-to-list", 15, 3*time.Minute, 2*time.Second, exact)
	b.teach("slow-to-embed", 15, 20*time.Second, 20*time.Second, exact)
	within(t, "a slow start", b.foresee("slow-to-list", 1).Expected, 170*time.Second, 190*time.Second)
	within(t, "a slow start with many documents", b.foresee("slow-to-list", 100).Expected, 300*time.Second, 480*time.Second)
	within(t, "slow documents", b.foresee("slow-to-embed", 100).Expected, 1700*time.Second, 2200*time.Second)
}

func TestMissingAndWrongHintsAreCorrected(t *testing.T) {
	for name, hint := range map[string]func(int) int{
		"none": func(int) int { return 0 }, "tenfold": func(n int) int { return 10 * n }, "absurd": func(int) int { return 10_000_000 },
	} {
		b := taught()
		b.teach(name, 40, 20*time.Second, 2*time.Second, hint)
		within(t, name, b.foresee(name, hint(3)).Expected, 23*time.Second, 30*time.Second)
		within(t, "another indexer's run beside "+name, b.foresee("new", 100).Expected, 100*time.Second, 230*time.Second)
	}
}

func TestAFewSlowRunsEarlyOnDoNotSetWhatIsTypical(t *testing.T) {
	for name, items := range map[string]int{"slow to list": 0, "slow documents": 2} {
		b := newBench()
		b.serve(b.ask("first", 45, 0), 45, 182*time.Second)
		for i := range 3 {
			b.serve(b.indexer(fmt.Sprint("archive-", i)), items, 11*time.Minute)
		}
		for i := range 36 {
			b.serve(b.ask(fmt.Sprint("t", i), items, 0), items, time.Duration(2+4*items)*time.Second)
		}
		want := time.Duration(2+4*items) * time.Second
		within(t, name, b.foresee("new", items).Expected, want/2, 2*want+2*time.Second)
	}
}

func TestASlowRunThatNobodyAskedForTeachesOnlyItsIndexer(t *testing.T) {
	b := newBench()
	outside := func(name string, length time.Duration) {
		Learn(&b.Memory, b.indexer(name), Finished{Start: b.now.Add(-length), End: b.now, Outside: true})
	}
	for range 10 {
		outside("usual", 3*time.Second)
		outside("archive", 11*time.Minute)
	}
	within(t, "the typical start-up", duration(b.Memory.typical().startUp), 2*time.Second, 4*time.Second)
	within(t, "the archive's run", b.foresee("archive", 1).Expected, 10*time.Minute, 12*time.Minute)
}

func TestWhatIsTypicalFollowsTheRunsFromAnyBelief(t *testing.T) {
	b := newBench()
	for _, length := range []time.Duration{11 * time.Minute, 2 * time.Second} {
		for i := range 50 {
			b.serve(b.indexer(fmt.Sprint(length, i)), 0, length)
		}
		within(t, "the start-up", duration(b.Memory.typical().startUp), length*3/4, length*3/2)
	}
}

func TestOneLargeRequestWithoutAHintIsNotTakenForTheRule(t *testing.T) {
	b := taught()
	b.teach("a", 20, 20*time.Second, 2*time.Second, func(int) int { return 0 })
	b.serve(b.ask("a", 0, 0), 30, 80*time.Second)
	within(t, "the next run", b.foresee("a", 0).Expected, 24*time.Second, 30*time.Second)
}

func TestACutRunLeavesTheRestOfItsHintOrAsMuchAgain(t *testing.T) {
	for hint, want := range map[int]time.Duration{4000: 840 * time.Second, 0: RunCap} {
		b := taught()
		ix := b.ask("a", hint, 0)
		Learn(&b.Memory, ix, Finished{Start: b.now.Add(-RunCap), End: b.now, Items: 3590, Demand: ix.Demand.Total(), Cut: true})
		within(t, fmt.Sprint("the rest of ", hint), b.decide().Starts[0].Expected, want*9/10, want*11/10)

		b.scarce()
		b.Memory.Backfills.Credit = -1
		b.expect(t, "a:backfill")
	}
}
