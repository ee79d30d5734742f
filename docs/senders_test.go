// Package docs_test checks the programs in senders.md. The tests of cmd/indexpacer
// run the shell commands of every page.
package docs_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/indexpacer/indexpacer/infra/local/broker/brokertest"
	"github.com/indexpacer/indexpacer/shared/bus"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/request"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func examples(t *testing.T, language string) (blocks []string) {
	t.Helper()
	page, err := os.ReadFile("senders.md")
	must(t, err)
	for _, block := range regexp.MustCompile("(?s)```"+language+"\r?\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks = append(blocks, block[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("no example in %s", language)
	}
	return blocks
}

func TestTheGoSender(t *testing.T) {
	t.Parallel()
	source := filepath.Join(t.TempDir(), "main.go")
	must(t, os.WriteFile(source, []byte(examples(t, "go")[0]), 0o600))
	connection := brokertest.ConnectionString(t, config.DefaultQueue)
	sender := exec.CommandContext(t.Context(), "go", "run", source)
	sender.Env = append(os.Environ(), "ServiceBus="+connection)
	if out, err := sender.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	client, err := bus.Connection{ConnectionString: connection}.Client()
	must(t, err)
	defer client.Close(t.Context())
	receiver, err := client.NewReceiverForQueue(config.DefaultQueue, nil)
	must(t, err)
	messages, err := receiver.PeekMessages(t.Context(), 2, nil)
	if err != nil || len(messages) != 1 {
		t.Fatalf("%d messages, error %v", len(messages), err)
	}
	got, err := request.Parse(messages[0].Body)
	if err != nil || len(got) != 1 || got[0] != (request.Request{Indexer: "tenant-42", ID: "upload-7", Documents: 120}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTheWorkflowStepsAreJSON(t *testing.T) {
	for _, block := range examples(t, "json") {
		must(t, json.Unmarshal([]byte(block), new(any)))
	}
}
