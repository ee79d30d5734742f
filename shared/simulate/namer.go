package simulate

import (
	"slices"
	"strings"

	"github.com/indexpacer/indexpacer/shared/plan"
)

// namer names made-up tenants so that a policy treats them like real ones.
type namer struct {
	rules []plan.Rule
	terms func(indexer string) plan.Terms
}

func newNamer(policy *plan.Policy) namer {
	if policy == nil {
		policy = &plan.Policy{}
	}
	return namer{policy.Rules, policy.Resolver(plan.Defaults{})}
}

// pattern is the match of a rule that could apply to another indexer too, or "".
func (n namer) pattern(rule int) string {
	if rule == 0 || !strings.ContainsAny(n.rules[rule-1].Match, "*{") {
		return ""
	}
	return n.rules[rule-1].Match
}

// copyOf puts the mark as late in the name as keeps its rule. Under {tenant} it
// ends the tenant's name, so that all of one tenant's copies are one new tenant.
func (n namer) copyOf(name, mark string) string {
	original := n.terms(name)
	pattern := n.pattern(original.Rule)
	for at := len(name); at > 0 && pattern != ""; at-- {
		candidate := name[:at] + mark + name[at:]
		terms := n.terms(candidate)
		if terms.Rule == original.Rule && (terms.Tenant == original.Tenant+mark || !strings.Contains(pattern, "{")) {
			return candidate
		}
	}
	return name + mark
}

// Newcomer names the indexer of a new tenant. It falls under the rule of the
// policy, which may be nil, that most of the trace's indexers do.
func (t Trace) Newcomer(policy *plan.Policy) string {
	n := newNamer(policy)
	byRule := make([][]string, 1+len(n.rules))
	for _, name := range t.Indexers() {
		rule := n.terms(name).Rule
		byRule[rule] = append(byRule[rule], name)
	}
	most := slices.MaxFunc(byRule, func(a, b []string) int { return len(a) - len(b) })
	return n.copyOf(most[0], "-newcomer")
}
