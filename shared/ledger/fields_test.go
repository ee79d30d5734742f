package ledger_test

import (
	"cmp"
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/indexpacer/indexpacer/shared/ledger"
	"github.com/indexpacer/indexpacer/shared/plan"
)

// The fixture of format 1 has only the fields that its rows happened to use.
// This list has them all, and only ever grows.
func TestNoStoredFieldIsRenamedOrDropped(t *testing.T) {
	var stored []string
	for _, row := range []any{
		ledger.Service{}, ledger.Indexer{}, ledger.Pauses{}, plan.Policy{}, plan.Forecast{}, ledger.Post{},
		ledger.Receipt{}, ledger.Run{}, ledger.Sample{}, ledger.Day{}, ledger.Rejected{}, ledger.Action{}, ledger.Usage{},
	} {
		stored = append(stored, fieldsOf(reflect.TypeOf(row).Name(), reflect.TypeOf(row))...)
	}
	released := strings.Fields(string(must(os.ReadFile("testdata/fields.txt"))))
	for _, field := range released {
		if !slices.Contains(stored, field) {
			t.Errorf("%s is no longer read, which needs a new format and a migration", field)
		}
	}
	for _, field := range stored {
		if !slices.Contains(released, field) {
			t.Errorf("add to testdata/fields.txt: %s", field)
		}
	}
}

// fieldsOf lists the JSON paths under a type, each with the kind of its value.
func fieldsOf(path string, of reflect.Type) (fields []string) {
	switch kind := of.Kind(); {
	case of.Implements(reflect.TypeFor[json.Marshaler]()):
		return []string{path + ":" + of.Name()}
	case kind == reflect.Pointer:
		return fieldsOf(path, of.Elem())
	case kind == reflect.Slice, kind == reflect.Array:
		return fieldsOf(path+"[]", of.Elem())
	case kind == reflect.Struct:
		for field := range of.Fields() {
			switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case field.Anonymous && name == "":
				fields = append(fields, fieldsOf(path, field.Type)...)
			case field.IsExported() && name != "-":
				fields = append(fields, fieldsOf(path+"."+cmp.Or(name, field.Name), field.Type)...)
			}
		}
		return fields
	}
	return []string{path + ":" + of.Kind().String()}
}
