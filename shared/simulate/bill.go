package simulate

import (
	"fmt"
	"time"
)

const month = 30 * day

// List prices in dollars, with no free grant. docs/simulator.md gives their sources.
const (
	pricePerGBSecond     = 0.000026
	pricePerExecution    = 0.40 / 1e6
	pricePerTableCall    = 0.00036 / 1e4
	pricePerLeaseCall    = 0.0044 / 1e4
	pricePerBusCall      = 0.05 / 1e6
	pricePerLogByte      = 2.30 / 1e9
	pricePerLogRule      = 0.50 // run every 15 minutes or less often
	pricePerMetricSeries = 0.10
)

// What the default deployment pays for. The tests in infra hold the template to these.
const (
	InstanceMB   = 512
	LogRules     = 2
	MetricSeries = 3
)

// What the Functions host does in a month by itself, with sample and dispatch on
// an instance each. One renews the host's lease, the other tries for it, and the
// timer renews its own. A receive from a quiet queue times out after a minute.
const (
	leaseCalls   = int(month/(12*time.Second) + month/(5*time.Second) + month/(30*time.Second))
	idleReceives = int(month / time.Minute)
)

// bytesAroundALine is what a line is assumed to gain when stored: the handler's
// own fields, the columns of Application Insights, and a second copy of the line
// among its properties. The host's own records are off in host.json.
const bytesAroundALine = 1000

// Bill is what the default deployment uses in 30 days like those of the trace.
type Bill struct {
	Invocations int     `json:"invocations"`
	Billed      Seconds `json:"billed_s"`
	TableCalls  int     `json:"table_calls"`
	LeaseCalls  int     `json:"lease_calls"`
	BusCalls    int     `json:"bus_calls"`
	// SearchCalls are counted but not priced.
	SearchCalls int `json:"search_calls"`
	LogBytes    int `json:"log_bytes"`
	LogLines    int `json:"log_lines"`
	// Dollars is for the functions, storage and queue. TotalDollars adds the other two.
	Dollars      float64 `json:"dollars"`
	LogDollars   float64 `json:"log_dollars"`
	AlertDollars float64 `json:"alert_dollars"`
	TotalDollars float64 `json:"total_dollars"`
}

// monthly scales what was counted over a period, and prices it.
func (m *meter) monthly(period time.Duration) *Bill {
	b, scale := m.Bill, float64(month)/float64(period)
	for _, count := range []*int{&b.Invocations, &b.TableCalls, &b.BusCalls, &b.SearchCalls, &b.LogBytes, &b.LogLines} {
		*count = int(float64(*count) * scale)
	}
	b.Billed *= Seconds(scale)
	b.LeaseCalls = leaseCalls
	b.BusCalls += idleReceives

	b.Dollars = float64(b.Billed)*InstanceMB/1024*pricePerGBSecond + float64(b.Invocations)*pricePerExecution +
		float64(b.TableCalls)*pricePerTableCall + float64(b.LeaseCalls)*pricePerLeaseCall + float64(b.BusCalls)*pricePerBusCall
	b.LogDollars = float64(b.LogBytes+bytesAroundALine*b.LogLines) * pricePerLogByte
	b.AlertDollars = LogRules*pricePerLogRule + MetricSeries*pricePerMetricSeries
	b.TotalDollars = b.Dollars + b.LogDollars + b.AlertDollars
	return &b
}

// Describe gives the bill in a sentence.
func (b *Bill) Describe() string {
	return fmt.Sprintf("The app would cost $%.2f a month: $%.2f for %d invocations and their calls, $%.2f for logs and $%.2f for alerts.",
		b.TotalDollars, b.Dollars, b.Invocations, b.LogDollars, b.AlertDollars)
}
