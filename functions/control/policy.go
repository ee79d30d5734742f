package control

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/pacer"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/words"
)

// ApplyPolicy replaces the policy with the file in the body.
func ApplyPolicy(engine *pacer.Pacer, w http.ResponseWriter, r *http.Request) error {
	policy, err := config.ReadPolicy(r.Body)
	if err != nil {
		return reply.BadRequest(err)
	}
	if !strings.EqualFold(reply.Param(r, "force"), "true") {
		stored, err := engine.Policy(r.Context())
		if err != nil {
			return err
		}
		if names := stranded(stored, policy); len(names) > 0 {
			return reply.NewProblem(http.StatusConflict, fmt.Sprintf(
				`this policy takes the refresh from %s, beginning with %s, which may have no schedule to fall back on. `+
					`Start from "indexpacer policy show", or insist with --force (?force=true)`,
				words.Plural(len(names), "indexer"), strings.Join(names[:min(len(names), 5)], ", ")))
		}
	}
	return reply.Result(w, policy, engine.ApplyPolicy(withActor(r), policy))
}

// stranded lists the indexers that a rule refreshes by name, as adopt's rules
// do, and that the next policy would not refresh.
func stranded(stored, next plan.Policy) (names []string) {
	terms := next.Resolver(plan.Defaults{})
	for _, rule := range stored.Rules {
		if rule.Refresh > 0 && !strings.ContainsAny(rule.Match, "*?{") && terms(rule.Match).Refresh == 0 {
			names = append(names, rule.Match)
		}
	}
	return names
}
