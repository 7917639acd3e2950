package dynamostore_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"math"
	"net/http"
	"reflect"
	"testing"

	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/dynamostore"
)

// storeWith returns a Store on a server that answers with a sound item, but for
// one attribute. The empty value removes it. The item is both a record and a counter.
func storeWith(t *testing.T, name, value string) *dynamostore.Store {
	t.Helper()
	item := map[string]jsontext.Value{}
	for attribute, sound := range map[string]string{
		"pk": `{"S":"p"}`, "sk": `{"S":"s"}`, "f": fmt.Sprintf(`{"N":"%d"}`, driver.FormatVersion),
		"rev": `{"N":"1"}`, "v": `{"S":"value"}`,
		"s": `{"N":"-1"}`, "n": `{"N":"9223372036854775807"}`, "floor": `{"N":"9007199254740993"}`,
		"recent": `{"L":[{"B":"Yg=="},{"B":"YQ=="}]}`,
	} {
		item[attribute] = jsontext.Value(sound)
	}
	item[name] = jsontext.Value(value)
	if value == "" {
		delete(item, name)
	}
	body, err := json.Marshal(map[string]any{"Item": item})
	expect(t, err, nil)
	store, _ := storeOn(t, reply(http.StatusOK, string(body)))
	return store
}

func TestCountersAreReadExactly(t *testing.T) {
	for _, test := range []struct {
		name, value string
		wantStart   int64
	}{
		{"unknown", `{"BOOL":true}`, -1},
		{"N", `{"N":"1"}`, -1},
		{"s", "", 0},
	} {
		want := driver.Counter{
			Start:  test.wantStart,
			N:      math.MaxInt64,
			Floor:  1<<53 + 1,
			Recent: [][]byte{[]byte("b"), []byte("a")},
		}
		got, err := storeWith(t, test.name, test.value).Counter(t.Context(), key)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("with %s as %q: got %+v (%v), want %+v", test.name, test.value, got, err, want)
		}
	}
}

func TestDamagedAttributesAreRefused(t *testing.T) {
	const absent, null = "", `{"NULL":true}`
	notIntegers := []string{null, `{"S":"1"}`, `{"N":"1.5"}`, `{"N":"9223372036854775808"}`}
	requiredInteger := append([]string{absent}, notIntegers...)
	notStrings := []string{absent, null, `{"N":"1"}`, `{"B":"YQ=="}`}
	notEntries := []string{
		absent, null, `{"BS":["YQ=="]}`, `{"L":[{"NULL":true}]}`, `{"L":[{"S":"a"}]}`, `{"L":[{"L":[{"N":"1"}]}]}`,
	}
	for method, damage := range map[string]map[string][]string{
		"Get":     {"f": requiredInteger, "pk": notStrings, "rev": requiredInteger, "v": notStrings},
		"Counter": {"s": notIntegers, "n": requiredInteger, "floor": requiredInteger, "recent": notEntries},
	} {
		for name, values := range damage {
			for _, value := range values {
				t.Run(name+"="+value, func(t *testing.T) {
					err := calls(storeWith(t, name, value))[method](t.Context())
					expectPermanent(t, err, `attribute "`+name+`" is not`)
				})
			}
		}
	}
}
