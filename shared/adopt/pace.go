package adopt

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/search"
)

const (
	// watchTime is how long a run is given to show, and how often it is then polled.
	watchTime = 30 * time.Second
	// Once updates are seen to start runs, they stop at this share of the quota.
	reserveShare = 0.1
)

// pace goes slowly if updates start runs. Microsoft's reference says that they
// don't, but 800 at once would spend the day's quota, so the first few are watched.
type pace struct {
	*Adopter
	// edited holds the batch's indexers, and when each was edited.
	edited map[string]time.Time
	// Neither is set until the first batch has been watched.
	startsRuns, harmless bool
}

// before returns when one more indexer may be edited.
func (p *pace) before(ctx context.Context) error {
	if p.harmless || len(p.edited) < plan.DefaultRunsAtOnce {
		return nil
	}
	for running := true; running; {
		p.say(fmt.Sprintf("Waiting %s, for any runs that the last %d updates started.", watchTime, len(p.edited)))
		if err := p.sleep(ctx, watchTime); err != nil {
			return err
		}
		var err error
		if running, err = p.look(ctx); err != nil {
			return err
		}
	}
	clear(p.edited)
	if p.harmless = !p.startsRuns; p.harmless {
		return nil
	}
	budget, err := p.search.Runtime(ctx)
	if err == nil && budget.Limited && float64(budget.Remaining) < reserveShare*float64(budget.Used+budget.Remaining) {
		err = fmt.Errorf("updates start runs on this service, and little of its quota is left: run this again after %s UTC", budget.End.Format(time.DateTime))
	}
	return err
}

// look reports whether a run that began after its indexer's edit is still going.
func (p *pace) look(ctx context.Context) (running bool, err error) {
	for name, at := range p.edited {
		status, err := p.search.Status(ctx, name)
		if err != nil {
			return false, err
		}
		since := slices.DeleteFunc(status.Executions, func(e search.Execution) bool { return e.Start.Before(at) })
		p.startsRuns = p.startsRuns || len(since) > 0
		// Only the first: a restored schedule goes on starting others.
		running = running || len(since) > 0 && since[0].End.IsZero()
	}
	return running, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
