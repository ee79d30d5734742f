package api

import (
	"net/http"

	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
)

const (
	defaultRuns = 20
	// MaxRuns is the most that one call lists.
	MaxRuns = mostListed
)

// IndexerList holds every indexer on record, in name order.
type IndexerList struct {
	Indexers []report.IndexerStatus `json:"indexers"`
}

// Indexers gives a line for each indexer on record.
func Indexers(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	indexers, err := engine.Indexers(r.Context())
	return reply.Result(w, IndexerList{indexers}, err)
}

// NameList holds the indexers that the search service has, on record or not.
type NameList struct {
	Indexers []string `json:"indexers"`
}

// Names asks the search service.
func Names(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	names, err := engine.Existing(r.Context())
	if err != nil {
		return reply.NewProblem(http.StatusBadGateway, err.Error())
	}
	return reply.JSON(w, http.StatusOK, NameList{names})
}

// Explain says where one indexer stands, and why.
func Explain(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	indexer, err := indexerIn(r)
	if err != nil {
		return err
	}
	explanation, err := engine.Explain(r.Context(), indexer)
	if err != nil {
		return err
	}
	// A mistyped name would otherwise read as an indexer with nothing to do.
	if explanation.LastRun == nil && explanation.State == report.Idle && engine.Lacks(r.Context(), indexer) {
		explanation.Unknown, explanation.Story = true, []string{"The search service has no indexer named " + indexer + "."}
	}
	return reply.JSON(w, http.StatusOK, explanation)
}

// RunList holds finished runs, newest first.
type RunList struct {
	Runs []ledger.Run `json:"runs"`
}

// Runs gives an indexer's history.
func Runs(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	indexer, err := indexerIn(r)
	if err != nil {
		return err
	}
	limit, err := reply.Count(r, "limit", defaultRuns, MaxRuns)
	if err != nil {
		return err
	}
	runs, err := engine.History(r.Context(), indexer, limit)
	return reply.Result(w, RunList{runs}, err)
}

func indexerIn(r *http.Request) (string, error) {
	name, err := request.IndexerName(r.PathValue("indexer"))
	if err != nil {
		return "", reply.BadRequest(err)
	}
	return name, nil
}
