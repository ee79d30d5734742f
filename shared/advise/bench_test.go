package advise_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/shared/advise"
)

// siteWithHistories has 50 runs of each indexer.
func siteWithHistories(b *testing.B, indexers int) *site {
	s := newSite(b, indexers, nil)
	s.RemoveQuota()
	for range 50 {
		for i := range indexers {
			_ = s.RunOutside(fmt.Sprint("t", i))
		}
		s.elapsed.Add(int64(3 * time.Hour))
	}
	s.SetQuota(day)
	return s
}

// limiter answers after a delay, and refuses calls past a number in each second.
type limiter struct {
	perSecond int

	mu       sync.Mutex
	calls    map[int64]int
	admitted int
}

func (l *limiter) admit() bool {
	const latency = 50 * time.Millisecond
	defer time.Sleep(latency)
	l.mu.Lock()
	defer l.mu.Unlock()
	second := time.Now().Unix()
	if l.calls[second]++; l.calls[second] > l.perSecond {
		return false
	}
	l.admitted++
	return true
}

// BenchmarkAdvice gives, for a limited service, the time that its limit alone demands.
func BenchmarkAdvice(b *testing.B) {
	for _, indexers := range []int{1000, 3000} {
		for _, perSecond := range []int{0, 30, 100, 500} {
			b.Run(fmt.Sprintf("indexers=%d/limit=%d", indexers, perSecond), func(b *testing.B) {
				s, limit := siteWithHistories(b, indexers), &limiter{perSecond: perSecond, calls: map[int64]int{}}
				if perSecond > 0 {
					s.admit = limit.admit
				}
				for b.Loop() {
					if report := advise.Judge(s.read(b, advise.Scope{})); report.Examined != indexers {
						b.Fatal(report.Notes)
					}
				}
				b.ReportMetric(float64(s.calls.Load())/float64(b.N), "calls/op")
				if perSecond > 0 {
					b.ReportMetric(float64(limit.admitted)/float64(perSecond*b.N), "least-s/op")
				}
			})
		}
	}
}
