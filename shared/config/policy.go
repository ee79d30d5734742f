package config

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/request"
)

// MaxPolicyBytes is the largest policy file.
const MaxPolicyBytes = 1 << 20

// ReadPolicy reads and checks a policy file, in YAML or JSON. Its error has a
// line for each fault, with the fault's place in the file.
func ReadPolicy(r io.Reader) (plan.Policy, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxPolicyBytes+1))
	if err != nil {
		return plan.Policy{}, err
	}
	if len(data) > MaxPolicyBytes {
		return plan.Policy{}, fmt.Errorf("the policy is larger than %d MB", MaxPolicyBytes>>20)
	}
	text, err := request.Text(data)
	if err != nil {
		return plan.Policy{}, err
	}
	root, err := parseDocument(text)
	if err != nil {
		return plan.Policy{}, err
	}
	var policy plan.Policy
	decoder := policyDecoder{lines: map[string]int{}}
	if root.Kind == yaml.SequenceNode {
		decoder.value(root, reflect.ValueOf(&policy.Rules).Elem(), "rules")
	} else {
		decoder.value(root, reflect.ValueOf(&policy).Elem(), "")
	}
	if len(decoder.faults) == 0 {
		decoder.place(policy.Check())
	}
	if len(decoder.faults) > 0 {
		return plan.Policy{}, errors.Join(decoder.faults...)
	}
	return policy, nil
}

func parseDocument(text string) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			// A failed download or a wrong pipe must not wipe the stored policy.
			return nil, errors.New(`the policy is empty: to clear every rule, write "rules: []"`)
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(text, err)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("line %d: a second document begins, and a policy is one", document.Line)
		default:
			root = document.Content[0]
		}
	}
}

// commonSlips are what the YAML library reports without naming the cause.
var commonSlips = []struct {
	form   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`(?im)^[ \t-]*match *: *[*{]`), "put a pattern that begins with * or { in quotes"},
	{regexp.MustCompile(`\x{a0}`), "replace the no-break space with an ordinary one"},
	{regexp.MustCompile(`(?m)^ *\t+ *[\w-]`), "indent with spaces, not tabs"},
	{regexp.MustCompile("(?m)^[ \t]*(//|```)"), "remove this line, or begin it with #"},
}

func syntaxError(text string, err error) error {
	for _, slip := range commonSlips {
		if at := slip.form.FindStringIndex(text); at != nil {
			return fmt.Errorf("line %d: %s", strings.Count(text[:at[0]], "\n")+1, slip.advice)
		}
	}
	return fmt.Errorf("not YAML or JSON: %.200s", strings.TrimPrefix(err.Error(), "yaml: "))
}
