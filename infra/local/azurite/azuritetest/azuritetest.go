// Package azuritetest gives a test an empty, in-memory Azurite of its own.
// Starting one takes about a second, so subtests should share it.
package azuritetest

import (
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/data/aztables"

	"github.com/indexpacer/indexpacer/infra/local/azurite"
	"github.com/indexpacer/indexpacer/infra/local/node"
)

// Start runs an Azurite until the test ends.
func Start(tb testing.TB) *azurite.Server {
	tb.Helper()
	runtime, err := node.Prepare(tb.Context(), tb.Output())
	if err != nil {
		tb.Fatal(err)
	}
	server, err := azurite.Start(tb.Context(), runtime, "")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(server.Kill)
	return server
}

// ConnectionString is Start for a test that wants only to connect.
func ConnectionString(tb testing.TB) string {
	tb.Helper()
	return azurite.ConnectionString(Start(tb).Address)
}

// Client is ConnectionString for a test that wants the SDK's client.
func Client(tb testing.TB) *aztables.ServiceClient {
	tb.Helper()
	client, err := aztables.NewServiceClientFromConnectionString(ConnectionString(tb), nil)
	if err != nil {
		tb.Fatal(err)
	}
	return client
}
