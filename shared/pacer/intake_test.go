package pacer_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/standin"
)

func blob(path string, directory bool) request.Request {
	return request.Request{ID: "https://contoso.blob.example/" + path, Blob: &request.Blob{Account: "contoso", Path: path, Directory: directory}}
}

func TestBlobEventsFeedIndexersAndTheRestAreCounted(t *testing.T) {
	r := newRig(t, standin.Config{}, 0, "acme-docs", "zeta-docs", "other")
	r.apply(plan.Policy{Rules: []plan.Rule{{Match: "{tenant}-docs", BlobPrefix: "uploads/2027/{tenant}/"}}})
	file, stray := blob("uploads/2027/acme/big report.pdf", false), blob("logs/a.txt", false)
	r.model.FailItems("acme-docs", search.ItemError{Key: "localId=https%3A%2F%2Fcontoso.blob.example%2Fuploads%2F2027%2Facme%2Fbig%2520report.pdf&documentKey=x", Message: "too large"})
	receipts, err := r.Submit(t.Context(), []request.Request{file, stray})
	r.ok(err)
	r.equal(1, len(receipts))
	r.wait(2 * time.Minute)
	r.equal([]string{stray.ID}, r.status().UnmatchedBlobs)
	r.equal(1, r.status().Today.Unmatched)

	for event, want := range map[request.Request]string{
		file:  "could not index it: too large",
		stray: "No rule's blobPrefix matches",
		blob("uploads/2027/acme/unsent.pdf", false): "no event for it has come",
	} {
		explanation, err := r.ExplainBlob(t.Context(), event)
		r.ok(err)
		r.contains(explanation.Story[0], want)
	}

	receipts, err = r.Submit(t.Context(), []request.Request{blob("uploads/2027", true)})
	r.ok(err)
	r.equal("acme-docs zeta-docs", receipts[0].Indexer+" "+receipts[1].Indexer)

	r.model.Add("new-docs")
	receipts, err = r.Submit(t.Context(), []request.Request{blob("uploads/2027", true)})
	r.ok(err)
	r.equal(3, len(receipts))
}

func TestTheEventForARenamedDirectorySaysThatItIsNotSearchable(t *testing.T) {
	r := newRig(t, standin.Config{}, 0, "docs")
	r.apply(plan.Policy{Rules: []plan.Rule{{Match: "docs", BlobPrefix: "uploads/"}}})
	rename := r.message(`{"eventType": "Microsoft.Storage.DirectoryRenamed", "data": {
		"sourceUrl": "https://contoso.dfs.core.windows.net/staging/a", "destinationUrl": "https://contoso.dfs.core.windows.net/uploads/a"}}`)
	r.dispatch(rename)
	r.wait(2 * time.Minute)
	r.change("docs", time.Second)
	r.wait(2 * time.Minute)
	r.dispatch(rename) // A redelivery is told of again.

	var states []any
	for _, event := range r.events {
		data, _ := event.Data.(map[string]any)
		states = append(states, data["state"])
	}
	r.equal([]any{"served_with_errors", "served", "served_with_errors"}, states)
}

// A pattern that missed a new indexer would leave it out without a word.
func TestANewIndexerIsListedAtOnce(t *testing.T) {
	r := newRig(t, standin.Config{}, 0)
	for n, name := range names(2) {
		r.equal(true, r.Lacks(t.Context(), name))
		r.model.Add(name)
		existing, err := r.Existing(t.Context())
		r.ok(err)
		r.equal(names(n+1), existing)
		r.equal(false, r.Lacks(t.Context(), name))
	}
}

func TestRefreshesAreSpreadOverTheirInterval(t *testing.T) {
	r := newRig(t, standin.Config{Overhead: time.Second}, plan.DefaultLookback, append(names(13), "other")...)
	r.model.SetDisabled("tenant-0012", true)
	r.apply(plan.Policy{Rules: []plan.Rule{{Match: "tenant-*", Refresh: plan.Duration(time.Hour)}}})
	r.wait(3*time.Hour - time.Minute)

	runs := r.runs()
	r.equal(35, len(runs))
	for i := range runs[1:] {
		r.equal(5*time.Minute, runs[i+1].Start.Sub(runs[i].Start))
	}
	r.equal(runs[0].Indexer, runs[12].Indexer)
	r.equal(0, len(r.events))
}

// stalling is a search service that takes its time over every run.
type stalling struct{ search.Service }

func (s stalling) Run(ctx context.Context, name string) error {
	<-time.After(20 * time.Second)
	return s.Service.Run(ctx, name)
}

func TestASlowServiceHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := ledger.NewMemory()
		quick, slow := standin.New(standin.Config{CreateOnSight: true}, time.Now), standin.New(standin.Config{CreateOnSight: true}, time.Now)
		config := pacer.Config{Store: store, Tick: time.Minute, Defaults: plan.Defaults{RunsAtOnce: 6}, Wake: func(context.Context, time.Duration) error { return nil }}
		var fleet pacer.Fleet
		for name, service := range map[string]search.Service{"quick": quick, "slow": stalling{slow}} {
			config.Service, config.Search = name, service
			fleet = append(fleet, pacer.New(config))
		}
		began := time.Now()
		for _, indexer := range names(5) {
			err := fleet.Dispatch(t.Context(), []request.Message{
				{ID: "s", Body: []byte(`{"service": "slow", "indexer": "` + indexer + `"}`)},
				{ID: "q", Body: []byte(`{"service": "quick", "indexer": "` + indexer + `"}`)},
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		if took, runs := time.Since(began), len(quick.Record().Calls); took > time.Second || runs != 5 {
			t.Errorf("five batches took %v of virtual time, and started %d runs on the quick service", took, runs)
		}
		<-time.After(time.Minute)
		if runs := len(slow.Record().Calls); runs != 5 {
			t.Errorf("the slow service got %d runs", runs)
		}
	})
}

// unlisted is a search service whose list of indexers can't be read.
type unlisted struct{ search.Service }

func (unlisted) Indexers(context.Context) ([]search.Indexer, error) {
	return nil, errors.New("no answer")
}

func TestABatchThatFailsForOneServiceStillServesTheOthers(t *testing.T) {
	r := newRig(t, standin.Config{}, 0, "a")
	down := pacer.New(pacer.Config{Service: "down", Store: r.store, Search: unlisted{r.model}, Serial: true})
	r.ok(down.ApplyPolicy(t.Context(), plan.Policy{Rules: []plan.Rule{{Match: "{tenant}", BlobPrefix: "uploads/2027/{tenant}/"}}}))
	good := r.message("a")
	const event = `{"specversion": "1.0", "type": "Microsoft.Storage.DirectoryDeleted", "data": {"url": "https://contoso.dfs.core.windows.net/uploads/2027"}}`

	err := pacer.Fleet{r.Pacer, down}.Dispatch(t.Context(), []request.Message{r.message(event), good})
	r.contains(fmt.Sprint(err), "down: list indexers")
	r.expect(ticket{"a", good.ID}, "running")
}
