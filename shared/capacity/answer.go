package capacity

import "github.com/indexpacer/indexpacer/shared/simulate"

// Answer gives times in seconds, which are a day's unless they are waits.
type Answer struct {
	Fits     bool `json:"fits"`
	Indexers int  `json:"indexers"`

	Quota float64 `json:"quotaSeconds"`
	// Work and StartUps are the least that the load needs, on the average day.
	Work     float64 `json:"workSeconds"`
	StartUps float64 `json:"startUpSeconds"`
	// Other serves no request, and Reserve is never planned for.
	Other   float64 `json:"otherSeconds"`
	Reserve float64 `json:"reserveSeconds"`
	// Headroom is what those four leave of the quota. It may be negative.
	Headroom        float64 `json:"headroomSeconds"`
	BusiestHeadroom float64 `json:"busiestDayHeadroomSeconds"`

	// Documents is missing if the load does not count them.
	Documents *Documents `json:"documents,omitempty"`
	// Waits and Backfill are missing if the load is too large to ever be done.
	Waits    *Waits    `json:"waits,omitempty"`
	Backfill *Backfill `json:"backfill,omitempty"`

	// MostTenants like these fit on one service, and LimitedBy says what stops more.
	MostTenants int   `json:"mostTenants"`
	MoreTenants int   `json:"moreTenants"`
	LimitedBy   Limit `json:"limitedBy"`
	// Services is 0 if no number of them would meet the wait.
	Services int      `json:"services"`
	Notes    []string `json:"notes"`
}

// Limit is what stops a service from taking more tenants.
type Limit string

// The limits.
const (
	ByQuota    Limit = "quota"
	ByWait     Limit = "wait"
	ByIndexers Limit = "indexers"
)

// Documents is the load in documents.
type Documents struct {
	Cost float64 `json:"secondsEach"`
	// Each is the average indexer's in a day, and MostEach what the quota allows it.
	Each     float64 `json:"perIndexerPerDay"`
	MostEach float64 `json:"mostPerIndexerPerDay"`
}

// Waits last from a request until its change is searchable.
type Waits struct {
	Mean simulate.Seconds `json:"meanSeconds"`
	P95  simulate.Seconds `json:"p95Seconds"`
}
