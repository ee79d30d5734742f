package simulate

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheBillRoundsUpAndScalesToAMonth(t *testing.T) {
	var m meter
	m.endInvocation(2)
	for range 51 {
		m.call(&m.TableCalls, tableLatency)
	}
	m.endInvocation(0)
	_, _ = m.Write(make([]byte, 200))

	const (
		dollars = 21*0.5*0.000026 + 20*0.40/1e6 + 510*0.00036/1e4 + 820_800*0.0044/1e4 + 43_260*0.05/1e6
		logs    = 10 * (200 + 1000) * 2.30 / 1e9
	)
	want := &Bill{
		Invocations: 20, Billed: 21, TableCalls: 510, LeaseCalls: 820_800, BusCalls: 43_260, LogBytes: 2000, LogLines: 10,
		Dollars: dollars, LogDollars: logs, AlertDollars: 1.30, TotalDollars: dollars + logs + 1.30,
	}
	near := func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }
	if diff := cmp.Diff(want, m.monthly(3*day), cmp.Comparer(near), cmp.Comparer(func(a, b Seconds) bool { return near(float64(a), float64(b)) })); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
