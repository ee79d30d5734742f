package infra

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/indexpacer/indexpacer"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/ledger"
)

const (
	fabrikam = "/subscriptions/s2/resourceGroups/other/providers/Microsoft.Search/searchServices/fabrikam"
	uploads  = "/subscriptions/s3/resourceGroups/data/providers/Microsoft.Storage/storageAccounts/uploads"
)

// everything turns each option on, with lists as people type them.
var everything = object{
	"searchServices": contoso + ", " + strings.ToUpper(fabrikam) + "," + contoso + ",",
	"alertTo":        "ops@example.com, /subscriptions/s1/resourceGroups/ops/providers/microsoft.insights/actionGroups/pager",
	"senders":        "pipeline-1, Pipeline-2",
	"eventReaders":   "listener",
	"blobAccount":    uploads,
	"searchRole":     "custom",
	"subnet":         "the-subnet",
	"settings":       "INDEXPACER_RUNS_AT_ONCE=3, INDEXPACER_LOOKBACK=1m, ",
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func decode(t *testing.T, files fs.FS, name string) (document object) {
	t.Helper()
	content, err := fs.ReadFile(files, name)
	if err == nil {
		unmarshal := json.Unmarshal
		if path.Ext(name) == ".yaml" {
			unmarshal = yaml.Unmarshal
		}
		err = unmarshal(content, &document)
	}
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func (d deployment) settings(t *testing.T) map[string]string {
	t.Helper()
	settings := map[string]string{}
	for _, setting := range list(at(d.only(t, "Web/sites"), "properties", "siteConfig", "appSettings")) {
		settings[text(at(setting, "name"))] = text(at(setting, "value"))
	}
	return settings
}

// names lists the last part of the names of a type's resources, in order.
func (d deployment) names(kind string) []string {
	return slices.Sorted(slices.Values(each(d.ofType(kind), func(r object) string { return path.Base(text(r["name"])) })))
}

func TestTheHandlerFindsWhatIsDeployedInEveryCloud(t *testing.T) {
	for domain, in := range map[string]cloud{
		"search.windows.net": public,
		"search.azure.us":    {"AzureUSGovernment", "core.usgovcloudapi.net", "servicebus.usgovcloudapi.net"},
		"search.azure.cn":    {"AzureChinaCloud", "core.chinacloudapi.cn", "servicebus.chinacloudapi.cn"},
	} {
		d := deploy(t, in, nil)
		given := d.settings(t)
		got, err := config.Load(func(name string) string { return given[name] })
		if err != nil {
			t.Fatal(err)
		}
		app := config.Identity{Managed: true, ClientID: clientID}
		equal(t, "search", got.Services, []config.Search{{Name: "contoso", Endpoint: "https://contoso." + domain, Identity: app}})
		equal(t, "storage", got.Storage, config.Storage{URL: "https://" + d.names("Storage/storageAccounts")[0] + ".table." + in.storage, Identity: app})
		equal(t, "namespace", got.Queue.Namespace, d.names("ServiceBus/namespaces")[0]+"."+in.bus)
		equal(t, "the queue's identity", got.Queue.Identity, app)
		equal(t, "queues", d.names("ServiceBus/namespaces/queues"), []string{got.Queue.Name})
		// Only in the public cloud can the host's logger sign in, and a refused log would silence every alert.
		equal(t, "the log takes only Entra ID", at(d.only(t, "Insights/components"), "properties", "DisableLocalAuth") == true, in == public)
		equal(t, "the logger signs in", given["APPLICATIONINSIGHTS_AUTHENTICATION_STRING"] != "", in == public)
		equal(t, "the queue that enqueue assumes", got.Queue.Name, config.DefaultQueue)
	}
}

func TestEverySettingIsRead(t *testing.T) {
	d := deploy(t, public, everything)
	given := d.settings(t)
	unread := maps.Clone(given)
	got, err := config.Load(func(name string) string { delete(unread, name); return given[name] })
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "the settings that only the host reads", slices.Sorted(maps.Keys(unread)), []string{
		"APPLICATIONINSIGHTS_AUTHENTICATION_STRING", "APPLICATIONINSIGHTS_CONNECTION_STRING",
		"AzureWebJobsStorage__blobServiceUri", "AzureWebJobsStorage__queueServiceUri",
	})
	app := config.Identity{Managed: true, ClientID: clientID}
	equal(t, "services", got.Services, []config.Search{
		{Name: "contoso", Endpoint: "https://contoso.search.windows.net", Identity: app},
		{Name: "fabrikam", Endpoint: "https://fabrikam.search.windows.net", Identity: app},
	})
	equal(t, "a further setting", got.Defaults.Lookback, time.Minute)
	equal(t, "queues", d.names("ServiceBus/namespaces/queues"), []string{got.EventsQueue, got.Queue.Name})
}

func TestFurtherSettingsKeepTheirValues(t *testing.T) {
	given := deploy(t, public, object{"settings": "A = x=y z ,B=2"}).settings(t)
	equal(t, "settings", []string{given["A"], given["B"]}, []string{"x=y z", "2"})
}

func TestTheBindingsResolve(t *testing.T) {
	given := deploy(t, public, nil).settings(t)
	trigger := list(decode(t, indexpacer.App, "functions/dispatch/function.json")["bindings"])[0]
	equal(t, "the trigger's queue", given[strings.Trim(text(at(trigger, "queueName")), "%")], config.DefaultQueue)
	if connection := text(at(trigger, "connection")); given[connection+"__fullyQualifiedNamespace"] == "" {
		t.Errorf("no setting names the namespace of connection %q", connection)
	}
}

func TestTheTablesAreTheLedgers(t *testing.T) {
	want := each(ledger.AllTables, func(table ledger.Table) string { return string(table) })
	equal(t, "tables", deploy(t, public, nil).names("Storage/storageAccounts/tableServices/tables"), slices.Sorted(slices.Values(want)))
}

func TestTheQueueDropsNothing(t *testing.T) {
	queue := deploy(t, public, nil).only(t, "ServiceBus/namespaces/queues")["properties"]
	equal(t, "dead-lettering on expiry", at(queue, "deadLetteringOnMessageExpiration"), true)
	equal(t, "deletion when idle", at(queue, "autoDeleteOnIdle"), nil)
	duration := func(value any) time.Duration {
		d, err := config.ParseDuration(text(value))
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	if lock, timeout := duration(at(queue, "lockDuration")), duration(decode(t, indexpacer.App, "host.json")["functionTimeout"]); lock <= timeout {
		t.Errorf("a lock of %v can lapse during an invocation of %v", lock, timeout)
	}
}

func TestKeysAreOffAndTLSIsOn(t *testing.T) {
	d := deploy(t, public, everything)
	for kind, properties := range map[string]object{
		"Storage/storageAccounts":        {"allowSharedKeyAccess": false, "allowBlobPublicAccess": false, "supportsHttpsTrafficOnly": true, "minimumTlsVersion": "TLS1_2"},
		"ServiceBus/namespaces":          {"disableLocalAuth": true, "minimumTlsVersion": "1.2"},
		"Insights/components":            {"DisableLocalAuth": true},
		"OperationalInsights/workspaces": {"features.disableLocalAuth": true},
		"Web/sites": {
			"httpsOnly": true, "siteConfig.minTlsVersion": "1.2",
			"functionAppConfig.deployment.storage.authentication.type": "UserAssignedIdentity",
		},
	} {
		for property, want := range properties {
			equal(t, kind+" "+property, at(d.only(t, kind)["properties"], strings.Split(property, ".")...), want)
		}
	}
	passwords := each(d.ofType("Web/sites/basicPublishingCredentialsPolicies"), func(r object) any { return at(r, "properties", "allow") })
	equal(t, "publishing with a password", passwords, []any{false, false})
}

// The ids are Microsoft's, kept apart from roles.json so that a slip in either shows.
var builtInRoles = map[string]string{
	"b7e6dc6d-f1e8-4753-8033-0f276bb0955b": "Storage Blob Data Owner",
	"0a9a7e1f-b9d0-4cc4-a60d-0319b160aaa3": "Storage Table Data Contributor",
	"4f6d3b9b-027b-4f4c-9142-0e5a2a2247e0": "Service Bus Data Receiver",
	"69a216fc-b8fb-44d8-bc22-1f3c2cd27a39": "Service Bus Data Sender",
	"3913510d-42f4-4e42-8a64-420c390055eb": "Monitoring Metrics Publisher",
	"acdd72a7-3385-48ef-bd42-f606fba81ae7": "Reader",
	"7ca78c08-252a-4471-8644-bb5ff32d4ba0": "Search Service Contributor",
}

var generatedName = regexp.MustCompile(`indexpacer-?[0-9a-f]{13}`)

// grants describes each role assignment, a custom role by its actions.
func (d deployment) grants() []string {
	roles := maps.Clone(builtInRoles)
	for _, role := range d.ofType("Authorization/roleDefinitions") {
		roles[text(role["name"])] = strings.ReplaceAll(fmt.Sprint(list(at(role, "properties", "permissions"))...), "Microsoft.Search/searchServices/", "")
	}
	return slices.Sorted(slices.Values(each(d.ofType("Authorization/roleAssignments"), func(r object) string {
		place := strings.SplitN(text(r["scope"]), "/", 2)[1]
		if group := text(r["group"]); !strings.HasSuffix(group, "indexpacer-main") {
			place += " in " + group
		}
		grant := fmt.Sprintf("%s: %s on %s", at(r, "properties", "principalId"), roles[path.Base(text(at(r, "properties", "roleDefinitionId")))], place)
		return generatedName.ReplaceAllString(grant, "*")
	})))
}

func TestExactlyTheseRolesAreGranted(t *testing.T) {
	const (
		pacing  = "app: map[actions:[read */read indexers/write] notActions:[]]"
		limited = "app: map[actions:[*] notActions:[delete */delete listAdminKeys/action regenerateAdminKey/action listQueryKeys/action " +
			"createQueryKey/action indexes/write aliases/write dataSources/write skillsets/write synonymMaps/write " +
			"knowledgeSources/write knowledgeBases/write debugSessions/*]]"
	)
	always := []string{
		"app: Monitoring Metrics Publisher on components/*",
		"app: Reader on namespaces/*",
		"app: Service Bus Data Receiver on namespaces/*/queues/indexer-requests",
		"app: Service Bus Data Sender on namespaces/*/queues/indexer-requests",
		"app: Storage Blob Data Owner on storageAccounts/*",
		"app: Storage Table Data Contributor on storageAccounts/*",
	}
	for _, c := range []struct {
		parameters object
		further    []string
	}{
		{object{"searchRole": "custom"}, []string{pacing + " on searchServices/contoso in /subscriptions/s1/resourceGroups/search"}},
		{nil, []string{limited + " on searchServices/contoso in /subscriptions/s1/resourceGroups/search"}},
		{object{"searchRole": "contributor", "blobAccount": uploads, "blobTopic": "theirs"}, []string{
			"app: Search Service Contributor on searchServices/contoso in /subscriptions/s1/resourceGroups/search",
			"topic theirs: Service Bus Data Sender on namespaces/*/queues/indexer-requests",
		}},
		{everything, []string{
			pacing + " on searchServices/contoso in /subscriptions/s1/resourceGroups/search",
			pacing + " on searchServices/fabrikam in /subscriptions/s2/resourceGroups/other",
			"app: Service Bus Data Sender on namespaces/*/queues/indexer-events",
			"listener: Service Bus Data Receiver on namespaces/*/queues/indexer-events",
			"pipeline-1: Service Bus Data Sender on namespaces/*/queues/indexer-requests",
			"pipeline-2: Service Bus Data Sender on namespaces/*/queues/indexer-requests",
			"topic *: Service Bus Data Sender on namespaces/*/queues/indexer-requests",
		}},
	} {
		equal(t, "grants", deploy(t, public, c.parameters).grants(), slices.Sorted(slices.Values(slices.Concat(always, c.further))))
	}
}

func TestOtherGroupsGetOnlyRolesAndEventDelivery(t *testing.T) {
	outside := func(parameters object) (made []string) {
		for _, r := range deploy(t, public, parameters).resources {
			if group := path.Base(text(r["group"])); group != "indexpacer-main" && r["type"] != "Microsoft.Resources/resourceGroups" {
				made = append(made, group+" "+path.Base(text(r["type"])))
			}
		}
		return slices.Sorted(slices.Values(made))
	}
	roles := []string{"search roleAssignments", "search roleDefinitions"}
	equal(t, "by default", outside(nil), roles)
	equal(t, "with blob events", outside(object{"blobAccount": uploads}), append([]string{"data eventSubscriptions", "data systemTopics"}, roles...))
	equal(t, "with the account's own topic", outside(object{"blobAccount": uploads, "blobTopic": "theirs"}), append([]string{"data eventSubscriptions"}, roles...))
}

func TestBlobEventsAndTheSubnetAreWired(t *testing.T) {
	d := deploy(t, public, everything)
	equal(t, "subnet", at(d.only(t, "Web/sites"), "properties", "virtualNetworkSubnetId"), "the-subnet")
	topic := d.only(t, "EventGrid/systemTopics")
	equal(t, "the topic's source and region", []any{at(topic, "properties", "source"), topic["location"]}, []any{uploads, "northeurope"})
	destination := at(d.only(t, "EventGrid/systemTopics/eventSubscriptions"), "properties", "deliveryWithResourceIdentity", "destination", "properties", "resourceId")
	equal(t, "the destination", path.Base(text(d.resources[text(destination)]["name"])), config.DefaultQueue)
}

func TestAzdFindsTheAppAndPassesItsParameters(t *testing.T) {
	services := as[object](decode(t, os.DirFS(".."), "azure.yaml")["services"])
	if name := text(at(deploy(t, public, nil).only(t, "Web/sites"), "tags", "azd-service-name")); services[name] == nil {
		t.Errorf("the app is tagged %q, which azure.yaml does not have", name)
	}
	declared := as[object](template(t)["parameters"])
	passed := as[object](decode(t, os.DirFS("."), "main.parameters.json")["parameters"])
	equal(t, "parameters", slices.Sorted(maps.Keys(passed)), slices.Sorted(maps.Keys(declared)))
	equal(t, "azd's default role", text(at(passed, "searchRole", "value")), "${SEARCH_ROLE="+text(at(declared, "searchRole", "defaultValue"))+"}")
}
