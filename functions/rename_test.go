package functions_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
)

func TestARenamedDirectoryIsNeverCalledSearchable(t *testing.T) {
	const container = "https://store.blob.core.windows.net/uploads/"
	rename := func(from, to string) string {
		return fmt.Sprintf(`{"eventType": "Microsoft.Storage.DirectoryRenamed", "data": {"sourceUrl": %q, "destinationUrl": %q}}`, container+from, container+to)
	}
	app := apptest.Start(t, "docs")
	decode[plan.Policy](call(t, app, "PUT /api/control/policy", "- {match: docs, blobPrefix: uploads/docs/}"), http.StatusOK)
	call(t, app, "POST /dispatch", batch(rename("docs/old", "docs/queued"), rename("tmp/a", "tmp/b"))).wantDone()
	decode[api.Accepted](call(t, app, "POST /api/requests", rename("staging", "docs/posted")), http.StatusAccepted)
	app.Tick(3)

	receipt := func(path string) string { return api.ReceiptPath("docs", container+path) }
	wantState(t, app, receipt("docs/old"), report.Served)
	failures := call(t, app, "GET /api/failures", "")
	for _, moved := range []string{"docs/queued", "docs/posted"} {
		wantState(t, app, receipt(moved), report.ServedWithErrors)
		story := decode[report.BlobExplanation](call(t, app, "GET /api/blobs?url="+url.QueryEscape(container+moved), ""), http.StatusOK).Story
		if !strings.Contains(story[0], "or reset the indexer") || !strings.Contains(failures.body, container+moved) {
			t.Errorf("%s: the story is %q, and the failures are %s", moved, story, failures.body)
		}
	}
	// A file in it has had no event of its own, and asking for a run would not help.
	for file, want := range map[string]string{"docs/posted/q1/a b.pdf": "or reset the indexer", "docs/old/a.pdf": "no event for it has come"} {
		story := decode[report.BlobExplanation](call(t, app, "GET /api/blobs?url="+url.QueryEscape(container+file), ""), http.StatusOK).Story
		if !strings.Contains(story[0], want) {
			t.Errorf("%s: the story is %q", file, story)
		}
	}
	// A rename that feeds no indexer is nobody's trouble.
	if listed := decode[report.Failures](failures, http.StatusOK).Rejected; len(listed) != 2 || strings.Count(app.Log(), `"event":"rejected"`) != 2 {
		t.Errorf("listed %+v, and logged:\n%s", listed, app.Log())
	}
}
