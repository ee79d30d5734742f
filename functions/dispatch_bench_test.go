package functions_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/functions"
	"github.com/indexpacer/indexpacer/functions/apptest"
	"github.com/indexpacer/indexpacer/functions/dispatch"
	"github.com/indexpacer/indexpacer/shared/request"
)

func BenchmarkFullBatch(b *testing.B) {
	names := make([]string, 1000)
	for i := range names {
		names[i] = fmt.Sprint("tenant-", i%50)
	}
	app, envelope := apptest.Start(b, names...), batch(names...)
	for b.Loop() {
		call(b, app, "POST /dispatch", envelope).wantDone()
	}
}

// BenchmarkLargeBatch reports the most heap in use. The messages have one id, so
// that the memory store's receipts stay out of it.
func BenchmarkLargeBatch(b *testing.B) {
	names := make([]string, request.MaxRequests)
	for i := range names {
		names[i] = fmt.Sprint("tenant-", i%50)
	}
	for _, c := range []struct{ name, body string }{
		{"256 KB each", `{"indexer":"tenant-1","payload":"` + strings.Repeat("a", request.MaxMessageBytes-100) + `"}`},
		{"5,000 requests each", `["` + strings.Join(names, `","`) + `"]`},
	} {
		b.Run(c.name, func(b *testing.B) {
			handler, peak := functions.App{Fleet: apptest.Start(b, names[:50]...).Engine}, uint64(0)
			for b.Loop() {
				answer := httptest.NewRecorder()
				call := httptest.NewRequest(http.MethodPost, "/dispatch", fullBatchOf(c.body))
				peak = max(peak, peakHeap(func() { handler.ServeHTTP(answer, call) }))
				if answer.Code != http.StatusOK {
					b.Fatal(answer.Body)
				}
			}
			b.ReportMetric(float64(peak)/1e6, "peak-heap-MB")
		})
	}
}

// fullBatchOf streams an envelope without holding it.
func fullBatchOf(body string) io.Reader {
	element := `,\"` + base64.StdEncoding.EncodeToString([]byte(body)) + `\"`
	times := `\"` + apptest.Noon.Format(time.RFC3339) + `\"`
	var pieces []io.Reader
	for _, text := range slices.Concat(
		[]string{`{"Data":{"messages":"[`, element[1:]}, slices.Repeat([]string{element}, dispatch.MaxBatch-1),
		[]string{`]"},"Metadata":{"EnqueuedTimeArray":"[`, times, strings.Repeat(","+times, dispatch.MaxBatch-1), `]"}}`},
	) {
		pieces = append(pieces, strings.NewReader(text))
	}
	return io.MultiReader(pieces...)
}

func peakHeap(work func()) (peak uint64) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for ticks := time.Tick(time.Millisecond); ; {
		metrics.Read(heap)
		peak = max(peak, heap[0].Value.Uint64())
		select {
		case <-done:
			return peak
		case <-ticks:
		}
	}
}
