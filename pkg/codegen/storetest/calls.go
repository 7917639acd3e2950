package storetest

import (
	"context"
	"fmt"
	"strings"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

var callTests = []storeTest{
	{"Calls/report an ended context as transient", func(f fixture) {
		ctx, cancel := context.WithCancel(f.Context())
		cancel()
		for method, err := range f.callAll(ctx, recordKey, counterKey) {
			f.expect(method, err, driver.ErrTransient)
		}
		_, err := f.store.Identity(ctx)
		f.expect("Identity", err, driver.ErrTransient)
	}},
	{"Calls/refuse a bad key for good", func(f fixture) {
		for _, part := range []string{"", "a\x00b", "\xff", strings.Repeat("é", 513)} {
			for _, key := range []driver.Key{{Partition: part, Sort: "a"}, {Partition: "a", Sort: part}} {
				for method, err := range f.callAll(f.Context(), key, key) {
					// A query starts from the empty sort key.
					if method != "Query" && method != "Counters" || key.Sort != "" {
						f.expect(fmt.Sprintf("%s with key %.20q", method, key), err, errPermanent)
					}
				}
			}
		}
	}},
	{"Calls/refuse other bad arguments for good", func(f fixture) {
		for _, value := range []string{"", "\xff", strings.Repeat("x", 350<<10+1)} {
			f.expect(fmt.Sprintf("Put of %.20q", value), f.put(recordKey, 0, value), errPermanent)
		}
		f.expectNoRecord(recordKey)
		key := f.counterWithOneEntry(0)
		for _, entries := range []int{-1, 0, 65} {
			f.expect(fmt.Sprint("Trim of ", entries), f.trim(key, entries, 0, 1), errPermanent)
		}
		f.expectCounter(f.counter(key), 1, 0, "a")
		_, _, err := f.store.Query(f.Context(), driver.Query{Partition: "p", Limit: -1})
		f.expect("Query with a negative limit", err, errPermanent)
	}},
	{"Calls/neither keep nor change their arguments", func(f fixture) {
		buffer := []byte("given, and the rest")
		given := buffer[:5]
		f.expect("Put", f.store.Put(f.Context(), driver.Record{Key: recordKey, Value: given}), nil)
		f.mustCreate(counterKey, 0)
		first := addition("", 1)
		first.Entry = given
		added := f.mustAdd(counterKey, first)
		if string(buffer) != "given, and the rest" {
			f.Fatalf("the caller's buffer became %q", buffer)
		}
		clear(buffer)
		f.expectValue(recordKey, "given")
		f.expectCounter(added, 1, 0, "given")
		f.expectCounter(f.counter(counterKey), 1, 0, "given")
	}},
	{"Calls/give the caller its own records", func(f fixture) {
		f.mustPut(recordKey, 0, "value")
		value, err := f.store.Get(f.Context(), recordKey)
		f.expect("Get", err, nil)
		clear(value)
		f.expectValue(recordKey, "value")
		clear(f.pages(driver.Query{Partition: recordKey.Partition})[0][0].Value)
		f.expectValue(recordKey, "value")
	}},
	{"Calls/give the caller its own counters", func(f fixture) {
		key := f.counterWithOneEntry(0)
		added := f.mustAdd(key, addition("b", 1))
		read := f.counter(key)
		f.expect("Trim", f.trim(key, 1, 0, 1), nil)
		for _, counter := range []driver.Counter{added, read} {
			counter.Recent[0] = append(counter.Recent[0], "xyz"...)
			f.expectCounter(counter, 2, 0, "axyz", "b")
			clear(counter.Recent[1])
			clear(counter.Recent)
		}
		f.expectCounter(f.counter(key), 2, 1, "b")
	}},
}

// callAll calls every method, and returns the errors by method name.
func (f fixture) callAll(ctx context.Context, record, counter driver.Key) map[string]error {
	errs := map[string]error{}
	_, errs["Get"] = f.store.Get(ctx, record)
	errs["Put"] = f.store.Put(ctx, driver.Record{Key: record, Value: []byte("x")})
	errs["Delete"] = f.store.Delete(ctx, record, []byte("x"))
	_, _, errs["Query"] = f.store.Query(ctx, driver.Query{Partition: record.Partition, After: record.Sort})
	_, errs["Counter"] = f.store.Counter(ctx, counter)
	errs["CreateCounter"] = f.store.CreateCounter(ctx, counter, startingAt(0))
	errs["RaiseCounter"] = f.store.RaiseCounter(ctx, counter, startingAt(1))
	_, _, errs["Counters"] = f.store.Counters(ctx, driver.Query{Partition: counter.Partition, After: counter.Sort})
	_, errs["Scan"] = f.store.Scan(ctx, record)
	_, errs["Add"] = f.store.Add(ctx, counter, addition("a", 1))
	errs["Trim"] = f.store.Trim(ctx, counter, driver.Trimming{Entries: 1, NewFloor: 1})
	return errs
}
