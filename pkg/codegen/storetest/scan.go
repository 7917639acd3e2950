package storetest

import (
	"fmt"
	"strings"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

var scanTests = []storeTest{
	{"Scan/finds nothing in an empty store", func(f fixture) {
		if found, _ := f.scan(func(driver.Key) {}); len(found) > 0 {
			f.Fatalf("got %d items", len(found))
		}
	}},
	{"Scan/returns every item once, despite writes between calls", func(f fixture) {
		value := strings.Repeat("x", 200<<10)
		want := map[driver.Key]string{}
		for i := range int64(18) {
			record := driver.Key{Partition: fmt.Sprint(i%6, "r"), Sort: fmt.Sprint(i)}
			f.mustPut(record, i, value)
			want[record] = fmt.Sprint(i, value)
			counter := driver.Key{Partition: fmt.Sprint(i%6, "c"), Sort: fmt.Sprint(i)}
			f.expect("CreateCounter", f.store.CreateCounter(f.Context(), counter, usedCounter(i)), nil)
			want[counter] = fmt.Sprint(usedCounter(i))
		}
		found, calls := f.scan(func(next driver.Key) {
			f.mustPut(driver.Key{Partition: "new " + next.Partition, Sort: next.Sort}, 0, "x")
			if strings.HasSuffix(next.Partition, "r") {
				f.expect("Delete", f.store.Delete(f.Context(), next, []byte(value)), nil)
			}
		})
		if calls < 3 {
			f.Fatalf("3.6 MB came in %d calls", calls)
		}
		for key, content := range want {
			if found[key] != content {
				f.Errorf("%v: got %.40q, want %.40q", key, found[key], content)
			}
		}
	}},
	{"Identity/is short and outlasts writes", func(f fixture) {
		before, err := f.store.Identity(f.Context())
		f.expect("Identity", err, nil)
		f.mustPut(recordKey, 0, "x")
		after, err := f.store.Identity(f.Context())
		f.expect("Identity", err, nil)
		if before == "" || len(before) > 64 || after != before {
			f.Fatalf("got %q and then %q, want the same 1 to 64 bytes", before, after)
		}
	}},
}

// scan returns the content of every item as text.
func (f fixture) scan(betweenCalls func(next driver.Key)) (found map[driver.Key]string, calls int) {
	f.Helper()
	found = map[driver.Key]string{}
	note := func(key driver.Key, content string) {
		if _, repeated := found[key]; repeated {
			f.Fatalf("Scan returned %v twice", key)
		}
		found[key] = content
	}
	for after := (driver.Key{}); ; betweenCalls(after) {
		scanned, err := f.store.Scan(f.Context(), after)
		f.expect("Scan", err, nil)
		calls++
		for _, record := range scanned.Records {
			note(record.Key, fmt.Sprint(record.Revision, string(record.Value)))
		}
		for _, counter := range scanned.Counters {
			note(counter.Key, fmt.Sprint(counter.Counter))
		}
		after = scanned.Next
		if after == (driver.Key{}) {
			return found, calls
		}
	}
}
