package plan

import (
	"testing"

	"github.com/indexpacer/indexpacer/shared/request"
)

func TestRequestsTogetherHaveThePriorityOfTheHighestInAnyOrder(t *testing.T) {
	priorities := []request.Priority{"", request.Low, request.Normal, request.High}
	for _, rule := range priorities {
		rankOf := func(demand ...Batch) int {
			b := newBench(Rule{Match: "a", Priority: rule})
			b.indexer("a").Demand = demand
			return b.snapshot().claims(b.now)[0].rank
		}
		for _, first := range priorities {
			for _, second := range priorities {
				a, b := BatchOf(request.Request{Priority: first}, midnight), BatchOf(request.Request{Priority: second}, midnight)
				want := max(rankOf(a), rankOf(b))
				if a.Merge(b) != b.Merge(a) || rankOf(a.Merge(b)) != want || rankOf(a, b) != want {
					t.Errorf("under %q, %q and %q rank %d merged and %d apart, want %d", rule, first, second, rankOf(a.Merge(b)), rankOf(a, b), want)
				}
			}
		}
	}
}
