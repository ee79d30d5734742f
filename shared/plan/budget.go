package plan

import (
	"slices"
	"time"
)

const (
	// OldestSample is the age past which a sample starts nothing.
	OldestSample = 10 * time.Minute
	// ClockMargin covers the error in reading the service's clock from a Date
	// header: it has whole seconds, and a reply may take four to arrive.
	ClockMargin = 5 * time.Second

	maxDebits     = 32
	windowSeconds = 24 * 60 * 60
)

// Sample is one reading of the service's runtime.
type Sample struct {
	// At is no later than the moment that the service read its counter.
	At    time.Time     `json:"at"`
	Begin time.Time     `json:"begin"`
	End   time.Time     `json:"end"`
	Used  time.Duration `json:"used"`
	// Remaining and Quota mean nothing unless Limited is set.
	Remaining time.Duration `json:"remaining"`
	Quota     time.Duration `json:"quota"`
	Limited   bool          `json:"limited"`
}

// Usable reports whether runs may start on the strength of this sample.
func (s Sample) Usable(now time.Time) bool {
	return !s.At.IsZero() && now.Sub(s.At) <= OldestSample
}

// Spent reports whether the quota has run out.
func (s Sample) Spent() bool { return s.Limited && s.Remaining <= 0 }

// Within is how much of the time from start to end falls after the window began.
func (s Sample) Within(start, end time.Time) time.Duration {
	return max(0, end.Sub(Latest(start, s.Begin)))
}

// Budget is the latest sample and what it may not include yet.
type Budget struct {
	Sample Sample  `json:"sample,omitzero"`
	Debits []Debit `json:"debits,omitempty"`
	// Own is the runtime of our finished runs in this window.
	Own time.Duration `json:"own,omitempty"`
	// ChargesLive is set once the service is seen to charge a run as it executes.
	ChargesLive bool `json:"chargesLive,omitempty"`
}

// Debit is the cost of a run that ended too late to be in the sample.
type Debit struct {
	Ended time.Time     `json:"ended"`
	Cost  time.Duration `json:"cost"`
}

func (d Debit) in(sample Sample) bool { return sample.At.Sub(d.Ended) > ClockMargin }

// WithSample replaces the sample, and drops the debits that it includes.
func (b Budget) WithSample(sample Sample) Budget {
	if !sample.Begin.Equal(b.Sample.Begin) {
		b.Own = 0
	}
	b.Sample = sample
	b.Debits = slices.DeleteFunc(slices.Clone(b.Debits), func(d Debit) bool { return d.in(sample) })
	return b
}

// WithDebit counts a finished run against the budget until a sample includes it.
func (b Budget) WithDebit(debit Debit) Budget {
	if debit.Cost <= 0 || debit.in(b.Sample) {
		return b
	}
	if len(b.Debits) == maxDebits {
		// Joining debits only makes the older one last longer, which is safe.
		debit = Debit{Ended: Latest(debit.Ended, b.Debits[0].Ended), Cost: debit.Cost + b.Debits[0].Cost}
		b.Debits = b.Debits[1:]
	}
	b.Debits = append(slices.Clip(b.Debits), debit)
	return b
}

// Need is what a run from start takes from this window. Only a service that
// charges as it goes is trusted to split a run at the window's ends.
func (b Budget) Need(start time.Time, length time.Duration, now time.Time) time.Duration {
	if !b.ChargesLive {
		return length
	}
	end := start.Add(length)
	if now.Before(b.Sample.End) {
		end = Earliest(end, b.Sample.End)
	}
	return b.Sample.Within(start, end)
}

// Reserved is the runtime that is spent or promised but not in the sample.
func (s *Snapshot) Reserved(now time.Time) time.Duration {
	var reserved time.Duration
	for _, debit := range s.Budget.Debits {
		reserved += debit.Cost
	}
	for _, ix := range s.Active {
		if ix.Running() {
			reserved += max(0, s.Budget.Need(ix.Run.Start(), ix.runLength(now), now)-ix.Run.Meter.ChargedIn(s.Budget.Sample.Begin))
		}
	}
	return reserved
}

// Headroom is the part of the sample's quota that only an expedited run may use.
func (s *Snapshot) Headroom() time.Duration { return s.Policy.Headroom(s.Budget.Sample.Quota) }

// day is what is free when a window opens.
func (s *Snapshot) day() time.Duration { return s.Budget.Sample.Quota - s.Headroom() }

// Free is what new runs may reserve. It means nothing without a quota.
func (s *Snapshot) Free(now time.Time) time.Duration {
	return s.Budget.Sample.Remaining - s.Reserved(now) - s.Headroom()
}
