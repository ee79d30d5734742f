package plan

import "time"

// Memory is what the planner remembers of the service. It is rewritten with
// every change of state, so it is small. The zero value knows nothing yet.
type Memory struct {
	Costs  Costs  `json:"costs,omitzero"`
	Echoes Echoes `json:"echoes,omitzero"`
	Mix    Mix    `json:"mix,omitzero"`
	Tally  Tally  `json:"tally,omitzero"`
	// Market and Backfills are the conclusions of the latest tick.
	Market    Market    `json:"market,omitzero"`
	Backfills Backfills `json:"backfills,omitzero"`
}

// Habits is what the planner remembers of one indexer.
type Habits struct {
	Costs Costs `json:"costs,omitzero"`
	Tempo Tempo `json:"tempo,omitzero"`
	// Miss is how far its estimates are off, as a share of their uncertain part.
	Miss float32 `json:"miss,omitempty"`
	// Done is the documents that cut runs have indexed since the last success,
	// and CutAfter the length of the latest such run.
	Done     int           `json:"done,omitempty"`
	CutAfter time.Duration `json:"cutAfter,omitempty"`
}

// Forecast is the usual shape of a day. It has a row of its own, which is
// rewritten once an hour.
type Forecast struct {
	Requests Profile `json:"requests,omitzero"`
	// Outside is the runtime, in seconds, of runs that something else started.
	Outside Profile `json:"outside,omitzero"`
}

// Arrived learns from a request, before it joins the indexer's demand.
func Arrived(memory *Memory, ix *Indexer, request Batch) {
	odds := memory.odds(request.First)
	pulse := ix.Habits.Tempo.at(request.First)
	chance := odds.of(pulse)
	fairness := fairness(pulse.hours, &ix.Terms)
	model := modelOf(memory, ix)
	// Counted by fairness, a flood changes neither the habits assumed of others
	// nor the shape of the day.
	counts := max(fairness, 0.01)

	weight := fairness * importance(&ix.Terms, request.rankUnder(&ix.Terms))
	memory.Mix.add(counts, weight, model.startUp, model.perDocument*model.documents(request.counts()), chance, pulse)
	memory.Tally.Minute += float32(counts)
	if request.Refreshes > 0 {
		return // No other refresh comes while this one waits.
	}
	// Requests sent together say nothing of how long to wait for the next.
	if request.First.Sub(ix.Habits.Tempo.Last) >= time.Second {
		memory.Echoes.learn(chance, odds.fresh, fairness)
	}
	ix.Habits.Tempo = ix.Habits.Tempo.with(request.First)
}

// Reforecast runs on every tick and when a window opens, before Decide. It
// returns what to remember, and whether the forecast changed.
func Reforecast(s *Snapshot, now time.Time) (memory Memory, forecast Forecast, changed bool) {
	next := *s
	elapsed := 0.0
	if last := s.Memory.Market.At; !last.IsZero() {
		elapsed = max(0, now.Sub(last).Seconds())
	}
	changed = next.keepTally(now)
	claims := next.claims(now)
	next.Memory.Backfills = next.paceBackfills(claims, elapsed, now)
	next.Memory.Market = next.clearMarket(claims, now)
	return next.Memory, next.Forecast, changed
}

// duration converts seconds, and stops at a year so that it can't overflow.
func duration(seconds float64) time.Duration {
	return time.Duration(min(seconds, 365*24*60*60) * float64(time.Second))
}
