package config_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/request"
)

const cleanPolicy = `headroomPercent: 2.5
rules:
  - match: '{tenant}-docs'
    priority: high
    weight: 2
    dailyCap: 1h30m
    lookback: 0s
  - match: '*'
    tenant: rest
    runsAtOnce: 3
    longestWait: 24h
`

var wantPolicy = plan.Policy{HeadroomPercent: new(2.5), Rules: []plan.Rule{
	{Match: "{tenant}-docs", Priority: request.High, Weight: 2, DailyCap: plan.Duration(90 * time.Minute), Lookback: new(plan.Duration(0))},
	{Match: "*", Tenant: "rest", RunsAtOnce: 3, LongestWait: plan.Duration(24 * time.Hour)},
}}

var spellingsOfPolicy = map[string]string{
	"clean":   cleanPolicy,
	"Notepad": "\ufeff" + strings.ReplaceAll(cleanPolicy, "\n", " \r\n\r\n"),
	"framed":  "# our tenants\n---\n" + cleanPolicy + "  -\n---\n",
	"as typed": `Headroom_Percent: 2.5 %
RULES:
- {Match: " {Tenant}-Docs", PRIORITY: High, weight: "2", daily cap: PT90M, look-back: 0, spacing: 0}
- {match: "*", tenant: Rest, runs_at_once: 3.0, longest-wait: 1 day, weight: }
`,
	"JSON": "{\n\t\"$schema\": \"x\",\n\t\"headroomPercent\":2.5,\n\t\"rules\":[\n\t\t" +
		`{"match":"{tenant}-docs","priority":"high","weight":2,"dailyCap":"1h30m0s","lookback":"0s","tenant":null},` +
		`{"match":"*","tenant":"rest","runsAtOnce":3,"longestWait":"1d"}]}`,
}

func TestReadPolicyAccepts(t *testing.T) {
	for name, text := range spellingsOfPolicy {
		got, err := config.ReadPolicy(strings.NewReader(text))
		if diff := cmp.Diff(wantPolicy, got); diff != "" || err != nil {
			t.Errorf("%s: error %v, policy (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestReadPolicyTakesABareListWithMerges(t *testing.T) {
	got, err := config.ReadPolicy(strings.NewReader("- &gold {match: a, weight: 4, priority: high}\n- {match: b, <<: *gold, weight: 2}\n"))
	want := []plan.Rule{{Match: "a", Weight: 4, Priority: request.High}, {Match: "b", Weight: 2, Priority: request.High}}
	if diff := cmp.Diff(want, got.Rules); diff != "" || err != nil {
		t.Errorf("error %v, rules (-want +got):\n%s", err, diff)
	}
}

const oneRule = "rules:\n  - match: a\n    "

var faultyPolicies = map[string]string{
	"":                                    "empty",
	"# nothing\n---\n":                    "empty",
	"hello":                               "line 1: expected keys",
	"rule: []":                            `line 1: unknown key "rule": the keys here are headroomPercent, `,
	"rules:\n  match: a":                  "line 2: rules must be a list",
	"rules: []\n---\nrules: []":           "line 2: a second document",
	"rules:\n\t- match: a":                "line 2: indent with spaces",
	"headroomPercent:\u00a01\nrules: []":  "line 1: replace the no-break space",
	"// ours\n{\"rules\": []}":            "line 1: remove this line",
	"rules:\n  - match: 'a":               "not YAML or JSON: line 2",
	"rules:\n  - match: *-prod":           "line 2: put a pattern that begins with * or { in quotes",
	"rules:\n  - match: {tenant}-x":       "line 2: put a pattern",
	"rules:\n  - match: {tenant}":         "line 2: match must be a single value",
	"rules:\n  - match: a\n  - weight: 2": "line 3: match must be",
	"- &a {<<: *a}":                       "line 1: expected keys",
	"headroomPercent: 100":                "line 1: headroomPercent must be",
	oneRule + "wieght: 2":                 `line 3: unknown key "wieght"`,
	oneRule + "Match: b":                  `line 3: "Match" is set already, on line 2`,
	oneRule + "weight: -1":                "line 3: weight must be",
	oneRule + "weight: 1,5":               `line 3: weight: "1,5" is not a number`,
	oneRule + "weight: NaN":               "is not a number",
	oneRule + "runsAtOnce: 1.5":           "line 3: runsAtOnce: \"1.5\" is not a whole number",
	oneRule + "dailyCap: 0":               "line 3: dailyCap: must be above 0",
	oneRule + "dailyCap: 90":              `line 3: dailyCap: "90" is not a length of time`,
	oneRule + "priority: urgent":          "line 3: priority must be",
	oneRule + "x: 1\n    y: 2":            "\nline 4: unknown key",
}

func TestReadPolicyPlacesEachFault(t *testing.T) {
	for text, want := range faultyPolicies {
		if _, err := config.ReadPolicy(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error = %v, want one with %q", text, err, want)
		}
	}
}

func TestReadPolicyRefusesPastItsLimits(t *testing.T) {
	for want, text := range map[string]string{
		"larger than 1 MB": strings.Repeat("#", config.MaxPolicyBytes+1),
		"at most 1000":     strings.Repeat("- match: a\n", plan.MaxRules+1),
		"max depth":        strings.Repeat("[", 100_000),
	} {
		if _, err := config.ReadPolicy(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one with %q", err, want)
		}
	}
}

func TestFormatPolicy(t *testing.T) {
	for want, policy := range map[string]plan.Policy{cleanPolicy: wantPolicy, "rules: []\n": {}} {
		if got, err := config.FormatPolicy(policy); string(got) != want || err != nil {
			t.Errorf("error %v, text:\n%s\nwant:\n%s", err, got, want)
		}
	}
}

func FuzzReadPolicy(f *testing.F) {
	for _, text := range spellingsOfPolicy {
		f.Add(text)
	}
	for text := range faultyPolicies {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		policy, err := config.ReadPolicy(strings.NewReader(text))
		if err != nil {
			return
		}
		shown, err := config.FormatPolicy(policy)
		if err != nil {
			t.Fatal(err)
		}
		again, err := config.ReadPolicy(bytes.NewReader(shown))
		if diff := cmp.Diff(policy, again); diff != "" || err != nil {
			t.Fatalf("%s\nreads back with error %v and difference:\n%s", shown, err, diff)
		}
	})
}

func TestABlobPrefixKeepsItsLetterCase(t *testing.T) {
	policy, err := config.ReadPolicy(strings.NewReader(`[{match: "{Tenant}-Docs", Blob Prefix: "uploads/{Tenant}/Contracts/"}]`))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, policy.Rules[0].BlobPrefix, "uploads/{tenant}/Contracts/")
}
