package standin

import "time"

// The service's published behaviour, and the slots that we assume.
const (
	DefaultQuota = 24 * time.Hour
	DefaultSlots = 6
	// Grace is how long runs go on once the quota is spent.
	Grace = 5 * time.Minute

	day           = 24 * time.Hour
	historyLength = 50
)

// Config describes a service. The zero value has the default quota and slots,
// and starts runs at once and for free.
type Config struct {
	// Quota is the runtime of one UTC day. See also [Model.SetQuota].
	Quota time.Duration
	// NoQuota reports usage with no remainder, and never refuses a run.
	NoQuota bool
	// NoRuntime leaves the runtime blocks out, as old API versions do. The
	// quota still applies.
	NoRuntime bool
	// Slots is how many runs execute at once. More wait in order of arrival.
	Slots int
	// StartDelay passes, uncharged, between a 202 and the run's beginning.
	StartDelay time.Duration
	// Overhead is the start-up cost that each run pays before any work.
	Overhead time.Duration
	// Lookback makes the next run repeat a change that was younger than this
	// when a run began.
	Lookback time.Duration
	// MissRecent makes a run miss such a change instead.
	MissRecent bool
	// HistoryOmitsRunning shows the run in progress in lastResult alone.
	HistoryOmitsRunning bool

	// The rest of this group is what Azure leaves undocumented.

	// ChargeAtEnd makes usage grow only as runs end.
	ChargeAtEnd bool
	Midnight    Midnight
	// NegativeRemaining lets the remainder go below zero.
	NegativeRemaining bool
	// RefuseWithError answers 429 to a run with no quota left, instead of 202
	// and a failed entry in the history.
	RefuseWithError bool
	SecondRun       SecondRun
	// RefuseDisabled answers 400 to a run of a disabled indexer.
	RefuseDisabled bool
	// ResetDelay is how long after 00:00 UTC the new window opens.
	ResetDelay time.Duration
	// RetryAfter is sent with each 429 and 503, unless it is zero.
	RetryAfter time.Duration

	// CreateOnSight adds an unknown indexer when a call first names it.
	CreateOnSight bool
	// NoRecord keeps no [Record], so that memory stays level for ever.
	NoRecord bool
	// APIKey, if set, must come with each HTTP request.
	APIKey string
	// PageSize, if set, is the most that one page of an HTTP list holds.
	PageSize int
}

// Midnight says which day pays for a run that crosses the reset.
type Midnight int

// The ways to charge a run that crosses the reset.
const (
	Split Midnight = iota
	ToStartDay
	ToEndDay
)

// SecondRun says what becomes of a search.run while an earlier one for the
// same indexer has been accepted but has not begun.
type SecondRun int

// The fates of a second search.run.
const (
	Conflict SecondRun = iota // 409
	Merge                     // 202, and one run for both
	Queue                     // 202, and one more run after the first
)
