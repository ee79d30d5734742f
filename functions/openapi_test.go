package functions_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/indexpacer/indexpacer/functions"
	"github.com/indexpacer/indexpacer/functions/api"
	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/advise"
	"github.com/indexpacer/indexpacer/shared/doctor"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/report"
	"github.com/indexpacer/indexpacer/shared/request"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/standin"
)

const openAPIFile = "../docs/openapi.yaml"

type openAPI struct {
	Paths map[string]map[string]struct {
		Security   []map[string]any
		Parameters []parameter
	}
	Components struct {
		Schemas    map[string]schema
		Parameters map[string]parameter
	}

	location string
	compiler *jsonschema.Compiler
}

type parameter struct {
	Name, In string
	Schema   schema
}

type schema struct {
	Ref              string `json:"$ref"`
	AllOf            []schema
	Items            *schema
	Properties       map[string]schema
	Required         []string
	Enum             []string
	Minimum, Maximum int
}

func readOpenAPI(t *testing.T) *openAPI {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(openAPIFile)
	must(err)
	var tree any
	must(yaml.Unmarshal(text, &tree))
	text, err = json.Marshal(tree)
	must(err)
	doc := &openAPI{compiler: jsonschema.NewCompiler()}
	must(json.Unmarshal(text, doc))
	var whole any
	must(json.Unmarshal(text, &whole))
	doc.location, err = filepath.Abs(openAPIFile)
	must(err)
	doc.compiler.AssertFormat()
	must(doc.compiler.AddResource(doc.location, whole))
	return doc
}

func TestOpenAPIAndTheHandlerHaveTheSameRoutes(t *testing.T) {
	routes, described := functions.KeyedRoutes(), map[int]bool{}
	for path, operations := range readOpenAPI(t).Paths {
		for method, operation := range operations {
			at := slices.IndexFunc(routes, func(r functions.KeyedRoute) bool {
				return strings.EqualFold(r.Method, method) && r.Path.MatchString(path)
			})
			if at < 0 {
				t.Errorf("the handler has no %s %s", method, path)
				continue
			}
			described[at] = true
			if needsControl := len(operation.Security) == 1 && operation.Security[0]["controlKey"] != nil; needsControl != (routes[at].Function == "control") {
				t.Errorf("%s belongs to %s, and its security is %v", path, routes[at].Function, operation.Security)
			}
		}
	}
	for i, r := range routes {
		if !described[i] {
			t.Errorf("%s lacks %s %s", openAPIFile, r.Method, r.Path)
		}
	}
}

// exchange is a call of the operation at path, and the answer that it must get.
type exchange struct {
	path, line, body string
	status           int
	// answer is a value of the type that the handler encodes.
	answer any
}

const reportURL = "https://store.blob.core.windows.net/uploads/docs/report.pdf"

// busyApp has a past day, and an indexer in each state.
func busyApp(t *testing.T) *apptest.App {
	t.Helper()
	app := apptest.Start(t, "docs", "broken", "long", "held")
	decode[plan.Policy](call(t, app, "PUT /api/control/policy", "- {match: docs, blobPrefix: uploads/docs/, refresh: 24h}"), http.StatusOK)
	app.Search.Fail("broken", standin.Fault{Message: "the container is gone"})
	send := func(body string) { decode[api.Accepted](call(t, app, "POST /api/requests", body), http.StatusAccepted) }
	send(`["broken", "held"]`)
	app.Tick(60)
	app.Skip(12 * time.Hour)
	app.Search.Change("long", 10, time.Hour)
	app.Search.FailItems("docs", search.ItemError{Key: reportURL, Message: "it is encrypted"})
	send(`[{"indexer": "long", "id": "1"}, {"eventType": "Microsoft.Storage.BlobCreated", "data": {"api": "PutBlob", "url": "` + reportURL + `"}}]`)
	app.Tick(5)
	send(`["long", {"indexer": "held", "id": "2"}]`)
	if err := app.Engine.Dispatch(t.Context(), []request.Message{{ID: "bad", Body: []byte("{}")}}); err != nil {
		t.Fatal(err)
	}
	return app
}

func TestRealAnswersFitOpenAPI(t *testing.T) {
	const receipt, held, handshake = "/api/indexers/{indexer}/requests", `{"indexer": "held"}`,
		`[{"eventType": "Microsoft.EventGrid.SubscriptionValidationEvent", "data": {"validationCode": "c"}}]`
	doc, app, tried := readOpenAPI(t), busyApp(t), map[string]bool{}
	for _, x := range []exchange{
		{"", "POST /api/requests", held, 202, api.Accepted{}},
		{"", "POST /api/requests", handshake, 200, api.Handshake{}},
		{receipt + "/{id}", "GET /api/indexers/long/requests/1", "", 200, report.Receipt{}},
		{receipt + "/{id}", "GET /api/indexers/held/requests/2", "", 200, report.Receipt{}},
		{receipt + "/{id}", "GET /api/indexers/held/requests/3", "", 404, reply.Problem{}},
		{receipt, "GET /api/indexers/docs/requests?id=" + url.QueryEscape(reportURL), "", 200, report.Receipt{}},
		{"", "GET /api/services", "", 200, api.ServiceList{}},
		{"", "PUT /api/control/pause", held, 200, ledger.Action{}},
		{"", "GET /api/status", "", 200, report.Status{}},
		{"", "GET /api/indexers", "", 200, api.IndexerList{}},
		{"/api/indexers/{indexer}", "GET /api/indexers/docs", "", 200, report.Explanation{}},
		{"/api/indexers/{indexer}", "GET /api/indexers/long", "", 200, report.Explanation{}},
		{"/api/indexers/{indexer}", "GET /api/indexers/broken", "", 200, report.Explanation{}},
		{"/api/indexers/{indexer}/runs", "GET /api/indexers/broken/runs", "", 200, api.RunList{}},
		{"", "GET /api/blobs?url=" + url.QueryEscape(reportURL), "", 200, report.BlobExplanation{}},
		{"", "GET /api/names", "", 200, api.NameList{}},
		{"", "GET /api/timeline", "", 200, report.Timeline{}},
		{"", "GET /api/timeline?day=2027-03-01", "", 200, report.Timeline{}},
		{"", "GET /api/usage", "", 200, api.UsageList{}},
		{"", "GET /api/failures", "", 200, report.Failures{}},
		{"", "GET /api/policy", "", 200, plan.Policy{}},
		{"", "GET /api/advice", "", 200, advise.Report{}},
		{"", "GET /api/week", "", 200, report.Week{}},
		{"", "GET /api/checks", "", 200, doctor.Report{}},
		{"", "PUT /api/control/resume", held, 200, ledger.Action{}},
		{"", "PUT /api/control/expedite", held, 200, ledger.Action{}},
		{"", "PUT /api/control/forget", held, 422, reply.Problem{}},
		{"", "PUT /api/control/cancel", held, 200, ledger.Action{}},
		{"", "PUT /api/control/forget", held, 200, ledger.Action{}},
		{"", "PUT /api/control/retry", `["broken"]`, 200, pacer.Retried{}},
		{"", "PUT /api/control/retry", "", 200, pacer.Retried{}},
		{"", "PUT /api/control/policy", `{"rules": [{"match": "a"}]}`, 409, reply.Problem{}},
		{"", "PUT /api/control/policy?force=true", `{"rules": [{"match": "a"}]}`, 200, plan.Policy{}},
		{"", "GET /api/actions", "", 200, api.ActionList{}},
	} {
		tried[doc.check(t, app, x)] = true
		// A new app has only empty lists, which must not be null.
		if strings.HasPrefix(x.line, "GET") && !strings.HasPrefix(x.path, receipt) {
			doc.check(t, apptest.Start(t), x)
		}
	}
	for path := range doc.Paths {
		if !tried[path] {
			t.Errorf("%s is never called", path)
		}
	}
}

// check makes the call, and returns the path under which the document has it.
func (doc *openAPI) check(t *testing.T, app *apptest.App, x exchange) string {
	t.Helper()
	method, target, _ := strings.Cut(x.line, " ")
	if x.path == "" {
		x.path, _, _ = strings.Cut(target, "?")
	}
	got := call(t, app, x.line, x.body)
	body := decode[any](got, x.status)
	method = strings.ToLower(method)
	// The handshake is Event Grid's own form, and no message to send.
	if _, isHandshake := x.answer.(api.Handshake); x.body != "" && !isHandshake {
		var sent any
		if err := json.Unmarshal([]byte(x.body), &sent); err != nil {
			t.Fatal(err)
		}
		doc.validate(t, sent, x.path, method, "requestBody", "content", "application/json")
	}
	compiled := doc.validate(t, body, x.path, method, "responses", strconv.Itoa(x.status), "content", got.header.Get("Content-Type"))
	if _, name, ours := strings.Cut(compiled.Ref.Location, "#/components/schemas/"); ours {
		doc.noneUndeclared(t, x.line, doc.Components.Schemas[name], body)
		doc.sameFields(t, doc.Components.Schemas[name], reflect.TypeOf(x.answer))
	}
	return x.path
}

// validate holds a value to the schema that the keys lead to, below "paths".
func (doc *openAPI) validate(t *testing.T, value any, keys ...string) *jsonschema.Schema {
	t.Helper()
	escape := strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D", " ", "/")
	compiled, err := doc.compiler.Compile(doc.location + "#/paths/" + escape.Replace(strings.Join(keys, " ")) + "/schema")
	if err == nil {
		err = compiled.Validate(value)
	}
	if err != nil {
		t.Fatalf("%v: %v", keys, err)
	}
	return compiled
}

// flatten follows references and allOf. One that leads out of the document gives
// no properties: those schemas are closed, and have their own tests.
func (doc *openAPI) flatten(s schema) schema {
	if s.Ref != "" {
		return doc.flatten(doc.Components.Schemas[strings.TrimPrefix(s.Ref, "#/components/schemas/")])
	}
	s.Properties = maps.Clone(s.Properties)
	for _, part := range s.AllOf {
		part = doc.flatten(part)
		maps.Copy(s.Properties, part.Properties)
		s.Required = slices.Concat(s.Required, part.Required)
	}
	return s
}

// noneUndeclared is stricter than the document, which leaves room for later fields.
func (doc *openAPI) noneUndeclared(t *testing.T, place string, s schema, value any) {
	t.Helper()
	s = doc.flatten(s)
	if items, isList := value.([]any); isList && s.Items != nil {
		for _, item := range items {
			doc.noneUndeclared(t, place, *s.Items, item)
		}
	}
	if fields, isObject := value.(map[string]any); isObject && s.Properties != nil {
		for name, field := range fields {
			if _, declared := s.Properties[name]; !declared {
				t.Errorf("%s has the undeclared field %s", place, name)
			}
			doc.noneUndeclared(t, place+" "+name, s.Properties[name], field)
		}
	}
}

// sameFields reaches the optional fields that no answer above happens to hold.
func (doc *openAPI) sameFields(t *testing.T, s schema, goType reflect.Type) {
	t.Helper()
	for s = doc.flatten(s); s.Items != nil; s = doc.flatten(*s.Items) {
		goType = goType.Elem()
	}
	if s.Properties == nil {
		return
	}
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	required, declared := map[string]bool{}, map[string]bool{}
	for _, field := range reflect.VisibleFields(goType) {
		if name, options, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			required[name] = options == ""
			doc.sameFields(t, s.Properties[name], field.Type)
		}
	}
	for name := range s.Properties {
		declared[name] = slices.Contains(s.Required, name)
	}
	if diff := cmp.Diff(required, declared); diff != "" {
		t.Errorf("the fields of %s, and whether each is required (-code +document):\n%s", goType, diff)
	}
}
