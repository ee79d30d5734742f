package simulate

import (
	"context"
	"time"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/search"
)

// Assumed latencies. An invocation is taken to make its calls one by one.
const (
	tableLatency  = 20 * time.Millisecond
	searchLatency = 100 * time.Millisecond
	busLatency    = 30 * time.Millisecond
)

const (
	leastBilled = time.Second
	billingStep = 100 * time.Millisecond
	rowsPerPage = 1000
	// busCallsPerMessage are its sending, receiving and completing.
	busCallsPerMessage = 3
)

// meter counts what the engine does.
type meter struct {
	Bill
	// elapsed is how long the current invocation has taken.
	elapsed time.Duration
}

func (m *meter) call(count *int, latency time.Duration) {
	*count++
	m.elapsed += latency
}

func (m *meter) endInvocation(messages int) {
	m.Invocations++
	m.BusCalls += messages * busCallsPerMessage
	m.Billed += Seconds(max(leastBilled, (m.elapsed + billingStep - 1).Truncate(billingStep)).Seconds())
	m.elapsed = 0
}

// Write counts log output.
func (m *meter) Write(line []byte) (int, error) {
	m.LogBytes += len(line)
	m.LogLines++
	return len(line), nil
}

type meteredStore struct {
	store ledger.Store
	meter *meter
}

func (s meteredStore) count() { s.meter.call(&s.meter.TableCalls, tableLatency) }

func (s meteredStore) Get(ctx context.Context, in ledger.Partition, key string) (ledger.Row, error) {
	s.count()
	return s.store.Get(ctx, in, key)
}

func (s meteredStore) Scan(ctx context.Context, in ledger.Partition, query ledger.Query) ([]ledger.Row, error) {
	rows, err := s.store.Scan(ctx, in, query)
	for range 1 + len(rows)/rowsPerPage {
		s.count()
	}
	return rows, err
}

func (s meteredStore) Write(ctx context.Context, in ledger.Partition, write ledger.Write) (string, error) {
	s.count()
	return s.store.Write(ctx, in, write)
}

type meteredSearch struct {
	service search.Service
	meter   *meter
}

func (s meteredSearch) counted() search.Service {
	s.meter.call(&s.meter.SearchCalls, searchLatency)
	return s.service
}

func (s meteredSearch) Now() (time.Time, bool) { return s.service.Now() }

func (s meteredSearch) Offset() time.Duration { return s.service.Offset() }

func (s meteredSearch) Runtime(ctx context.Context) (search.Runtime, error) {
	return s.counted().Runtime(ctx)
}

func (s meteredSearch) Indexer(ctx context.Context, name string) (search.Indexer, error) {
	return s.counted().Indexer(ctx, name)
}

func (s meteredSearch) Indexers(ctx context.Context) ([]search.Indexer, error) {
	return s.counted().Indexers(ctx)
}

func (s meteredSearch) Status(ctx context.Context, name string) (search.Status, error) {
	return s.counted().Status(ctx, name)
}

func (s meteredSearch) Run(ctx context.Context, name string) error {
	return s.counted().Run(ctx, name)
}
