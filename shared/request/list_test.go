package request_test

import (
	"strings"
	"testing"

	"github.com/indexpacer/indexpacer/shared/request"
)

// listsOfAB all name the indexers a and b.
var listsOfAB = map[string]string{
	"lines":            "a\nb",
	"Notepad":          "\ufeff A \r\n\r\nb\r\n",
	"PowerShell":       "\xff\xfea\x00\r\x00\n\x00b\x00\r\x00\n\x00",
	"old Mac":          "a\rb\r",
	"one line":         "a, b",
	"semicolons":       "a;b;",
	"tabs":             "\ta\tb\n",
	"quoted":           "\"a\",\n 'b'\n",
	"comments":         "# tenants, by size\na\n  # gone: c\nb\n",
	"header":           "Indexer\na\nb\n",
	"title and header": "Tenants to refresh;\n;\nName;Owner\na;Sales, EMEA\n;\nb;\n",
	"both headings":    "Name,Indexer\nContoso Ltd,a\nFabrikam,b\n",
	"Excel":            "sep=;\nowner;indexer\nx;a\ny;b\n",
	"JSON":             `["a", {"indexer": "b"}]`,
}

func TestReadListAccepts(t *testing.T) {
	for name, text := range listsOfAB {
		t.Run(name, func(t *testing.T) {
			got, err := request.ReadList(strings.NewReader(text))
			wantRequests(t, got, err, named("a", "b"))
		})
	}
}

func TestReadListTakesFieldsFromColumns(t *testing.T) {
	got, err := request.ReadList(strings.NewReader("indexer,Documents,priority,id\na,\"1,200\",High,\"x,y\"\nb\n"))
	wantRequests(t, got, err, requests{{Indexer: "a", Documents: 1200, Priority: request.High, ID: "x,y"}, {Indexer: "b"}})
}

func TestReadListRefusesTheWhole(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "names no indexer",
		"indexer\n":                         "names no indexer",
		"a\n\nmy tenant\n":                  `line 3: indexer name "my tenant"`,
		"a,12\nb,3\n":                       "line 1 reads as a row of a table",
		"a,12":                              "line 1 reads as a row of a table",
		"tenant,owner\na,sales\n":           "line 1 reads as a row of a table",
		"PK\x03\x04[Content_Types].xml":     "save it as CSV",
		"indexer,documents\na,1\nTotal,1\n": "line 3: the last row reads as a total",
		"a\nindexer\nb\n":                   `"a" on line 1 reads as a name`,
		"a,b\nc,name\nd,e\n":                `"a" on line 1 reads as a name`,
		"a,indexer,b\n":                     "names no indexer",
		"indexer\na,b\n":                    "line 2: 2 cells under a header of 1",
		"indexer,id\na,1\n,2\n":             "line 3: the indexer name is empty",
		`["a", "?"]`:                        "item 2",
		strings.Repeat("a", 9<<20):          "larger than 8 MB",
	} {
		got, err := request.ReadList(strings.NewReader(text))
		wantError(t, err, want)
		if got != nil {
			t.Errorf("%q also gave %v", text, got)
		}
	}
}

func FuzzReadList(f *testing.F) {
	for _, text := range listsOfAB {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := request.ReadList(strings.NewReader(text))
		checkResult(t, []byte(text), got, err)
	})
}
