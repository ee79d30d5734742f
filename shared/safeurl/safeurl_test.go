package safeurl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/indexpacer/indexpacer/shared/safeurl"
)

func TestParseTidies(t *testing.T) {
	for text, want := range map[string]string{
		"A.Example/":             "https://a.example",
		"HTTPS://a.example/Path": "https://a.example/Path",
		"LOCALHOST:7071":         "http://localhost:7071",
		"[::1]:1":                "http://[::1]:1",
		"https://127.0.0.1":      "https://127.0.0.1",
	} {
		if got, err := safeurl.Parse(" " + text + "\n"); err != nil || got.String() != want {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func TestParseRefusesAndQuotesNothing(t *testing.T) {
	for text, want := range map[string]string{
		"http://a.example":            "must begin with https",
		"http://localhost.example":    "must begin with https",
		"http://127.0.0.1.example":    "must begin with https",
		"ftp://localhost":             "must begin with https",
		"https://u:hunter2@a.example": "no password",
		"https://a.example?hunter2":   "no password",
		"https://a.example?":          "or query",
		"https://a.example:hunter2":   "not a URL",
		"hunter2":                     "full host name",
	} {
		_, err := safeurl.Parse(text)
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}
