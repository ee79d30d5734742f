package plan

import (
	"math"
	"time"
)

// A request makes another for the same indexer likelier on three time scales,
// in seconds: someone saves again, a session goes on, a tenant is busy.
const (
	burstScale = 100
	hoursScale = 2 * 60 * 60
	daysScale  = 24 * 60 * 60
)

// Tempo is an indexer's requests, as two counts that fade after Last.
type Tempo struct {
	Last  time.Time `json:"last"`
	Hours float32   `json:"hours"`
	Days  float32   `json:"days"`
}

// pulse is requests per second on each time scale.
type pulse struct{ burst, hours, days float64 }

func (t *Tempo) at(now time.Time) pulse {
	if t.Days == 0 {
		return pulse{}
	}
	quiet := max(0, now.Sub(t.Last).Seconds())
	p := pulse{
		hours: float64(t.Hours) * math.Exp(-quiet/hoursScale) / hoursScale,
		days:  float64(t.Days) * math.Exp(-quiet/daysScale) / daysScale,
	}
	if quiet < 20*burstScale {
		p.burst = math.Exp(-quiet/burstScale) / burstScale
	}
	return p
}

func (t *Tempo) with(request time.Time) Tempo {
	p := t.at(request)
	return Tempo{Last: Latest(t.Last, request), Hours: float32(p.hours*hoursScale + 1), Days: float32(p.days*daysScale + 1)}
}

// Echoes counts the recent requests that each time scale explains and, last,
// those that none does. They are the weights of a self-exciting process,
// learned for the whole service, since few indexers have the history alone.
type Echoes [4]float32

// odds is how many more requests one brings on each time scale.
type odds struct{ burst, hours, days, fresh float64 }

func (m *Memory) odds(now time.Time) odds {
	// The first guess weighs as much as twenty requests.
	e := m.Echoes
	burst, hours, days, fresh := float64(e[0])+4, float64(e[1])+4, float64(e[2])+8, float64(e[3])+4
	all := burst + hours + days + fresh
	// A young deployment has not had the time to fill the slowest count.
	age := time.Hour
	if !m.Tally.Since.IsZero() {
		age += max(0, now.Sub(m.Tally.Since))
	}
	return odds{burst / all, hours / all, days / all / -math.Expm1(-age.Seconds()/daysScale), fresh / all}
}

// chance is how likely an indexer's next request is, per second.
type chance pulse

func (o odds) of(p pulse) chance {
	return chance{o.burst * p.burst, o.hours * p.hours, o.days * p.days}
}

// steady is the chance that outlasts a burst.
func (c chance) steady() float64 { return c.hours + c.days }

func (c chance) total() float64 { return c.burst + c.steady() }

// learn shares a request out among its possible causes.
func (e *Echoes) learn(c chance, fresh, weight float64) {
	const remembered = 2000
	fresh /= daysScale
	for i, cause := range [...]float64{c.burst, c.hours, c.days, fresh} {
		e[i] = float32(float64(e[i])*(1-weight/remembered) + weight*cause/(c.total()+fresh))
	}
}

// regret is the waiting, in seconds, that it costs when a request comes just
// after a start: that of a start-up of its own or, on a busy indexer, its share
// of the next batch's. startUp is the waiting that a start-up is worth.
func (c chance) regret(startUp float64) float64 {
	// The best batch for steady arrivals has n(n+1)/2 = rate × startUp.
	batch := math.Sqrt(2*c.steady()*startUp+0.25) - 0.5
	return startUp / max(1, (batch+1)/2)
}

// batch is how many requests must wait before a start beats another second's
// patience, which costs a second for each and may save a regret.
func (c chance) batch(startUp float64) float64 { return c.total() * c.regret(startUp) }

// batchIn is the seconds until the requests that wait make a batch, if no other
// comes. It is infinite if a burst's end won't do it.
func (c chance) batchIn(requests, startUp float64) float64 {
	regret := c.regret(startUp)
	if requests >= c.total()*regret {
		return 0
	}
	room := requests/regret - c.steady()
	if room <= 0 {
		return math.Inf(1)
	}
	return burstScale * math.Log(c.burst/room)
}
