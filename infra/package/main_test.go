package main

import (
	"archive/zip"
	"debug/elf"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/indexpacer/indexpacer/infra/local/azurite/azuritetest"
	"github.com/indexpacer/indexpacer/infra/local/broker/brokertest"
	"github.com/indexpacer/indexpacer/infra/local/fastclock"
	"github.com/indexpacer/indexpacer/infra/local/host"
	"github.com/indexpacer/indexpacer/shared/bus"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/standin"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheZipServesARequest(t *testing.T) {
	// go test reuses a result unless what the test itself has looked at changes.
	for _, sources := range []string{"../../cmd", "../../functions", "../../shared"} {
		must(t, filepath.WalkDir(sources, func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
	path := filepath.Join(t.TempDir(), "dist", "indexpacer.zip")
	must(t, writeZip(t.Context(), path))
	archive, err := zip.OpenReader(path)
	must(t, err)
	defer archive.Close()

	modes := map[string]fs.FileMode{}
	for _, entry := range archive.File {
		modes[entry.Name] = entry.Mode()
	}
	want := map[string]fs.FileMode{"indexpacer": 0o755, "host.json": 0o644}
	definitions, _ := fs.Glob(os.DirFS("../../functions"), "*/function.json")
	for _, name := range definitions {
		want[name] = 0o644
	}
	if diff := cmp.Diff(want, modes); diff != "" {
		t.Fatalf("the zip's entries (-want +got):\n%s", diff)
	}

	dir := t.TempDir()
	must(t, os.CopyFS(dir, archive))
	executable, app := unpacked(t, dir)
	binary, err := elf.Open(executable)
	must(t, err)
	defer binary.Close()
	if binary.Machine != elf.EM_X86_64 || binary.Section(".interp") != nil {
		t.Fatalf("the handler is not a static x86-64 binary: %v, %v", binary.Machine, binary.Section(".interp"))
	}
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the zip is well formed, but its handler runs only on linux/amd64")
	}
	if version, err := exec.Command(executable, "version").Output(); err != nil || !strings.Contains(string(version), "linux/amd64") {
		t.Fatalf("version: %q, %v", version, err)
	}
	var log strings.Builder
	serveOneRequest(t, executable, app, io.MultiWriter(&log, t.Output()))
	if !strings.Contains(log.String(), `"event":"sampled"`) || strings.Contains(log.String(), `"level":"debug"`) {
		t.Error("by default, want the heartbeat that alerts read, and no debug lines, which the bill leaves out")
	}
}

// unpacked finds the handler as the host would, and lays the definitions out as
// the local host expects.
func unpacked(t *testing.T, dir string) (executable string, app fstest.MapFS) {
	read := func(name string) *fstest.MapFile {
		content, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		return &fstest.MapFile{Data: content}
	}
	app = fstest.MapFS{"host.json": read("host.json")}
	definitions, _ := fs.Glob(os.DirFS(dir), "*/function.json")
	for _, name := range definitions {
		app["functions/"+name] = read(name)
	}
	var settings struct {
		CustomHandler struct {
			Description struct{ DefaultExecutablePath string }
		}
	}
	must(t, json.Unmarshal(app["host.json"].Data, &settings))
	return filepath.Join(dir, settings.CustomHandler.Description.DefaultExecutablePath), app
}

// serveOneRequest follows a message from the queue to its receipt.
func serveOneRequest(t *testing.T, executable string, app fs.FS, log io.Writer) {
	model := standin.New(standin.Config{APIKey: "key", Overhead: 100 * time.Millisecond}, time.Now)
	model.Add("tenant-1")
	service := httptest.NewServer(model.Handler())
	defer service.Close()
	connection := bus.Connection{ConnectionString: brokertest.ConnectionString(t, config.DefaultQueue)}
	running, err := host.Start(t.Context(), host.Config{
		App: app, Executable: executable, Bus: connection, Clock: fastclock.New(), Log: log,
		Periods: map[string]time.Duration{"sample": 500 * time.Millisecond},
		Env: []string{
			"SEARCH_ENDPOINT=" + service.URL, "SEARCH_API_KEY=key",
			"AzureWebJobsStorage=" + azuritetest.ConnectionString(t), "ServiceBus=" + connection.ConnectionString,
			"INDEXPACER_QUEUE=" + config.DefaultQueue, "INDEXPACER_LOOKBACK=0", "INDEXPACER_TICK=500ms",
		},
	})
	must(t, err)
	defer running.Stop()
	running.Listen()
	front := httptest.NewServer(running)
	defer front.Close()

	queue, err := bus.Open(connection, config.DefaultQueue)
	must(t, err)
	defer queue.Close(t.Context())
	_, err = queue.Send(t.Context(), []byte(`{"indexer": "tenant-1", "id": "zipped"}`))
	must(t, err)

	var receipt report.Receipt
	for deadline := time.Now().Add(2 * time.Minute); receipt.State != "served"; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the request was not served: %+v", receipt)
		}
		reply, err := http.Get(front.URL + "/api/indexers/tenant-1/requests/zipped")
		must(t, err)
		_ = json.NewDecoder(reply.Body).Decode(&receipt) // there is none until the message is recorded
		reply.Body.Close()
	}
}
