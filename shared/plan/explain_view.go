package plan

import "time"

// view is what all futures start from.
type view struct {
	*Snapshot
	now     time.Time
	odds    odds
	free    time.Duration
	running []*Indexer
	// left is the seconds to the reset, and work those of a typical request.
	left, work float64
	// today is the price that the next tick should set, and tomorrow the one after the reset.
	today, tomorrow float64
	// squeeze is how much longer the drain takes if backfills get their slots
	// first, as they run the day's allowance early.
	squeeze float64
	turns   map[*Indexer]float64
	steps   [len(futures)][]step
}

func (s *Snapshot) view(claims []*claim, now time.Time) *view {
	v := &view{
		Snapshot: s, now: now, odds: s.Memory.odds(now), left: s.secondsLeft(now), work: s.Memory.Mix.work(), free: s.Free(now),
		today: float64(s.clearMarket(claims, now).Price), tomorrow: s.priceAfterReset(claims, now), turns: s.backfillTurns(claims, now),
	}
	v.squeeze = float64(s.Defaults.RunsAtOnce) / float64(max(1, s.Defaults.RunsAtOnce-len(paced(claims))))
	for _, ix := range s.Active {
		if ix.Running() {
			v.running = append(v.running, ix)
		}
	}
	for i := range futures {
		v.steps[i] = v.stepsOf(&futures[i])
	}
	return v
}

// priceAfterReset lets what waits now stand in for what will wait then.
func (s *Snapshot) priceAfterReset(claims []*claim, now time.Time) float64 {
	next, reset := *s, Latest(s.Budget.Sample.End, now)
	next.Active, next.Budget.Debits = nil, nil
	sample, tally, pace := &next.Budget.Sample, &next.Memory.Tally, &next.Memory.Backfills
	sample.Begin, sample.End, sample.Remaining = reset, reset.Add(windowSeconds*time.Second), sample.Quota
	// The open tally must go on covering the same length of time.
	tally.Opened = tally.Opened.Add(reset.Sub(now))
	pace.Today = min(max(0, float32(unstarted(paced(claims)))-pace.Today), pace.Pace*windowSeconds)
	return float64(next.clearMarket(claims, reset).Price)
}

// backfillTurns is the seconds until each backfill that has to wait can be afforded.
func (s *Snapshot) backfillTurns(claims []*claim, now time.Time) map[*Indexer]float64 {
	pace, r := s.Memory.Backfills, round{limits: s.limits(now), free: s.Free(now)}
	_, ahead := s.backfilling(now)
	ahead -= float64(pace.Credit)
	turns := map[*Indexer]float64{}
	for _, c := range s.lineUp(claims) {
		turn := pace.turnIn(c, ahead, s.secondsLeft(now))
		if r.turn = nil; turn == 0 {
			r.turn = c
		}
		switch need := s.Budget.Need(now, c.cost.reservation(), now); {
		case r.affordsBackfill(c, need):
			r.free -= need
		case turn > 0 && pace.Pace > 0:
			turns[c.Indexer] = turn
		default: // Its turn has come, but the day is too short.
			turns[c.Indexer] = s.secondsLeft(now)
		}
		ahead += c.unstarted()
	}
	return turns
}
