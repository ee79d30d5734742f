package plan

import (
	"fmt"
	"testing"
	"time"
)

// live plays some hours. In each minute it serves requests that cost 14 s each,
// spread over many indexers, and outside runs take some runtime.
func (b *bench) live(hours int, minute func(hour int) (requests int, outside time.Duration)) (rewrites int) {
	for i := range hours * 60 {
		requests, outside := minute(b.now.Hour())
		for r := range requests {
			b.serve(b.ask(fmt.Sprint("t", (i*requests+r)%200), 1, 0), 1, 14*time.Second)
		}
		b.Budget.Sample.Used += outside
		b.pass(time.Minute)
		var changed bool
		if b.Memory, b.Forecast, changed = Reforecast(b.snapshot(), b.now); changed {
			rewrites++
		}
	}
	return rewrites
}

func steady(requests int) func(int) (int, time.Duration) {
	return func(int) (int, time.Duration) { return requests, 0 }
}

func (b *bench) priceWith(free time.Duration) float32 {
	b.leave(free)
	b.tick()
	return b.Memory.Market.Price
}

func TestThePriceIsZeroWhenAmpleAndRisesAsTheBudgetFalls(t *testing.T) {
	b := newBench()
	if rewrites := b.live(24, steady(2)); rewrites != 24 {
		t.Errorf("the forecast was rewritten %d times in a day", rewrites)
	}
	// The afternoon would take 5.6 hours.
	ample, short, shorter := b.priceWith(8*time.Hour), b.priceWith(4*time.Hour), b.priceWith(2*time.Hour)
	if ample != 0 || short <= 0 || shorter <= short {
		t.Errorf("the prices are %v, %v and %v", ample, short, shorter)
	}
}

func TestTheForecastKnowsTheHoursOfRequestsAndOutsideRuns(t *testing.T) {
	for name, busyHour := range map[string]func() (int, time.Duration){
		"requests":     func() (int, time.Duration) { return 6, 0 },
		"outside runs": func() (int, time.Duration) { return 1, 80 * time.Second },
	} {
		for from, wantPrice := range map[int]bool{3: false, 15: true} {
			b := newBench()
			b.live(48, func(hour int) (int, time.Duration) {
				if hour >= from && hour < from+4 {
					return busyHour()
				}
				return 1, 0
			})
			if price := b.priceWith(5 * time.Hour); (price > 0) != wantPrice {
				t.Errorf("with %s from %d:00, the price at noon is %v", name, from, price)
			}
		}
	}
}

func TestOneImportDoesNotRationTheNextDay(t *testing.T) {
	for name, history := range map[string]int{"a new deployment": 0, "an old one": 48} {
		b := newBench()
		b.live(history, steady(1))
		b.pass(11*time.Hour + 58*time.Minute)
		b.leave(0)
		b.tick()
		for i := range 1000 {
			b.ask(fmt.Sprint("import-", i%50), 1, 0)
		}
		for range 2 {
			b.pass(time.Minute)
			b.tick()
		}
		b.Defaults.RunsAtOnce = 50
		if starts := b.decide().Starts; len(starts) != 50 {
			t.Errorf("on %s, %d of 50 start after the reset", name, len(starts))
		}
	}
}

func TestThereIsNoPriceWithoutEvidence(t *testing.T) {
	b := newBench()
	for minute := range evidence + 1 {
		b.ask(fmt.Sprint("t", minute), 100, 0)
		b.pass(time.Minute)
		if price := b.priceWith(time.Minute); (price > 0) != (minute == evidence) {
			t.Fatalf("in minute %d the price is %v", minute, price)
		}
	}
}

func TestASweepCountsForLittleInTheForecast(t *testing.T) {
	b := newBench()
	b.tick()
	for i := range 1000 {
		b.ask(fmt.Sprint("t", i), 1, 0)
	}
	for range 60 {
		b.pass(time.Minute)
		b.tick()
	}
	if usual := b.Forecast.Requests.mean(); usual < sweepSize || usual > 200 {
		t.Errorf("after a sweep of 1,000, an hour is expected to bring %v", usual)
	}
}
