package infra

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer"
	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/shared/simulate"
)

func (d deployment) alerts() []object {
	return slices.Concat(d.ofType("Insights/scheduledQueryRules"), d.ofType("Insights/metricAlerts"))
}

func queryOf(rule object) string {
	return text(at(list(at(rule, "properties", "criteria", "allOf"))[0], "query"))
}

func dimensionsOf(rule object) []string {
	dimensions := list(at(list(at(rule, "properties", "criteria", "allOf"))[0], "dimensions"))
	return each(dimensions, func(dimension any) string { return text(at(dimension, "name")) })
}

// logAlerts holds each alert's own part of the deployed queries, by its name.
func (d deployment) logAlerts() map[string]string {
	queries := map[string]string{}
	for _, rule := range d.ofType("Insights/scheduledQueryRules") {
		for _, query := range strings.Split(queryOf(rule), "(lines")[1:] {
			queries[captures(`project alert = (?:strcat\()?'([a-z-]+)'`, query)[0]] = query
		}
	}
	return queries
}

func runbook(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../docs/alerts.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func captures(pattern, in string) []string {
	return each(regexp.MustCompile(pattern).FindAllStringSubmatch(in, -1), func(match []string) string { return match[1] })
}

// loggedApp is the real handler, and what it writes to stdout.
type loggedApp struct {
	*apptest.App
	t *testing.T
}

// tick goes through the timer's route, which is what logs.
func (a loggedApp) tick(minutes int) {
	for range minutes {
		a.Skip(time.Minute)
		a.post("/sample", "{}")
	}
}

func (a loggedApp) post(path, body string) {
	reply, err := http.Post(a.URL+path, "application/json", strings.NewReader(body))
	if err != nil {
		a.t.Fatal(err)
	}
	if reply.Body.Close(); reply.StatusCode >= http.StatusMultipleChoices {
		a.t.Fatalf("%s: %s", path, reply.Status)
	}
}

func (a loggedApp) send(message string) {
	bodies, _ := json.Marshal([][]byte{[]byte(message)})
	envelope, _ := json.Marshal(object{"Data": object{"messages": string(bodies)}})
	a.post("/dispatch", string(envelope))
}

func (a loggedApp) lines(event string) (lines []object) {
	for line := range strings.Lines(a.Log()) {
		var fields object
		if strings.Contains(line, `"level":"debug"`) {
			continue // a deployed handler leaves these out
		}
		// As infra/alerts/lines.kql finds them.
		if strings.HasPrefix(line, "{") && slices.Equal(captures(`"event":"([a-z_]+)"`, line), []string{event}) && json.Unmarshal([]byte(line), &fields) == nil {
			lines = append(lines, fields)
		}
	}
	return lines
}

// troubled goes through everything that an alert on the log looks for.
func troubled(t *testing.T) loggedApp {
	app := loggedApp{apptest.Start(t, "scheduled", "off"), t}
	app.Search.SetDisabled("off", true)
	app.Search.SetScheduled("scheduled", true)
	app.Search.SetQuota(6 * time.Hour)
	app.send("off")
	app.send("unknown")
	app.send("{broken")
	app.Search.Change("scheduled", 10_000, 20*time.Hour)
	for range 7 * 12 {
		_ = app.Search.RunOutside("scheduled") // refused while it runs
		app.tick(5)
	}
	return app
}

func TestAlertsReadOnlyWhatIsLogged(t *testing.T) {
	alerts := deploy(t, public, nil).logAlerts()
	app := troubled(t)
	for name, query := range alerts {
		var lines []object
		for _, event := range captures(`event == '(\w+)'`, query) {
			if len(app.lines(event)) == 0 {
				t.Errorf("%s: no line has the event %s", name, event)
			}
			lines = append(lines, app.lines(event)...)
		}
		for _, field := range append(captures(`\bline\.(\w+)`, query), "service") {
			if !slices.ContainsFunc(lines, func(line object) bool { return line[field] != nil && line[field] != false }) {
				t.Errorf("%s: no line sets the field %s", name, field)
			}
		}
	}
	if !slices.ContainsFunc(app.lines("sampled"), func(line object) bool {
		return line["outside_threat"] == true && line["exhausted"] == false && slices.Contains(list(line["outside_indexers"]), any("scheduled"))
	}) {
		t.Error("no heartbeat named the outside indexer, in an array, before the quota ran out")
	}
}

func TestTheHeartbeatGoesOnWhileTheServiceRefuses(t *testing.T) {
	app := loggedApp{apptest.Start(t), t}
	app.tick(1)
	app.Search.Throttle(1000, http.StatusForbidden)
	app.tick(15)
	lines := app.lines("sampled")
	equal(t, "heartbeats", len(lines), 16)
	equal(t, "the last reading is usable", lines[len(lines)-1]["usable"], false)
}

func TestABusyDayRaisesNothing(t *testing.T) {
	names := make([]string, 30)
	for i := range names {
		names[i] = fmt.Sprint("tenant-", i)
	}
	app := loggedApp{apptest.Start(t, names...), t}
	app.Search.SetQuota(6 * time.Hour)
	// From noon to midnight, a third more work arrives than the quota covers.
	for i := range 12 * 20 {
		name := names[i*7%len(names)]
		app.Search.Change(name, 10, 2*time.Minute)
		app.send(name)
		app.tick(3)
	}
	app.tick(3 * 60)

	spent := false
	for _, line := range app.lines("sampled") {
		spent = spent || as[float64](line["used_s"]) > 0.9*as[float64](line["quota_s"])
		if line["usable"] != true || line["exhausted"] != false || line["outside_threat"] != false || line["overdue"] != 0.0 {
			t.Fatalf("this would page someone: %v", line)
		}
	}
	equal(t, "the budget was nearly all used", spent, true)
	equal(t, "failures", app.lines("requests_failed"), nil)
}

func TestEachAlertReachesEveryoneAndSaysWhatToDo(t *testing.T) {
	d := deploy(t, public, everything)
	workbook := d.only(t, "Insights/workbooks")
	var page object
	if err := json.Unmarshal([]byte(text(at(workbook, "properties", "serializedData"))), &page); err != nil {
		t.Fatal(err)
	}
	equal(t, "the workbook's text", text(at(list(page["items"])[0], "content", "json")), runbook(t))
	equal(t, "relative links, which lead nowhere in the workbook", captures(`\]\(([^#:)][^:)]*)\)`, runbook(t)), []string{})
	link := fmt.Sprintf("https://portal.example.com/#@t1/resource%s/providers/Microsoft.Insights/workbooks/%s/workbook", workbook["group"], workbook["name"])
	var anchors []string
	for _, rule := range d.alerts() {
		description := text(at(rule, "properties", "description"))
		anchors = append(anchors, captures(`\[([a-z-]+)\][^\[]*"indexpacer \w+`, description)...)
		equal(t, text(rule["name"])+" links to the workbook", strings.HasSuffix(description, link), true)
		if len(description) > 2048 {
			t.Errorf("%s: Azure refuses so long a description", rule["name"])
		}
		groups := captures(`(?i)actionGroups/(\w+)`, fmt.Sprint(at(rule, "properties", "actions")))
		equal(t, text(rule["name"])+"'s action groups", groups, []string{"pager", "indexpacer"})
	}
	alerts := slices.Collect(maps.Keys(d.logAlerts()))
	for _, name := range d.names("Insights/metricAlerts") {
		alerts = append(alerts, strings.TrimPrefix(name, "indexpacer-"))
	}
	slices.Sort(alerts)
	equal(t, "alerts whose description names a command", slices.Sorted(slices.Values(anchors)), alerts)
	equal(t, "sections", slices.Sorted(slices.Values(captures(`(?m)^## ([a-z-]+)\r?$`, runbook(t)))), alerts)
	equal(t, "e-mail", at(list(at(d.only(t, "Insights/actionGroups"), "properties", "emailReceivers"))[0], "emailAddress"), "ops@example.com")
}

func TestEachAlertAndServiceFiresByItself(t *testing.T) {
	d := deploy(t, public, everything)
	for _, rule := range d.ofType("Insights/scheduledQueryRules") {
		equal(t, text(rule["name"])+"'s dimensions", dimensionsOf(rule), []string{"alert", "service"})
	}
	if query := d.logAlerts()["no-heartbeat"]; !strings.Contains(query, "'contoso,fabrikam'") {
		t.Errorf("it can't know whose heartbeat is missing:\n%s", query)
	}
}

func TestTheBillCountsWhatIsDeployed(t *testing.T) {
	d := deploy(t, public, nil)
	frequencies := each(d.ofType("Insights/scheduledQueryRules"), func(rule object) any { return at(rule, "properties", "evaluationFrequency") })
	equal(t, "rules on the log", frequencies, slices.Repeat([]any{"PT15M"}, simulate.LogRules))
	series := 0
	for _, rule := range d.ofType("Insights/metricAlerts") {
		series += len(list(at(rule, "properties", "criteria", "allOf")))
	}
	equal(t, "metrics watched", series, simulate.MetricSeries)
	scale := at(d.only(t, "Web/sites"), "properties", "functionAppConfig", "scaleAndConcurrency")
	equal(t, "an instance's memory", number(at(scale, "instanceMemoryMB")), simulate.InstanceMB)
	equal(t, "instances that are always ready", at(scale, "alwaysReady"), nil)
	equal(t, "the queue's tier", at(d.only(t, "ServiceBus/namespaces"), "sku", "name"), "Basic")
}

func TestNothingDropsTheHeartbeat(t *testing.T) {
	logging := decode(t, indexpacer.App, "host.json")["logging"]
	equal(t, "the host's sampling", at(logging, "applicationInsights", "samplingSettings", "isEnabled"), false)
	// The host logs all of stdout as Information, in the category Host.Function.Console.
	equal(t, "the level of stdout", at(logging, "logLevel", "Host.Function.Console"), "Information")
	d := deploy(t, public, nil)
	equal(t, "sampling at ingestion", at(d.only(t, "Insights/components"), "properties", "SamplingPercentage"), 100.0)
	equal(t, "the daily cap", at(d.only(t, "OperationalInsights/workspaces"), "properties", "workspaceCapping"), nil)
}

// The bill counts only the handler's lines. Left to itself, the host stores three rows for each
// invocation, seven metrics for each function every 30 seconds, its calls to storage, and performance counters.
func TestTheHostLogsOnlyItsOwnWarnings(t *testing.T) {
	logging := decode(t, indexpacer.App, "host.json")["logging"]
	// Any default replaces the host's filter, which keeps out all but these four
	// families. Azure.Core would then warn of each expected 404 and 409.
	equal[any](t, "the levels", at(logging, "logLevel"), map[string]any{
		"Function": "Warning", "Host": "Warning", "Microsoft.Azure.WebJobs": "Warning", "Worker": "Warning",
		"Host.Function.Console": "Information",
	})
	for _, collected := range []string{"enableDependencyTracking", "enablePerformanceCountersCollection"} {
		equal(t, collected, at(logging, "applicationInsights", collected), false)
	}
	advised := captures(`logLevel__(\w+)=`, runbook(t))
	equal(t, "the levels that the runbook has users lower", advised, []string{"Host", "Function"})
}
