package request_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/indexpacer/indexpacer/shared/request"
)

const account = "https://store.blob.core.windows.net/"

// at is the request for a path that needs no escaping. A directory's ends in a slash.
func at(path string) request.Request {
	path, directory := strings.CutSuffix(path, "/")
	return request.Request{ID: account + path, Documents: 1, Blob: &request.Blob{Account: "store", Path: path, Directory: directory}}
}

type storageEvent struct {
	kind, data string
	want       requests
}

var storageEvents = func() (events []storageEvent) {
	const (
		file   = `"url": "https://store.dfs.core.windows.net/c/A"`
		rename = `"sourceUrl": "https://store.dfs.core.windows.net/c/A", "destinationUrl": "https://store.dfs.core.windows.net/c/B"`
	)
	add := func(kind, api, places string, want ...request.Request) {
		events = append(events, storageEvent{"Microsoft.Storage." + kind, fmt.Sprintf(`{"api": %q, %s}`, api, places), want})
	}
	for _, api := range []string{"PutBlob", "PutBlockList", "CopyBlob", "FlushWithClose", "SftpCommit", "SomethingNew", ""} {
		add("BlobCreated", api, file, at("c/A"))
	}
	for _, api := range []string{"CreateFile", "SftpCreate", "SftpWrite"} {
		add("BlobCreated", api, file)
	}
	add("BlobDeleted", "DeleteFile", file, at("c/A"))
	add("BlobRenamed", "SftpRename", rename, at("c/A"), at("c/B"))
	add("DirectoryDeleted", "DeleteDirectory", file, at("c/A/"))
	moved := at("c/B/")
	moved.Blob.Moved = true
	add("DirectoryRenamed", "RenameDirectory", rename, at("c/A/"), moved)
	add("DirectoryCreated", "CreateDirectory", file)
	add("BlobTierChanged", "SetBlobTier", file)
	add("LifecyclePolicyCompleted", "", `"url": {"of another": "shape"}`)
	return events
}()

var eventSchemas = []string{
	`{"id": "1", "eventType": %q, "data": %s}`,
	`{"specversion": "1.0", "id": "1", "type": %q, "data": %s}`,
	`[{"Id": "1", "EventType": %q, "Data": %s}]`,
	`[{"specversion": "1.0", "type": %q, "data": %s}]`,
}

func TestStorageEvents(t *testing.T) {
	for _, c := range storageEvents {
		for _, schema := range eventSchemas {
			body := fmt.Sprintf(schema, c.kind, c.data)
			t.Run(body, func(t *testing.T) {
				got, err := request.Parse([]byte(body))
				wantRequests(t, got, err, c.want)
			})
		}
	}
}

func TestABadEventCostsItsBatchNothing(t *testing.T) {
	got, err := request.Parse([]byte(`[
		{"eventType": "Microsoft.Storage.BlobTierChanged"},
		{"eventType": "Microsoft.Storage.BlobDeleted", "data": 7},
		{"eventType": "Microsoft.Storage.BlobDeleted", "data": {"url": "` + account + `c/a"}}, "b"]`))
	wantError(t, err, "item 2: the storage event has no data.url")
	wantRequests(t, got, nil, requests{at("c/a"), {Indexer: "b"}})
}

func TestAListOfIndexersHoldsNoEvents(t *testing.T) {
	_, err := request.ReadList(strings.NewReader(fmt.Sprintf(eventSchemas[0], storageEvents[0].kind, storageEvents[0].data)))
	wantError(t, err, "holds storage events")
}

func TestTheHandshakeGivesItsCode(t *testing.T) {
	_, err := request.Parse([]byte(`[{"eventType": "Microsoft.EventGrid.SubscriptionValidationEvent", "data": {"validationCode": "42"}}]`))
	if handshake, ok := errors.AsType[*request.HandshakeError](err); !ok || handshake.Code != "42" {
		t.Errorf("error = %#v", err)
	}
}

func TestMicrosoftsSampleEvents(t *testing.T) {
	for name, want := range map[string]string{
		"blob-created":           "[testcontainer/new-file.txt]",
		"blob-created-single":    "[testcontainer/new-file.png]",
		"blob-deleted":           "[testcontainer/file-to-delete.txt]",
		"adls-file-created":      "[]",
		"adls-blob-renamed":      "[my-file-system/my-original-file.txt my-file-system/my-renamed-file.txt]",
		"adls-directory-renamed": "[my-file-system/my-original-directory/ my-file-system/my-renamed-directory/]",
		"adls-directory-deleted": "[my-file-system/directory-to-delete/]",
	} {
		files, _ := filepath.Glob("../../../shared/samples/events/*-" + name + ".json")
		if len(files) == 0 {
			t.Skip("no sample events beside the checkout")
		}
		for _, file := range files {
			body, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			got, err := request.Parse(body)
			var paths []string
			for _, r := range got {
				paths = append(paths, r.Blob.Path+map[bool]string{true: "/"}[r.Blob.Directory])
			}
			if err != nil || fmt.Sprint(paths) != want {
				t.Errorf("%s gives %v, %v; want %s", filepath.Base(file), paths, err, want)
			}
		}
	}
}
