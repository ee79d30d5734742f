//go:build unix

package local_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/shared/bus"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/report"
)

func TestABlobEventEndsInAServedEvent(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	terminal := newTerminal(t)
	must(t, os.WriteFile(filepath.Join(terminal.dir, "policy.yaml"), []byte(`[{match: "{tenant}-docs", blobPrefix: "uploads/{tenant}/In/"}]`), 0o600))
	job := terminal.local("--no-demo", "--lookback", "0", "--tick", "250ms", "--policy", "policy.yaml")
	connection := bus.Connection{ConnectionString: job.expect(`Service Bus +(\S+)`)[1]}

	requests, err := bus.Open(connection, "indexer-requests")
	must(t, err)
	defer requests.Close(ctx)
	created := func(api, path string) []byte {
		return []byte(`{"specversion": "1.0", "type": "Microsoft.Storage.BlobCreated",
			"data": {"api": "` + api + `", "url": "https://store.dfs.core.windows.net/uploads/` + path + `"}}`)
	}
	_, err = requests.Send(ctx, created("CreateFile", "Acme/In/Q1 #2.pdf"), created("PutBlob", "Acme/Out/a.pdf"), created("FlushWithClose", "Acme/In/Q1 #2.pdf"))
	must(t, err)

	client, err := connection.Client()
	must(t, err)
	defer client.Close(ctx)
	receiver, err := client.NewReceiverForQueue("indexer-events", nil)
	must(t, err)
	messages, err := receiver.ReceiveMessages(ctx, 1, nil)
	must(t, err)
	var served pacer.Settlement
	event := pacer.Event{Data: &served}
	must(t, json.Unmarshal(messages[0].Body, &event))
	if kind := messages[0].ContentType; kind == nil || *kind != "application/cloudevents+json" {
		t.Errorf("content type %v", kind)
	}
	if event.Type != pacer.EventServed || served.Indexer != "acme-docs" || served.Requests != 1 {
		t.Errorf("event %s", messages[0].Body)
	}

	id := url.QueryEscape("https://store.blob.core.windows.net/uploads/Acme/In/Q1%20%232.pdf")
	receipt, err := call[report.Receipt](http.MethodGet, job.url+"/api/indexers/acme-docs/requests?id="+id, "")
	if must(t, err); receipt.State != report.Served || receipt.Date.After(served.Through) {
		t.Errorf("receipt %+v, though served through %s", receipt, served.Through)
	}
	status, err := call[report.Status](http.MethodGet, job.url+"/api/status", "")
	if must(t, err); status.Today.Unmatched != 1 || len(job.failures().Rejected) != 0 {
		t.Errorf("%d unmatched, failures %+v", status.Today.Unmatched, job.failures())
	}
}

func (j *job) failures() report.Failures {
	j.Helper()
	failures, err := call[report.Failures](http.MethodGet, j.url+"/api/failures", "")
	must(j, err)
	return failures
}
