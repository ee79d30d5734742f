package main

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/usage"
	"github.com/indexpacer/indexpacer/cmd/indexpacer/internal/view"
	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/report"
)

func TestUsageAddsUpHoweverItIsGrouped(t *testing.T) {
	first := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	used := func(indexer, tenant string, seconds float64) report.Consumer {
		return report.Consumer{Indexer: indexer, Tenant: tenant, Seconds: seconds, Runs: 1}
	}
	sh := newShell(t, "INDEXPACER_URL="+serverWith(t, func(w http.ResponseWriter, _ *http.Request) {
		_ = reply.JSON(w, http.StatusOK, api.UsageList{Days: []report.DayUsage{
			{Day: first, Seconds: 9000, Indexers: []report.Consumer{used("a-1", "a", 3600), used("a-2", "a", 1800), used("b", `=1+1,"x"`, 2700)}},
			// A run can be settled before a sample holds it.
			{Day: first.AddDate(0, 0, 1), Seconds: 1000, Indexers: []report.Consumer{used("a-1", "a", 1800)}},
		}})
	}))
	sh.run(0, "usage", "--price", "2").prints("2027-03-01 to 2027-03-02", "a 3 2h 66.7% 4.0000", "(unattributed) 0 15m 8.3% 0.5000", "Total 4 3h 100.0% 6.0000", "billed apart")
	sh.run(0, "usage", "--by", "Indexer").prints("TENANT INDEXER", "a a-1 2 1h30m")
	sh.run(0, "usage", "--by", "day").prints("2027-03-01 3 2h30m", "2027-03-02 1 30m", "15m is unattributed")

	const want = `day,tenant,runs,seconds,cost
2027-03-01,a,2,5400,3
2027-03-01,"'=1+1,""x""",1,2700,1.5
2027-03-01,(unattributed),0,900,0.5
2027-03-02,a,1,1800,1
`
	if got := sh.run(0, "usage", "--by", "tenant,day", "--csv", "--price", "2").remarks("billed apart").stdout; got != want {
		t.Errorf("CSV:\n%s", got)
	}
	if got := decoded[usage.Report](sh.run(0, "usage", "--json")); len(got.Rows) != 3 || got.Total.Seconds != 10800 || got.UnattributedSeconds != 900 || got.Total.Cost != nil {
		t.Errorf("JSON: %+v", got)
	}
	for _, flag := range []string{"--days=0", "--days=37", "--price=-1", "--price=NaN", "--price=1e308", "--price=0,50", "--by=week"} {
		sh.run(exitUsage, "usage", flag)
	}
}

func TestUsageComesFromRealRunsOverTheReset(t *testing.T) {
	app, sh := startApp(t, "a")
	sh.run(0, "usage").prints("No runtime is on record")
	for _, work := range []time.Duration{100 * time.Second, 40 * time.Second} {
		app.Skip(24 * time.Hour)
		app.Search.Change("a", 1, work)
		sh.run(0, "enqueue", "a")
		app.Tick(10)
	}
	sh.run(0, "usage").prints("a 2 3m 100.0%")
	sh.run(0, "usage", "--days", "1").prints("a 1 1m 100.0%")
	// As $(date +%d) gives it.
	sh.run(0, "usage", "--days", "09").prints("a 2 3m 100.0%")
}

func TestALongUsageTableSumsWhatItLeavesOut(t *testing.T) {
	names := make([]string, view.Screenful+3)
	for i := range names {
		names[i] = fmt.Sprint("tenant-", i)
	}
	app, sh := startApp(t, names...)
	sh.run(0, append([]string{"enqueue"}, names...)...)
	app.Tick(10)
	sh.run(0, "usage").prints("3 more (--all) 3 1m 16.7%", "Total 18 6m")
}
