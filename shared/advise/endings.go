package advise

import (
	"fmt"
	"time"

	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/words"
)

// ending is why a run ended. The service reports the last three alike, and its
// wording can't be relied on, so they are told apart by length and by time.
type ending int

const (
	succeeded ending = iota
	capped
	starved
	failed
)

// quotaDay is what the histories show of one UTC day.
type quotaDay struct {
	runtime time.Duration
	// lastSuccess is the latest start of a run that succeeded.
	lastSuccess time.Time
	// spent means that the quota may have run out.
	spent bool
}

type quotaDays map[int64]quotaDay

func dayOf(t time.Time) int64 { return t.Truncate(day).Unix() }

// quotaDays works out the days on which the quota ran out. The service says so
// for today alone. An earlier day is taken as spent if the histories show half
// the quota, or no longer reach back over it.
func (s *service) quotaDays() quotaDays {
	days := quotaDays{}
	if s.quota == 0 {
		return days
	}
	var wholeSince time.Time
	for _, history := range s.Histories {
		if len(history) >= fullHistory && history[0].Start.After(wholeSince) {
			wholeSince = history[0].Start
		}
		for _, execution := range history {
			d := days[dayOf(execution.Start)]
			d.runtime += max(execution.End.Sub(execution.Start), 0)
			if execution.Result == search.Success && execution.Start.After(d.lastSuccess) {
				d.lastSuccess = execution.Start
			}
			days[dayOf(execution.Start)] = d
		}
	}
	for date, d := range days {
		if d.spent = d.runtime >= s.quota/2 || date <= dayOf(wholeSince); date >= dayOf(s.Stats.Runtime.Begin) {
			d.spent = s.Stats.Runtime.Remaining <= 0
		}
		days[date] = d
	}
	return days
}

func (days quotaDays) endingOf(execution search.Execution) ending {
	switch d := days[dayOf(execution.End)]; {
	case execution.Result == search.Success:
		return succeeded
	case execution.ReachedCap():
		return capped
	case execution.Result == search.TransientFailure && d.spent && execution.End.After(d.lastSuccess):
		return starved
	default:
		return failed
	}
}

func ended(how ending) func(run) bool { return func(r run) bool { return r.ending == how } }

func (s *service) quotaNotes() []string {
	notes, count := []string{}, 0
	for _, ix := range s.indexers {
		count += len(only(ix.recent, ended(starved)))
	}
	if count > 0 {
		notes = append(notes, fmt.Sprintf("%s ended when the day's quota seems to have been spent. Those do not count as faults of their indexers.", words.Plural(count, "failed run")))
	}
	if s.Stats.Runtime == nil {
		notes = append(notes, "The service did not say whether it has a daily quota, so nothing was checked that depends on the tier. SEARCH_API_VERSION may be too old.")
	}
	return notes
}
