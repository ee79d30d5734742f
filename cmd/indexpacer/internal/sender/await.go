package sender

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/client"
	"github.com/indexpacer/indexpacer/shared/report"
)

const (
	// The pause between polls is a tenth of the wait so far, within these bounds.
	leastPause, longestPause = 100 * time.Millisecond, 30 * time.Second
	// patience is how long the app may go without answering, as in a restart.
	patience = 5 * time.Minute
	// Past receiptsAtOnce, one call that lists all indexers says which receipts are worth reading.
	receiptsAtOnce = 8
)

// cohort is one indexer's requests of one date, which all end the same way.
type cohort struct {
	requests []*Sent
	// failedBefore is how many failed requests its indexer was last seen to have.
	failedBefore int
}

func (c *cohort) first() *Sent { return c.requests[0] }

func (c *cohort) set(receipt report.Receipt) {
	for _, r := range c.requests {
		r.State, r.Reason, r.Detail, r.Run = receipt.State, receipt.Reason, receipt.Detail, receipt.Run
	}
}

func (c *cohort) ended() bool { return !isPending(c.first().State) }

func isPending(state report.State) bool { return state == report.Waiting || state == report.Running }

// cohortsOf groups requests, service by service.
func cohortsOf(sent []Sent) map[string][]*cohort {
	type key struct {
		service, indexer string
		date             int64
	}
	byKey, byService := map[key]*cohort{}, map[string][]*cohort{}
	for i := range sent {
		r := &sent[i]
		k := key{r.Service, r.Indexer, r.date.UnixNano()}
		if byKey[k] == nil {
			byKey[k] = &cohort{}
			byService[r.Service] = append(byService[r.Service], byKey[k])
		}
		r.State, byKey[k].requests = report.Waiting, append(byKey[k].requests, r)
	}
	return byService
}

// Await updates sent until all have ended or the timeout, if there is
// one, has passed. It says where they stand whenever that changes.
func Await(parent context.Context, app client.App, sent []Sent, timeout time.Duration, say func(string)) error {
	ctx := parent
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(parent, timeout)
		defer cancel()
	}
	pending, began, said := cohortsOf(sent), time.Now(), ""
	for answered := began; ; {
		err := pollAll(ctx, app, pending)
		news := standing(sent)
		switch {
		case len(pending) == 0:
			return nil
		case ctx.Err() != nil:
			return parent.Err()
		case err == nil:
			answered = time.Now()
		case time.Since(answered) > patience:
			return fmt.Errorf("stopped waiting, though the requests stay in line: %w", err)
		default:
			news = "Trying again: " + err.Error()
		}
		if news != said {
			said = news
			say(news)
		}
		pause(ctx, time.Since(began))
	}
}

func pause(ctx context.Context, waited time.Duration) {
	length := min(max(waited/10, leastPause), longestPause)
	if deadline, limited := ctx.Deadline(); limited {
		// Look once more just before giving up.
		length = min(length, max(time.Until(deadline)-time.Second, time.Second))
	}
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

// pollAll drops from pending what has ended.
func pollAll(ctx context.Context, app client.App, pending map[string][]*cohort) (err error) {
	for service, cohorts := range pending {
		app.Service = service
		err = errors.Join(err, poll(ctx, app, cohorts))
		if pending[service] = slices.DeleteFunc(cohorts, (*cohort).ended); len(pending[service]) == 0 {
			delete(pending, service)
		}
	}
	return err
}

func poll(ctx context.Context, app client.App, cohorts []*cohort) (err error) {
	if len(cohorts) > receiptsAtOnce {
		if cohorts, err = mayHaveEnded(ctx, app, cohorts); err != nil {
			return err
		}
	}
	var reading errgroup.Group
	reading.SetLimit(receiptsAtOnce)
	for _, c := range cohorts {
		reading.Go(func() error {
			receipt, err := app.Receipt(c.first().Indexer, c.first().ID).Do(ctx)
			if err != nil {
				c.failedBefore = 0 // so that the next poll reads it again
				return err
			}
			c.set(receipt)
			return nil
		})
	}
	return reading.Wait()
}

// mayHaveEnded picks the cohorts whose receipts are worth reading, since only a
// receipt ends a wait. The others take their indexer's state.
func mayHaveEnded(ctx context.Context, app client.App, cohorts []*cohort) (worthReading []*cohort, err error) {
	list, err := app.Indexers().Do(ctx)
	if err != nil {
		return nil, err
	}
	indexers := make(map[string]report.IndexerStatus, len(list.Indexers))
	for _, ix := range list.Indexers {
		indexers[ix.Indexer] = ix
	}
	for _, c := range cohorts {
		ix := indexers[c.first().Indexer]
		if isPending(ix.State) && c.first().date.After(ix.ServedThrough) && ix.FailedRequests == c.failedBefore {
			c.set(report.Receipt{State: ix.State, Reason: string(ix.Reason), Detail: ix.Reason.Sentence()})
			continue
		}
		c.failedBefore, worthReading = ix.FailedRequests, append(worthReading, c)
	}
	return worthReading, nil
}

// standing counts the requests by state, and those that wait by reason.
func standing(sent []Sent) string {
	counts := map[string]int{}
	details := map[string]string{}
	for _, r := range sent {
		label := strings.ReplaceAll(string(r.State), "_", " ")
		if r.State == report.Waiting && r.Reason != "" {
			label += " (" + r.Reason + ")"
			details[label] = r.Detail
		}
		counts[label]++
	}
	labels := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, label := range labels {
		if labels[i] = fmt.Sprint(counts[label], " ", label); details[label] != "" {
			labels[i] += ": " + details[label]
		}
	}
	return strings.Join(labels, "; ")
}
