package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/data/aztables"

	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/words"
)

// staleHeartbeat is a few missed ticks.
const staleHeartbeat = 5 * time.Minute

func checkStorage(ctx context.Context, storage config.Storage, service string, credentials config.Credentials) []Finding {
	tables, err := storage.Client(credentials)
	if err != nil {
		return []Finding{{"tables", Failed, err.Error(), signInFix}}
	}
	var findings []Finding
	for _, table := range ledger.AllTables {
		finding := checkTable(ctx, tables.NewClient(string(table)), "table "+string(table))
		if findings = append(findings, finding); finding.Verdict == Failed {
			return findings
		}
	}
	return append(findings, checkHeartbeat(ctx, ledger.New(ledger.NewTables(tables), service, plan.Defaults{})))
}

func checkTable(ctx context.Context, table *aztables.Client, check string) Finding {
	_, readErr := table.NewListEntitiesPager(&aztables.ListEntitiesOptions{Top: new(int32(1))}).NextPage(ctx)
	err := readErr
	if err == nil || isNotFound(err) {
		// An update never adds a row, and no service's name has a space.
		_, err = table.UpdateEntity(ctx, []byte(`{"PartitionKey":"doctor probe","RowKey":"none"}`),
			&aztables.UpdateEntityOptions{IfMatch: new(azcore.ETagAny), UpdateMode: aztables.UpdateModeReplace})
	}
	if reply, answered := errors.AsType[*azcore.ResponseError](err); answered && !isNotFound(err) {
		return Finding{check, Failed, fmt.Sprintf("storage answered %d %s", reply.StatusCode, reply.ErrorCode),
			"Give this identity Storage Table Data Contributor on the account, or check the connection string's key and the account's firewall."}
	} else if err != nil && !answered {
		return Finding{check, Failed, err.Error(), unreachableFix(err, "AzureWebJobsStorage")}
	}
	if readErr != nil {
		return ok(check, "missing, and made by the first write")
	}
	return ok(check, "can be read and written")
}

func isNotFound(err error) bool {
	reply, answered := errors.AsType[*azcore.ResponseError](err)
	return answered && reply.StatusCode == http.StatusNotFound
}

func checkHeartbeat(ctx context.Context, stored *ledger.Ledger) Finding {
	var last time.Time
	err := stored.CatchUp(ctx)
	if err == nil {
		err = stored.View(ctx, func(state *ledger.State) { last = state.Service().Heartbeat })
	}
	if err != nil {
		return Finding{"heartbeat", Failed, err.Error(), "If the state is of a newer format, deploy the newer build again. Otherwise try again."}
	}
	return Heartbeat(last, time.Now())
}

// Heartbeat judges the time of the latest tick.
func Heartbeat(last, now time.Time) Finding {
	const fix = "Check that the package is deployed, the app is started, and the sample function is enabled. Its errors are in Application Insights."
	switch age := now.Sub(last); {
	case last.IsZero():
		return Finding{"heartbeat", Failed, "the sample function has never run for this service", "It runs every minute, so a new app may only need a moment. " + fix}
	case age > staleHeartbeat:
		return Finding{"heartbeat", Failed, "the sample function last ran " + words.Roughly(age) + " ago", fix}
	default:
		return ok("heartbeat", "%s ago", words.Roughly(age))
	}
}
