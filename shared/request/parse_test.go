package request_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/indexpacer/indexpacer/shared/request"
)

type requests = []request.Request

func named(names ...string) requests {
	list := make(requests, len(names))
	for i, name := range names {
		list[i].Indexer = name
	}
	return list
}

var acceptedMessages = []struct {
	name, body string
	want       requests
}{
	{"plain", `{"indexer": "tenant-42"}`, named("tenant-42")},
	{
		"every field", `{"indexer":"a","id":"https://x/y z.pdf","documents":12,"priority":"high","service":"contoso"}`,
		requests{{Indexer: "a", ID: "https://x/y z.pdf", Documents: 12, Priority: request.High, Service: "contoso"}},
	},
	{
		"case and spaces", `{" INDEXER":" Tenant-42 ","Id":" Ab ","Documents":" 12","PRIORITY":"Low ","Service":"Contoso"}`,
		requests{{Indexer: "tenant-42", ID: "Ab", Documents: 12, Priority: request.Low, Service: "contoso"}},
	},
	{"BOM and CRLF", "\ufeff{\r\n\"indexer\": \"a\"\r\n}\r\n", named("a")},
	{"UTF-16", "\xff\xfea\x00b\x00\r\x00\n\x00", named("ab")},
	{"null and unknown fields", `{"indexer":"a","id":null,"priority":null,"documents":null,"x":{"indexer":"b"},"type":[1]}`, named("a")},
	{"numbers for text", `{"indexer":42,"id":12345678901234567890}`, requests{{Indexer: "42", ID: "12345678901234567890"}}},
	{"a key twice, with one meaning", `{"indexer":"a","Indexer":"a","INDEXER":null}`, named("a")},
	{"bare", " Tenant_42\n", named("tenant_42")},
	{"pasted", "\u200btenant-42\u00a0", named("tenant-42")},
	{"quoted", `"tenant-42"`, named("tenant-42")},
	{"quoted by cmd.exe", `'tenant-42'`, named("tenant-42")},
	{"serialised twice", `"{\"indexer\":\"a\"}"`, named("a")},
	{"array", `[{"indexer":"a"}, "B", null]`, named("a", "b")},
	{"JSON Lines", "{\"indexer\":\"a\"}\n{\"indexer\":\"b\"}\n", named("a", "b")},
	{"brackets in text", `{"indexer":"a","x":"\"` + strings.Repeat("[", 99) + `"}`, named("a")},
	{"deepest", `{"indexer":"a","x":` + nested(request.MaxNesting-1) + `}`, named("a")},
	{"longest name", strings.Repeat("a", 128), named(strings.Repeat("a", 128))},
	{"longest id", `{"indexer":"a","id":"` + strings.Repeat("é", 1024) + `"}`, requests{{Indexer: "a", ID: strings.Repeat("é", 1024)}}},
}

var refusedMessages = []struct{ name, body, want string }{
	{"empty", " \r\n", "empty"},
	{"null", "null", "empty"},
	{"empty array", "[]", "empty array"},
	{"nulls", "[null]", "only nulls"},
	{"no indexer", `{"indexr":"a"}`, `no "indexer" field`},
	{"null indexer", `{"indexer":null}`, "name is empty"},
	{"list for a name", `{"indexer":["a"]}`, "not a list: for several, send an array"},
	{"list for an id", `{"indexer":"a","id":[1]}`, "id must be text, not a list"},
	{"object for an id", `{"indexer":"a","id":{"sig":"x"}}`, "id must be text, not an object"},
	{"truth for a priority", `{"indexer":"a","priority":true}`, "priority must be text, not true"},
	{"two indexers", `{"indexer":"a","Indexer":"b"}`, `twice, as "a" and as "b"`},
	{"a quote for OData", `{"indexer":"a') or ('"}`, `holds '\''`},
	{"a path", "../a", "holds '.'"},
	{"an escape code", "a\x1b[2J", `holds '\x1b'`},
	{"the Kelvin sign, which lowers to k", "\u212a", `holds '\u212a'`},
	{"not text", "\xc3\x28", "holds"},
	{"a stray secret", "password=hunter2", `neither JSON nor a name: indexer name "password="... holds`},
	{"leading dash", "-a", "must begin with"},
	{"long name", strings.Repeat("a", 129), "limit is 128"},
	{"long id", `{"indexer":"a","id":"` + strings.Repeat("x", 1025) + `"}`, "limit is 1024"},
	{"priority", `{"indexer":"a","priority":"urgent"}`, `"urgent" is not high, normal or low`},
	{"service URL", `{"indexer":"a","service":"https://x.example"}`, "never a URL"},
	{"syntax", "{\n \"indexer\": a}", "line 2, column 13"},
	{"syntax in a later value", "{\"indexer\":\"a\"}\n{\"indexer\":\"b\"}\n{x}", "line 3, column 2"},
	{"cut short", `[{"indexer":"a"},`, "ends too soon"},
	{"array in an array", `[["a"]]`, "or a name"},
	{"too deep", `{"indexer":"a","x":` + nested(request.MaxNesting) + `}`, "more than 32 levels"},
	{"too many", `[` + strings.Repeat(`"a",`, request.MaxRequests) + `"a"]`, "more than 5000 requests"},
	{"too large", "a" + strings.Repeat(" ", request.MaxMessageBytes), "larger than 256 KB"},
	{"Event Grid", `[{"eventType":"Microsoft.Storage.BlobCreated","id":"1"}]`, "the storage event has no data.url"},
	{"CloudEvent", `{"specversion":"1.0","type":"Contoso.Order"}`, `type "Contoso.Order" is not from a storage account`},
	{"half a rename", `{"eventType":"Microsoft.Storage.BlobRenamed","data":{"sourceUrl":"https://a.b/c/d"}}`, "no data.destinationUrl"},
	{"event of no URL", `{"eventType":"Microsoft.Storage.BlobDeleted","data":{"url":"c/d"}}`, "data.url: not a blob's URL"},
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("error = %v, want one with %q", err, part)
	}
}

func wantRequests(t *testing.T, got requests, err error, want requests) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("requests (-want +got):\n%s", diff)
	}
}

func TestParseAccepts(t *testing.T) {
	for _, c := range acceptedMessages {
		t.Run(c.name, func(t *testing.T) {
			got, err := request.Parse([]byte(c.body))
			wantRequests(t, got, err, c.want)
		})
	}
}

func TestParseRefuses(t *testing.T) {
	for _, c := range refusedMessages {
		t.Run(c.name, func(t *testing.T) {
			got, err := request.Parse([]byte(c.body))
			wantError(t, err, c.want)
			if len(got) > 0 {
				t.Errorf("also returned %v", got)
			}
		})
	}
}

func TestNoHintLosesARequest(t *testing.T) {
	for hint, want := range map[string]int{
		`12`: 12, `"12"`: 12, `12.0`: 12, `1.2e3`: 1200, `0.2`: 1, `"1,200"`: 1200, `"1.200.000"`: 1_200_000, `"1 200"`: 1200,
		`1.500`: 2, `"１２"`: 12, `1e18`: request.MaxDocuments, `1e999`: request.MaxDocuments,
		`0`: 0, `""`: 0, `null`: 0,
	} {
		t.Run(hint, func(t *testing.T) {
			got, err := request.Parse([]byte(`{"indexer":"a","documents":` + hint + `}`))
			wantRequests(t, got, err, requests{{Indexer: "a", Documents: want}})
		})
	}
	for _, hint := range []string{`-5`, `"NaN"`, `"infinity"`, `"+Inf"`, `"0x1p4"`, `"many"`, `true`, `[1]`} {
		t.Run(hint, func(t *testing.T) {
			got, err := request.Parse([]byte(`{"indexer":"a","documents":` + hint + `}`))
			wantRequests(t, got, err, requests{{Indexer: "a", BadHint: `"` + strings.Trim(hint, `"`) + `"`}})
		})
	}
}

func TestBadItemsSpareTheGoodOnes(t *testing.T) {
	got, err := request.Parse([]byte(`["a", {}, "b", true, "?", "!", "*"]`))
	wantRequests(t, got, nil, named("a", "b"))
	wantError(t, err, `item 2: the object has no "indexer" field; item 4:`)
	wantError(t, err, "; and 2 more")
}

// checkResult holds what is true of any input: it gives requests that survive
// being sent again, or an error that is short and safe to print.
func checkResult(t *testing.T, input []byte, got requests, err error) {
	t.Helper()
	// Only an event, which is an object, may be passed over.
	if err == nil && len(got) == 0 && !bytes.ContainsAny(input, `{\`) {
		t.Fatal("neither a request nor an error")
	}
	if err != nil && (len(err.Error()) > 4096 || strings.ContainsFunc(err.Error(), unicode.IsControl)) {
		t.Fatalf("unsafe error %q", err)
	}
	for _, one := range got {
		if one.Blob != nil {
			checkBlob(t, one)
			continue
		}
		body, _ := json.Marshal(one)
		again, err := request.Parse(body)
		wantRequests(t, again, err, requests{one})
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range acceptedMessages {
		f.Add([]byte(c.body))
	}
	for _, c := range refusedMessages {
		f.Add([]byte(c.body[:min(len(c.body), 200)]))
	}
	for i, c := range storageEvents {
		f.Add(fmt.Appendf(nil, eventSchemas[i%len(eventSchemas)], c.kind, c.data))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		got, err := request.Parse(body)
		checkResult(t, body, got, err)
	})
}

func BenchmarkParse(b *testing.B) {
	const item = `{"indexer":"tenant-42","id":"upload-7f3a","documents":12}`
	for _, count := range []int{1, 4000} {
		body := []byte("[" + strings.Repeat(item+",", count-1) + item + "]")
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := request.Parse(body); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
