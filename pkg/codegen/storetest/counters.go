package storetest

import (
	"fmt"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

var counterTests = []storeTest{
	{"CreateCounter/starts N and Floor at n", func(f fixture) {
		for _, n := range []int64{-1, 0, 1, 1<<53 + 1, largest} {
			key := driver.Key{Partition: "counters", Sort: fmt.Sprint(n)}
			f.expectNoCounter(key)
			f.mustCreate(key, n)
			f.expectCounter(f.counter(key), n, n)
		}
	}},
	{"CreateCounter/never resets a counter", func(f fixture) {
		f.mustCreate(counterKey, 0)
		f.mustAdd(counterKey, addition("a", 5))
		for _, n := range []int64{0, 100} {
			err := f.store.CreateCounter(f.Context(), counterKey, startingAt(n))
			f.expect("CreateCounter", err, driver.ErrConditionFailed)
		}
		f.expectCounter(f.counter(counterKey), 5, 0, "a")
	}},
	{"CreateCounter/keeps similar keys apart", func(f fixture) {
		keys := similarKeys()
		for i, key := range keys {
			f.mustCreate(key, int64(i))
		}
		for i, key := range keys {
			f.expectCounter(f.mustAdd(key, addition("a", 1)), int64(i)+1, int64(i), "a")
		}
	}},
	{"Add/returns the counter as it left it", func(f fixture) {
		const binary = "\x00\xff\x80b\x00"
		f.mustCreate(counterKey, -1)
		f.expectCounter(f.mustAdd(counterKey, addition("z", 1)), 0, -1, "z")
		f.expectCounter(f.mustAdd(counterKey, addition(binary, 1_000_000)), 1_000_000, -1, "z", binary)
		f.expectCounter(f.mustAdd(counterKey, addition("a", largest-1_000_000)), largest, -1, "z", binary, "a")
		f.expectCounter(f.counter(counterKey), largest, -1, "z", binary, "a")
	}},
	{"Add/needs the counter", func(f fixture) {
		_, err := f.store.Add(f.Context(), counterKey, addition("a", 1))
		f.expect("Add", err, driver.ErrConditionFailed)
		f.expectNoCounter(counterKey)
	}},
	{"Add/needs a new entry", func(f fixture) {
		f.mustCreate(counterKey, 0)
		// Each is part of another, or of two that are joined.
		entries := []string{"ab", "cd", "a", "abc", "bc", "ab\x00", "AB"}
		for _, entry := range entries {
			f.mustAdd(counterKey, addition(entry, 1))
		}
		for _, entry := range entries {
			f.expectRefused(counterKey, addition(entry, 2))
		}
		f.expectCounter(f.counter(counterKey), 7, 0, entries...)
	}},
	{"Add/needs Floor at most MaxFloor", func(f fixture) {
		for _, floor := range []int64{-1, 0, 10, largest - 10} {
			key := f.counterWithOneEntry(floor)
			next := addition("b", 1)
			next.MaxFloor = floor - 1
			f.expectRefused(key, next)
			next.MaxFloor = floor
			f.expectCounter(f.mustAdd(key, next), floor+2, floor, "a", "b")
		}
	}},
	{"Add/needs N at most MaxN", func(f fixture) {
		for _, floor := range []int64{-1, 0, 9, largest - 10} {
			key := f.counterWithOneEntry(floor)
			next := addition("b", 9)
			next.MaxN = floor
			f.expectRefused(key, next)
			next.MaxN = floor + 1
			f.expectCounter(f.mustAdd(key, next), floor+10, floor, "a", "b")
		}
	}},
	{"Add/needs Recent shorter than Capacity", func(f fixture) {
		key := f.counterWithOneEntry(0)
		next := addition("b", 1)
		for _, next.Capacity = range []int{0, 1} {
			f.expectRefused(key, next)
		}
		next.Capacity = 2
		f.expectCounter(f.mustAdd(key, next), 2, 0, "a", "b")
	}},
	{"Add/is refused once its entry is trimmed", func(f fixture) {
		f.mustCreate(counterKey, 0)
		first := addition("a", 1)
		first.MaxFloor = 0
		f.mustAdd(counterKey, first)
		f.expect("Trim", f.trim(counterKey, 1, 0, 1), nil)
		f.expectRefused(counterKey, first)
		f.expectCounter(f.mustAdd(counterKey, addition("a", 1)), 2, 1, "a")
	}},
	{"Trim/drops the oldest entries", func(f fixture) {
		f.mustCreate(counterKey, 0)
		var entries []string
		for i := range 80 {
			entries = append(entries, fmt.Sprint("entry ", i))
			f.mustAdd(counterKey, addition(entries[i], 1))
		}
		floor := int64(0)
		for _, dropped := range []int{1, 64, 12, 3} {
			f.expect("Trim", f.trim(counterKey, dropped, floor, floor+int64(dropped)), nil)
			floor += int64(dropped)
			f.expectCounter(f.counter(counterKey), 80, floor, entries[floor:]...)
		}
		f.expectCounter(f.mustAdd(counterKey, addition("next", 1)), 81, 80, "next")
	}},
	{"Trim/needs Floor to be OldFloor", func(f fixture) {
		for _, floor := range []int64{-1, 0, largest - 2} {
			key := f.counterWithOneEntry(floor)
			f.mustAdd(key, addition("b", 1))
			f.expect("Trim from below", f.trim(key, 1, floor-1, floor+1), driver.ErrConditionFailed)
			f.expect("Trim from above", f.trim(key, 1, floor+1, floor+2), driver.ErrConditionFailed)
			f.expectCounter(f.counter(key), floor+2, floor, "a", "b")
			f.expect("Trim", f.trim(key, 1, floor, floor+1), nil)
			f.expect("a late copy of Trim", f.trim(key, 1, floor, floor+1), driver.ErrConditionFailed)
			f.expectCounter(f.counter(key), floor+2, floor+1, "b")
		}
	}},
	{"Trim/needs the counter", func(f fixture) {
		f.expect("Trim", f.trim(counterKey, 1, 0, 1), driver.ErrConditionFailed)
		f.expectNoCounter(counterKey)
	}},
}

// counterWithOneEntry makes a counter whose entry "a" is for the number floor+1.
func (f fixture) counterWithOneEntry(floor int64) driver.Key {
	f.Helper()
	key := driver.Key{Partition: "counters", Sort: fmt.Sprint(floor)}
	f.mustCreate(key, floor)
	f.mustAdd(key, addition("a", 1))
	return key
}

func (f fixture) trim(key driver.Key, entries int, oldFloor, newFloor int64) error {
	return f.store.Trim(f.Context(), key, driver.Trimming{Entries: entries, OldFloor: oldFloor, NewFloor: newFloor})
}

func (f fixture) expectRefused(key driver.Key, refused driver.Addition) {
	f.Helper()
	before := f.counter(key)
	_, err := f.store.Add(f.Context(), key, refused)
	f.expect(fmt.Sprintf("Add %+v", refused), err, driver.ErrConditionFailed)
	if after := f.counter(key); fmt.Sprint(after) != fmt.Sprint(before) {
		f.Fatalf("a refused Add changed the counter from %v to %v", before, after)
	}
}
