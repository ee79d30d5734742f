package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/plan"
	"github.com/indexpacer/indexpacer/shared/search"
	"github.com/indexpacer/indexpacer/shared/words"
)

const (
	// probeIndexer is asked to run only once it is known not to exist.
	probeIndexer = "indexpacer-doctor-probe"

	signInFix = `On your own machine, run "az login". In Azure, check that the app has its managed identity.`
	roleFix   = `Give this identity Search Service Contributor on the service; for the app, deploy again with searchRole=contributor. A new role can take ten minutes or more to apply.`
)

func checkSearch(ctx context.Context, service config.Search, credentials config.Credentials) []Finding {
	client, err := service.Client(credentials)
	if err != nil {
		return []Finding{{"endpoint", Failed, err.Error(), signInFix}}
	}
	budget, budgetErr := client.Runtime(ctx)
	if _, answered := client.Now(); !answered && budgetErr != nil && search.StatusOf(budgetErr) == 0 {
		return []Finding{{"endpoint", Failed, budgetErr.Error(), unreachableFix(budgetErr, "SEARCH_ENDPOINT")}}
	}
	findings := []Finding{ok("endpoint", "%s answers", service.Endpoint), checkClock(client)}
	indexers, listErr := client.Indexers(ctx)
	if refused(budgetErr) && refused(listErr) {
		return append(findings, Finding{"sign-in", Failed, budgetErr.Error(), signInRefusedFix(service)})
	}
	findings = append(findings, checkBudget(service, budget, budgetErr)...)
	if listErr != nil {
		return append(findings, searchFailure("read indexers", listErr))
	}
	return append(findings, checkRead(ctx, client, indexers), checkRun(ctx, client), checkSchedules(indexers))
}

func refused(err error) bool {
	return search.StatusOf(err) == http.StatusUnauthorized || search.StatusOf(err) == http.StatusForbidden
}

// unreachableFix is for an error with no answer: the network's, or else the credential's.
func unreachableFix(err error, setting string) string {
	if _, network := errors.AsType[net.Error](err); network {
		return "Check " + setting + ". Behind a private endpoint, the caller needs a route to it and its private DNS zone; the app gets them from the subnet parameter."
	}
	return "Check " + setting + ". If signing in is what failed: " + signInFix
}

// signInRefusedFix lists the causes, since the service's answer is the same for all.
func signInRefusedFix(service config.Search) string {
	const network = " If that is not it, a firewall or a network security perimeter is refusing the caller: add an inbound rule."
	if service.APIKey != "" {
		return "SEARCH_API_KEY must be an admin key, not a query key, and the service must accept keys; unset it to sign in with Entra ID." + network
	}
	return "A new search service accepts only keys. Turn roles on: az search service update --name " + service.Name +
		" --resource-group GROUP --auth-options aadOrApiKey --aad-auth-failure-mode http401WithBearerChallenge. Then check that this identity has a role on the service." + network
}

func searchFailure(check string, err error) Finding {
	fix := "The service is busy or failing. Try again, and look at its health in the Azure portal."
	switch status := search.StatusOf(err); {
	case refused(err):
		fix = roleFix
	case status == http.StatusBadRequest, errors.Is(err, search.ErrNoRuntime):
		fix = "Unset SEARCH_API_VERSION, or set it to a preview that the service knows: 2026-05-01-preview or later."
	case status == 0, status == http.StatusNotFound:
		fix = "Check that SEARCH_ENDPOINT is the search service's own URL, and try again."
	}
	return Finding{check, Failed, err.Error(), fix}
}

func checkClock(client *search.Client) Finding {
	now, _ := client.Now()
	skew := time.Until(now).Abs()
	if skew > plan.ClockMargin {
		return Finding{"clock", Warning, words.Roughly(skew) + " away from the search service's",
			"Runs follow the service's clock, but wake-ups and sign-in follow this machine's. Turn on its time synchronisation."}
	}
	return ok("clock", "within %s of the search service's", plan.ClockMargin)
}

func checkBudget(service config.Search, budget search.Runtime, err error) []Finding {
	switch {
	case search.StatusOf(err) == http.StatusBadRequest, errors.Is(err, search.ErrNoRuntime):
		return []Finding{searchFailure("API version", err)}
	case err != nil:
		return []Finding{searchFailure("read the budget", err)}
	}
	version := ok("API version", "%s reports indexer runtime", cmp.Or(service.APIVersion, search.DefaultAPIVersion))
	// The service's own API does not name its tier.
	quota := ok("tier and quota", "%s a day, as on Serverless and S3 HD; %s left", words.Roughly(budget.Used+budget.Remaining), words.Roughly(budget.Remaining))
	switch {
	case !budget.Limited:
		quota = Finding{quota.Check, Warning, "no quota applies, so this is neither Serverless nor S3 HD", "Requests are served all the same. To hold runtime to a limit, set dailyBudget in the policy."}
	case budget.Remaining <= 0:
		quota = Finding{quota.Check, Warning, "today's quota is spent", "Requests wait until 00:00 UTC. Find what spent it with: indexpacer usage --days 1"}
	}
	return []Finding{version, quota}
}

func checkRead(ctx context.Context, client *search.Client, indexers []search.Indexer) Finding {
	const check = "read indexers"
	if len(indexers) > 0 {
		if _, err := client.Status(ctx, indexers[0].Name); err != nil {
			return searchFailure(check, err)
		}
	}
	return ok(check, "allowed; the service has %s", words.Plural(len(indexers), "indexer"))
}

// checkRun takes a 404 for permission, since a caller without it is refused first.
func checkRun(ctx context.Context, client *search.Client) Finding {
	const check = "run indexers"
	_, err := client.Indexer(ctx, probeIndexer)
	if err == nil {
		return ok(check, "not tried: %s exists, as any name does on the local stand-in", probeIndexer)
	}
	if search.StatusOf(err) == http.StatusNotFound {
		err = client.Run(ctx, probeIndexer)
	}
	if err != nil && search.StatusOf(err) != http.StatusNotFound {
		return searchFailure(check, err)
	}
	return ok(check, "allowed")
}

func checkSchedules(indexers []search.Indexer) Finding {
	var names []string
	for _, ix := range indexers {
		if ix.Scheduled && !ix.Disabled {
			names = append(names, ix.Name)
		}
	}
	if len(names) == 0 {
		return ok("schedules", "no indexer has its own")
	}
	return Finding{"schedules", Warning, fmt.Sprintf("the pacer is bypassed by %s: %s", words.Plural(len(names), "scheduled indexer"), words.FirstFew(names)),
		`See what moving them would do: indexpacer adopt "*"`}
}
