package ledger_test

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/indexpacer/indexpacer/infra/local/azurite/azuritetest"
	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
)

func plant(t *testing.T, store ledger.Store, rows ...ledger.Row) {
	t.Helper()
	for i := range rows {
		rows[i].Revision = 1
	}
	must(store.Write(t.Context(), partition, ledger.Write{Put: rows}))
}

func tree(data []byte) (value any) {
	if err := json.Unmarshal(data, &value); err != nil {
		panic(err)
	}
	return value
}

func TestFieldsOfALaterReleaseSurviveOurWrites(t *testing.T) {
	store := ledger.NewMemory()
	const batch = `{"first":"2027-01-04T11:00:00Z","last":"2027-01-04T11:00:00Z","requests":1,"colour":"red"}`
	plant(t, store,
		row("service", `{"today":{"requests":1,"refunds":2},"big":9007199254740993}`),
		row("indexer|a", `{"name":"a","known":true,"later":[1],"demand":[`+batch+`],"streak":{"failures":2,"luck":0}}`),
		row("mystery", `{}`))
	l := open(store, partition)
	for range 2 {
		ok(t, l.Update(t.Context(), func(tx *ledger.Tx) {
			ask(tx, "a")
			tx.Edit("a").Known = false
		}))
	}

	service := must(store.Get(t.Context(), partition, "service")).Data
	equal(t, `{"big":9007199254740993,"today":{"refunds":2,"requests":3}}`, string(service))
	const asked = `{"first":"2027-01-04T12:00:00Z","last":"2027-01-04T12:00:00Z","requests":1}`
	want := `{"name":"a","later":[1],"demand":[` + batch + `,` + asked + `,` + asked + `],"streak":{"failures":2,"luck":0}}`
	equal(t, tree([]byte(want)), tree(must(store.Get(t.Context(), partition, "indexer|a")).Data))
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	for _, key := range []string{"service", "indexer|a"} {
		store := ledger.NewMemory()
		plant(t, store, row("service", "{}"))
		plant(t, store, ledger.Row{Key: key, Format: ledger.Format + 1, Data: []byte("?")})
		before := must(store.Scan(t.Context(), partition, ledger.Query{}))

		err := open(store, partition).Update(t.Context(), func(tx *ledger.Tx) { ask(tx, "a") })
		if !errors.Is(err, ledger.ErrNewerFormat) || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: got %v", key, err)
		}
		equal(t, before, must(store.Scan(t.Context(), partition, ledger.Query{})))
	}
}

// format1Opens reads rows that the first release wrote. Never edit the fixture:
// if this fails, the change needs a new format and a migration.
func format1Opens(t *testing.T, store ledger.Store, in ledger.Partition) {
	var fixture []struct {
		Table          ledger.Table
		Partition, Key string
		Revision       int64
		At             time.Time
		Data           json.RawMessage
	}
	ok(t, json.Unmarshal(must(os.ReadFile("testdata/format1.json")), &fixture))
	for _, r := range fixture {
		to := ledger.Partition{Table: r.Table, Key: strings.Replace(r.Partition, "contoso", in.Key, 1)}
		must(store.Write(t.Context(), to, ledger.Write{Put: []ledger.Row{{Key: r.Key, Format: 1, Revision: r.Revision, At: r.At, Data: r.Data}}}))
	}
	ctx, l := t.Context(), open(store, in)
	ok(t, l.CatchUp(ctx))

	// Each row, decoded and encoded again by this build, must hold all that it held.
	for _, r := range fixture {
		var value any
		kind, name, _ := strings.Cut(r.Key, "|")
		switch {
		case r.Table == ledger.ReceiptsTable:
			var receipt ledger.Receipt
			ok(t, json.Unmarshal(r.Data, &receipt))
			value = must(l.Receipt(ctx, receipt.Indexer, receipt.ID))
		case r.Table == ledger.RunsTable:
			value = must(l.ServingRun(ctx, kind, r.At.Add(-time.Hour)))
		case strings.HasSuffix(r.Partition, "|rejected"):
			value = must(l.Rejected(ctx, 1))[0]
		case r.Table == ledger.SamplesTable:
			value = new(ledger.Sample)
			ok(t, json.Unmarshal(r.Data, value))
		case strings.HasSuffix(r.Partition, "|usage"):
			value = must(l.Usage(ctx, r.At))[0]
		case kind == "commit":
			continue // Catching up, above, has read it.
		case kind == "action":
			value = must(l.Actions(ctx, 1))[0]
		case kind == "day":
			value = must(l.Days(ctx))[0]
		default:
			ok(t, l.View(ctx, func(state *ledger.State) {
				value = map[string]any{
					"service": state.Service(), "policy": state.Policy(), "forecast": state.Snapshot().Forecast,
					"pauses": state.Pauses(), "indexer": state.Indexer(name),
				}[kind]
			}))
		}
		if !holds(tree(must(json.Marshal(value))), tree(r.Data)) {
			t.Errorf("%s was\n%s\nand is read as\n%s", r.Key, r.Data, must(json.Marshal(value)))
		}
	}
	equal(t, []string{"4", "running 1 running", "waiting 2 acme"}, summary(t, l))
	ok(t, l.View(ctx, func(state *ledger.State) { equal(t, plan.BackingOff, state.Indexer("failed").Hold.Reason) }))
}

// holds reports whether a JSON value has all of an older one, new fields aside.
func holds(value, older any) bool {
	switch older := older.(type) {
	case map[string]any:
		fields, _ := value.(map[string]any)
		for name := range older {
			if !holds(fields[name], older[name]) {
				return false
			}
		}
		return true
	case []any:
		elements, _ := value.([]any)
		return slices.EqualFunc(elements, older, holds)
	default:
		return value == older
	}
}

func TestPropertiesOfALaterReleaseSurviveOurWrites(t *testing.T) {
	service := azuritetest.Client(t)
	l, table := open(ledger.NewTables(service), partition), service.NewClient(string(partition.Table))
	ok(t, l.Update(t.Context(), func(tx *ledger.Tx) { ask(tx, "a") }))
	for _, key := range []string{"service", "indexer|a"} {
		must(table.UpsertEntity(t.Context(), []byte(`{"PartitionKey":"service","RowKey":"`+key+`","Later":"kept"}`), nil))
		ok(t, l.Update(t.Context(), func(tx *ledger.Tx) { ask(tx, "a") }))
		if entity := must(table.GetEntity(t.Context(), partition.Key, key, nil)).Value; !strings.Contains(string(entity), "kept") {
			t.Errorf("%s is now %s", key, entity)
		}
	}
}
