package plan

import (
	"math"
	"time"
)

// The price is the seconds of waiting that a second of today's budget is worth.
// Spending is foreseen at the prices 0, 2, 4, 8 and so on.
const (
	priceSteps = 16
	// sizeSteps classes requests by their work, in doublings from a second.
	sizeSteps = 14
	// mixHours is about how long the mix of requests is remembered.
	mixHours = 72
	// leftoverPrice is so low that it holds next to nothing back. What a busy
	// day would not spend at this price is left over.
	leftoverPrice = 16
	// overload is the bid past which putting work off stops helping, since a
	// day so short is followed by another.
	overload = 2000
)

// scenarios scale the forecast to a quiet, an ordinary and a busy rest of the
// day. They lean low: what is saved for nothing expires, while a late shortage
// ends at the reset.
var scenarios = [...]float64{0.6, 0.9, busy}

const busy = 1.25

func priceAt(step int) float64 { return float64(int(1) << step &^ 1) }

// Market is the terms on which runs start until the next tick.
type Market struct {
	At time.Time `json:"at"`
	// Price is 0 while the budget is ample, or there is no forecast.
	Price float32 `json:"price,omitempty"`
	// Wanted is the seconds that ordinary requests could use today, and Needed
	// what they can't do without. Backfills leave them one or the other.
	Wanted float32 `json:"wanted,omitempty"`
	Needed float32 `json:"needed,omitempty"`
}

// Mix is what recent requests would have cost at each price.
type Mix struct {
	Requests float32 `json:"requests"`
	// StartUps is their start-up seconds, by price step.
	StartUps [priceSteps]float32 `json:"startUps"`
	// Work is their seconds of work, by how much each has for its weight.
	Work [sizeSteps]float32 `json:"work"`
}

func (m *Mix) add(counts, weight, startUp, work float64, c chance, p pulse) {
	m.Requests += float32(counts)
	// Whatever the price, an indexer has one run at a time.
	least := max(1, p.hours*startUp)
	for step := range m.StartUps {
		m.StartUps[step] += float32(startUp / max(least, c.batch(priceAt(step)*startUp/weight)))
	}
	if work < backfillSize {
		m.Work[min(int(math.Log2(1+work/weight)), sizeSteps-1)] += float32(work)
	}
}

func (m *Mix) fade() {
	const keep = 1 - 1.0/mixHours
	m.Requests *= keep
	for i := range m.StartUps {
		m.StartUps[i] *= keep
	}
	for i := range m.Work {
		m.Work[i] *= keep
	}
}

// each is an amount per request.
func (m *Mix) each(amount float32) float64 { return float64(amount) / max(1, float64(m.Requests)) }

// work is the mean work of a request.
func (m *Mix) work() float64 {
	var sum float32
	for _, work := range m.Work {
		sum += work
	}
	return m.each(sum)
}

// bid is the highest price at which a run is worth making today, if that ends
// gain seconds of waiting for each second of it. Work that is put off must still
// be paid for tomorrow, so putting it off saves at most half the price.
func bid(gain float64) float64 { return gain * (2 + gain/overload) }

// leastGain is the inverse of bid.
func leastGain(price float64) float64 { return price / (1 + math.Sqrt(1+price/overload)) }

// curve is the seconds spent by the end of the day, by price step.
type curve [priceSteps]float64

// at interpolates between steps.
func (c *curve) at(price float64) float64 {
	position := price / 2
	if price > 2 {
		position = min(math.Log2(price), priceSteps-1)
	}
	step := min(int(position), priceSteps-2)
	return c[step] + (c[step+1]-c[step])*(position-float64(step))
}

// clearing is the lowest price at which the spending fits in the budget.
func (c *curve) clearing(budget float64) float64 {
	if c[0] <= budget {
		return 0
	}
	for step := 1; step < priceSteps; step++ {
		if c[step] <= budget {
			part := (c[step-1] - budget) / (c[step-1] - c[step])
			if step == 1 {
				return 2 * part
			}
			return priceAt(step-1) * math.Exp2(part)
		}
	}
	return priceAt(priceSteps - 1)
}

// secondsLeft is the time to the reset.
func (s *Snapshot) secondsLeft(now time.Time) float64 {
	return max(0, s.Budget.Sample.End.Sub(now).Seconds())
}

// clearMarket finds, for each scenario, the price at which the budget lasts
// exactly until the reset, and takes their mean.
func (s *Snapshot) clearMarket(claims []*claim, now time.Time) Market {
	tally, left := s.Memory.Tally, s.secondsLeft(now)
	if !s.Budget.Sample.Limited || tally.Busy < evidence || left == 0 {
		return Market{At: now}
	}
	requests := s.Forecast.Requests.outlook(tally.Requests, tally.Opened, now)
	outside := s.Forecast.Outside.outlook(tally.Outside, tally.Opened, now)
	waiting, coming, foreign := waitingSpend(claims, left, now), s.Memory.Mix.spend(&requests, left), outside.within(left)
	budget := s.Free(now).Seconds() - float64(s.Memory.Backfills.Today)

	var mean, price float64
	var spend curve
	for _, scale := range scenarios {
		for step := range spend {
			spend[step] = waiting[step] + scale*coming[step] + foreign
		}
		price = spend.clearing(budget)
		mean += price / float64(len(scenarios))
	}
	// The last scenario is the busy one. A backfill's turn may double its price.
	return Market{
		At: now, Price: float32(mean),
		Wanted: float32(spend.at(leftoverPrice)), Needed: float32(spend.at(2*price + 10*leftoverPrice)),
	}
}

// waitingSpend is what the ordinary requests that wait now would take today.
func waitingSpend(claims []*claim, left float64, now time.Time) (spend curve) {
	for _, c := range claims {
		if c.Running() || c.backfill || c.stopped {
			continue
		}
		most := bid(c.relief() * left)
		if c.expedited || c.overdue(now) {
			most = math.Inf(1)
		}
		for step := 0; step < priceSteps && priceAt(step) <= most; step++ {
			spend[step] += min(c.cost.total(), left)
		}
	}
	return spend
}

// spend is what the requests still to come would take today. At each price, one
// that comes too near the reset for its size is left for tomorrow.
func (m *Mix) spend(requests *outlook, left float64) (spend curve) {
	typical := m.work()
	for step := range spend {
		gain, startUp := leastGain(priceAt(step)), m.each(m.StartUps[step])
		spend[step] = startUp * requests.within(left-gain*(startUp+typical))
		for size, work := range m.Work {
			middle := float64(int(1)<<size)*math.Sqrt2 - 1
			spend[step] += m.each(work) * requests.within(left-gain*(startUp+middle))
		}
	}
	return spend
}
