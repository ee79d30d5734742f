package dashboard_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
)

// BenchmarkPage times each step to the end of layout, with every indexer waiting.
// page-cpu-ms is the page's own thread, which other load barely moves.
func BenchmarkPage(b *testing.B) {
	for _, size := range []struct{ indexers, days int }{{3000, 0}, {3000, 30}, {30_000, 30}} {
		b.Run(fmt.Sprintf("%d indexers %d days", size.indexers, size.days), func(b *testing.B) {
			timeSteps(b, crowd(b, size.indexers, size.days).url)
		})
	}
}

func timeSteps(b *testing.B, url string) {
	script := func(text string) func(*browser) {
		return func(tab *browser) { evaluate[int](tab, "{"+text+"; document.body.offsetHeight}") }
	}
	for _, c := range []struct {
		name, view, title string
		step              func(*browser)
	}{
		{"first view", "", "Today", func(tab *browser) {
			tab.do(chromedp.Reload())
			tab.until(`document.querySelector('.plot')?.offsetHeight`)
		}},
		// Each search and each sort replaces all the rows on show.
		{"search", "indexers", "Indexers", script(`const field = document.getElementById('search');
			field.value = field.value === '-1' ? '-2' : '-1';
			field.dispatchEvent(new Event('input'))`)},
		{"sort", "indexers", "Indexers", script(`document.querySelector('.sort').click()`)},
	} {
		b.Run(c.name, func(b *testing.B) {
			tab := open(b, url)
			tab.visit(c.view, c.title)
			_, err := chromedp.Call(tab.ctx, performance.Enable, performance.EnableParams{TimeDomain: performance.EnableTimeDomainThreadTicks})
			must(b, err)
			var seconds float64
			for b.Loop() {
				// A new document counts from zero.
				if c.view != "" {
					seconds -= tab.cpuSeconds()
				}
				c.step(tab)
				seconds += tab.cpuSeconds()
			}
			b.ReportMetric(1000*seconds/float64(b.N), "page-cpu-ms/op")
		})
	}
}

func (b *browser) cpuSeconds() float64 {
	b.tb.Helper()
	result, err := chromedp.Call(b.ctx, performance.GetMetrics, cdp.Empty{})
	must(b.tb, err)
	at := slices.IndexFunc(result.Metrics, func(m *performance.Metric) bool { return m.Name == "TaskDuration" })
	return result.Metrics[at].Value
}
