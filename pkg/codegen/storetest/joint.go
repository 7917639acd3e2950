package storetest

import (
	"strconv"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

func jointRecord(sort, value string) driver.Record {
	return driver.Record{Key: driver.Key{Partition: recordKey.Partition, Sort: sort}, Value: []byte(value)}
}

func testPutAndAdd(f fixture, store driver.JointStore) {
	first, second := jointRecord("first", "x"), jointRecord("second", "x")
	_, err := store.PutAndAdd(f.Context(), first, counterKey, addition("a", 1))
	f.expect("PutAndAdd with no counter", err, driver.ErrConditionFailed)
	f.expectNoRecord(first.Key)

	f.mustCreate(counterKey, 0)
	counter, err := store.PutAndAdd(f.Context(), first, counterKey, addition("a", 2))
	f.expect("PutAndAdd", err, nil)
	f.expectCounter(counter, 2, 0, "a")

	_, err = store.PutAndAdd(f.Context(), jointRecord("first", "y"), counterKey, addition("b", 1))
	f.expect("PutAndAdd of a record that is there", err, driver.ErrConditionFailed)
	_, err = store.PutAndAdd(f.Context(), second, counterKey, addition("a", 1))
	f.expect("PutAndAdd of an entry that is there", err, driver.ErrConditionFailed)
	_, err = store.PutAndAdd(f.Context(), jointRecord("second", ""), counterKey, addition("b", 1))
	f.expect("PutAndAdd of an empty record", err, errPermanent)
	f.expectValue(first.Key, "x")
	f.expectNoRecord(second.Key)
	f.expectCounter(f.counter(counterKey), 2, 0, "a")
}

func testPutAndTrim(f fixture, store driver.JointStore) {
	key, page := driver.Key{Partition: counterKey.Partition, Sort: "long"}, jointRecord("page", "x")
	long := driver.Counter{N: 100}
	for i := range 100 {
		long.Recent = append(long.Recent, []byte(strconv.Itoa(i+1)))
	}
	f.expect("CreateCounter", f.store.CreateCounter(f.Context(), key, long), nil)

	err := store.PutAndTrim(f.Context(), page, key, driver.Trimming{Entries: 97, OldFloor: 1, NewFloor: 98})
	f.expect("PutAndTrim from another floor", err, driver.ErrConditionFailed)
	f.expectNoRecord(page.Key)

	f.expect("PutAndTrim", store.PutAndTrim(f.Context(), page, key, driver.Trimming{Entries: 98, NewFloor: 98}), nil)
	f.expectCounter(f.counter(key), 100, 98, "99", "100")

	trimming := driver.Trimming{Entries: 1, OldFloor: 98, NewFloor: 99}
	err = store.PutAndTrim(f.Context(), jointRecord("page", "y"), key, trimming)
	f.expect("PutAndTrim of a record that is there", err, nil)
	f.expectValue(page.Key, "x")
	f.expectCounter(f.counter(key), 100, 99, "100")
}
