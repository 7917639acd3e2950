package storetest

import (
	"fmt"
	"math"
	"strings"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

var recordTests = []storeTest{
	{"Put/is read back at once", func(f fixture) {
		f.expectNoRecord(recordKey)
		values := []string{"x", " ", "\x00", `{"名":"😀<\"\n\u0000"}`, "\u2028\r\n", strings.Repeat("é", 175<<10)}
		for revision, value := range values {
			f.mustPut(recordKey, int64(revision), value)
			f.expectValue(recordKey, value)
		}
	}},
	{"Put/revision 0 is written once", func(f fixture) {
		f.mustPut(recordKey, 0, "first")
		f.expect("Put of the same value", f.put(recordKey, 0, "first"), driver.ErrConditionFailed)
		f.expect("Put of another value", f.put(recordKey, 0, "second"), driver.ErrConditionFailed)
		f.expectValue(recordKey, "first")
	}},
	{"Put/needs a higher revision", func(f fixture) {
		for _, revision := range []int64{-1, 9, 10, 500, largest - 1, largest, math.MaxInt64} {
			value := fmt.Sprint("revision ", revision)
			f.mustPut(recordKey, revision, value)
			f.expect("Put of the same revision", f.put(recordKey, revision, "same"), driver.ErrConditionFailed)
			f.expect("Put of a lower revision", f.put(recordKey, revision-1, "lower"), driver.ErrConditionFailed)
			f.expectValue(recordKey, value)
		}
	}},
	{"Put/keeps similar keys apart", func(f fixture) {
		keys := similarKeys()
		for i, key := range keys {
			f.mustPut(key, 0, fmt.Sprint(i))
		}
		for i, key := range keys {
			f.expectValue(key, fmt.Sprint(i))
		}
	}},
	{"Delete/needs the exact value", func(f fixture) {
		neighbour := driver.Key{Partition: recordKey.Partition, Sort: recordKey.Sort + "a"}
		f.mustPut(neighbour, 0, "10")
		f.mustPut(recordKey, 0, "10")
		for _, other := range []string{"1", "100", "10 ", "10.0", "11"} {
			err := f.store.Delete(f.Context(), recordKey, []byte(other))
			f.expect("Delete of "+other, err, driver.ErrConditionFailed)
		}
		f.expectValue(recordKey, "10")
		f.expect("Delete", f.store.Delete(f.Context(), recordKey, []byte("10")), nil)
		f.expectNoRecord(recordKey)
		f.expectSorts(driver.Query{Partition: recordKey.Partition}, neighbour.Sort)
	}},
	{"Delete/fails on an absent record", func(f fixture) {
		f.expect("Delete", f.store.Delete(f.Context(), recordKey, []byte("x")), driver.ErrConditionFailed)
		f.expectNoRecord(recordKey)
	}},
	{"Delete/forgets the revision", func(f fixture) {
		f.mustPut(recordKey, 7, "old")
		f.expect("Delete", f.store.Delete(f.Context(), recordKey, []byte("old")), nil)
		f.mustPut(recordKey, 0, "new")
		late := f.store.Delete(f.Context(), recordKey, []byte("old"))
		f.expect("a late copy of Delete", late, driver.ErrConditionFailed)
		f.expectValue(recordKey, "new")
	}},
}

// similarKeys returns keys that joining, normalizing or cutting would confuse.
func similarKeys() []driver.Key {
	long := strings.Repeat("k", 1023)
	keys := []driver.Key{
		{Partition: "a", Sort: "b"},
		{Partition: "A", Sort: "b"},
		{Partition: "a", Sort: "B"},
		{Partition: "a", Sort: "b "},
		{Partition: "\u00e9", Sort: "b"},
		{Partition: "e\u0301", Sort: "b"},
		{Partition: long + "1", Sort: long + "1"},
		{Partition: long + "1", Sort: long + "2"},
		{Partition: long + "2", Sort: long + "1"},
	}
	for _, separator := range []string{"", "/", "#", ":", "\x01"} {
		keys = append(keys,
			driver.Key{Partition: "a" + separator + "b", Sort: "c"},
			driver.Key{Partition: "a", Sort: "b" + separator + "c"})
	}
	return keys
}
