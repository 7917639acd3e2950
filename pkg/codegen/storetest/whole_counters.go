package storetest

import (
	"fmt"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

var wholeCounterTests = []storeTest{
	{"CreateCounter/stores its own copy of the whole counter", func(f fixture) {
		given := usedCounter(9)
		f.expect("CreateCounter", f.store.CreateCounter(f.Context(), counterKey, given), nil)
		clear(given.Recent[0])
		f.expectStored(counterKey, usedCounter(9))
	}},
	{"Counter/keeps Start through Add and Trim", func(f fixture) {
		for _, start := range []int64{-1, 0, largest - 1} {
			key := f.counterWithOneEntry(start)
			f.expect("Trim", f.trim(key, 1, start, start+1), nil)
			f.expectStored(key, driver.Counter{Start: start, N: start + 1, Floor: start + 1})
		}
	}},
	{"RaiseCounter/only moves N up", func(f fixture) {
		err := f.store.RaiseCounter(f.Context(), counterKey, usedCounter(9))
		f.expect("RaiseCounter of an absent counter", err, nil)
		for _, n := range []int64{-1, 8, 9} {
			err := f.store.RaiseCounter(f.Context(), counterKey, startingAt(n))
			f.expect(fmt.Sprint("RaiseCounter to ", n), err, driver.ErrConditionFailed)
		}
		f.expectStored(counterKey, usedCounter(9))
		for _, higher := range []driver.Counter{startingAt(10), usedCounter(largest - 1), usedCounter(largest)} {
			f.expect("RaiseCounter", f.store.RaiseCounter(f.Context(), counterKey, higher), nil)
			f.expectStored(counterKey, higher)
		}
	}},
	{"Counters/pages through one partition in order", func(f fixture) {
		var want []driver.KeyedCounter
		for i, sort := range []string{"10", "9", "a", "中"} {
			for _, partition := range []string{"b", "c", "c#"} {
				key := driver.Key{Partition: partition, Sort: sort}
				f.expect("CreateCounter", f.store.CreateCounter(f.Context(), key, usedCounter(int64(i))), nil)
			}
			key := driver.Key{Partition: "c", Sort: sort}
			want = append(want, driver.KeyedCounter{Key: key, Counter: usedCounter(int64(i))})
		}
		for limit := range 6 {
			if got := f.allCounters(driver.Query{Partition: "c", Limit: limit}); fmt.Sprint(got) != fmt.Sprint(want) {
				f.Fatalf("with limit %d: got %v, want %v", limit, got, want)
			}
		}
		if got := f.allCounters(driver.Query{Partition: "empty"}); len(got) > 0 {
			f.Fatalf("got %v from an empty partition", got)
		}
	}},
}

func usedCounter(n int64) driver.Counter {
	return driver.Counter{Start: n - 5, N: n, Floor: n - 2, Recent: [][]byte{[]byte("a"), {0, 0xff}}}
}

func (f fixture) expectStored(key driver.Key, want driver.Counter) {
	f.Helper()
	if got := f.counter(key); fmt.Sprint(got) != fmt.Sprint(want) {
		f.Fatalf("counter: got %+v, want %+v", got, want)
	}
}

func (f fixture) allCounters(query driver.Query) (all []driver.KeyedCounter) {
	f.Helper()
	for {
		counters, more, err := f.store.Counters(f.Context(), query)
		f.expect("Counters", err, nil)
		if query.Limit > 0 && len(counters) > query.Limit || more && len(counters) == 0 {
			f.Fatalf("got %d counters and more = %t with limit %d", len(counters), more, query.Limit)
		}
		all = append(all, counters...)
		if !more {
			return all
		}
		query.After = all[len(all)-1].Key.Sort
	}
}
