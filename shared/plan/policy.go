package plan

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/indexpacer/indexpacer/shared/request"
)

// What applies when neither settings nor the policy say otherwise.
const (
	DefaultLookback        = 30 * time.Second
	DefaultRunsAtOnce      = 6
	DefaultLongestWait     = 24 * time.Hour
	DefaultHeadroomPercent = 1
)

// MaxRules bounds a policy, so that it fits in one row.
const MaxRules = 1000

// tenantMark, in a rule's match, stands for the part of a name that is its tenant.
const tenantMark = "{tenant}"

// Defaults are the deployment's settings.
type Defaults struct {
	Lookback   time.Duration
	RunsAtOnce int
}

// Policy is the operator's rules. The first that matches an indexer applies.
type Policy struct {
	// HeadroomPercent of the quota is left to expedited runs.
	HeadroomPercent *float64 `json:"headroomPercent,omitempty"`
	// DailyBudget is the operator's own limit, below the quota or in place of none.
	DailyBudget Duration `json:"dailyBudget,omitempty"`
	Rules       []Rule   `json:"rules,omitempty"`
}

// Rule sets the terms for the indexers that it matches. Zero means the default.
type Rule struct {
	// Match is a name in which * is any text, ? any character and {tenant} the
	// text that names the tenant.
	Match string `json:"match"`
	// Tenant makes all that match one tenant.
	Tenant   string           `json:"tenant,omitempty"`
	Priority request.Priority `json:"priority,omitempty"`
	// MaxPriority is the highest that senders may claim.
	MaxPriority request.Priority `json:"maxPriority,omitempty"`
	Weight      float64          `json:"weight,omitempty"`
	// DailyCap bounds each tenant's runtime in a window.
	DailyCap Duration `json:"dailyCap,omitempty"`
	// RunsAtOnce is shared by all that match.
	RunsAtOnce  int       `json:"runsAtOnce,omitempty"`
	LongestWait Duration  `json:"longestWait,omitempty"`
	Spacing     Duration  `json:"spacing,omitempty"`
	Lookback    *Duration `json:"lookback,omitempty"`
	// Refresh runs each indexer this often, whether or not anything asks.
	Refresh Duration `json:"refresh,omitempty"`
	// BlobPrefix sends the events of the blobs below it to the matching indexer.
	BlobPrefix string `json:"blobPrefix,omitempty"`
}

// Duration is written as text, such as "1h30m".
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

// Headroom is the part of a quota that only an expedited run may use.
func (p Policy) Headroom(quota time.Duration) time.Duration {
	percent := float64(DefaultHeadroomPercent)
	if p.HeadroomPercent != nil {
		percent = *p.HeadroomPercent
	}
	return time.Duration(float64(quota) * percent / 100)
}

// Cap narrows a sample to the operator's own budget, which is then paced like a quota.
func (p Policy) Cap(sample Sample) Sample {
	if budget := time.Duration(p.DailyBudget); budget > 0 && (!sample.Limited || budget < sample.Quota) {
		sample.Limited, sample.Quota, sample.Remaining = true, budget, budget-sample.Used
	}
	return sample
}

// Terms is what the policy and the defaults come to for one indexer.
type Terms struct {
	// Rule counts from 1, and is 0 when none matched.
	Rule                  int
	Tenant                string
	Priority, MaxPriority request.Priority
	Weight                float64
	RunsAtOnce            int
	DailyCap, LongestWait time.Duration
	Spacing, Lookback     time.Duration
	// FirmWait is set when a rule gives LongestWait, which then holds for floods
	// and backfills as for any other.
	FirmWait bool
	Refresh  time.Duration
	// Paused is the operator's doing, not the policy's.
	Paused bool
}

// Resolver compiles the policy into a function from a name to its terms.
func (p Policy) Resolver(defaults Defaults) func(indexer string) Terms {
	patterns := make([]*regexp.Regexp, len(p.Rules))
	for i, rule := range p.Rules {
		patterns[i] = rule.pattern()
	}
	return func(indexer string) Terms {
		for i, pattern := range patterns {
			// The last submatch is {tenant} or, without one, the whole name.
			if found := pattern.FindStringSubmatch(indexer); found != nil {
				return p.Rules[i].terms(i+1, found[len(found)-1], defaults)
			}
		}
		return Rule{}.terms(0, indexer, defaults)
	}
}

var toRegexp = strings.NewReplacer(`\*`, ".*", `\?`, ".", regexp.QuoteMeta(tenantMark), "(.+)")

func (r Rule) pattern() *regexp.Regexp {
	return regexp.MustCompile("^" + toRegexp.Replace(regexp.QuoteMeta(r.Match)) + "$")
}

func (r Rule) terms(number int, tenant string, defaults Defaults) Terms {
	terms := Terms{
		Rule:        number,
		Tenant:      cmp.Or(r.Tenant, tenant),
		Priority:    cmp.Or(r.Priority, request.Normal),
		MaxPriority: cmp.Or(r.MaxPriority, request.High),
		Weight:      cmp.Or(r.Weight, 1),
		RunsAtOnce:  r.RunsAtOnce,
		DailyCap:    time.Duration(r.DailyCap),
		LongestWait: cmp.Or(time.Duration(r.LongestWait), DefaultLongestWait),
		FirmWait:    r.LongestWait > 0,
		Spacing:     time.Duration(r.Spacing),
		Lookback:    defaults.Lookback,
		Refresh:     time.Duration(r.Refresh),
	}
	if r.Lookback != nil {
		terms.Lookback = time.Duration(*r.Lookback)
	}
	return terms
}
