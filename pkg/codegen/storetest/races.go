package storetest

import (
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// racers is few enough that a slow test server answers all within a timeout.
const racers = 8

var raceTests = []storeTest{
	{"Race/one Put and one Delete win", func(f fixture) {
		for range 5 {
			winner := f.race(1, func(i int) error { return f.put(recordKey, 0, strconv.Itoa(i)) })[0]
			value := strconv.Itoa(winner)
			f.expectValue(recordKey, value)
			f.race(1, func(int) error { return f.store.Delete(f.Context(), recordKey, []byte(value)) })
			f.expectNoRecord(recordKey)
		}
	}},
	{"Race/the highest revision stays", func(f fixture) {
		f.winners(func(i int) error { return f.put(recordKey, int64(i), strconv.Itoa(i)) })
		f.expectValue(recordKey, strconv.Itoa(racers-1))
	}},
	{"Race/one CreateCounter wins", func(f fixture) {
		winner := f.race(1, func(i int) error {
			return f.store.CreateCounter(f.Context(), counterKey, startingAt(int64(i)))
		})[0]
		f.expectCounter(f.counter(counterKey), int64(winner), int64(winner))
	}},
	{"Race/the highest RaiseCounter stays", func(f fixture) {
		f.winners(func(i int) error { return f.store.RaiseCounter(f.Context(), counterKey, startingAt(int64(i))) })
		f.expectStored(counterKey, startingAt(racers-1))
	}},
	{"Race/copies of an Add or a Trim apply once", func(f fixture) {
		f.mustCreate(counterKey, 0)
		for _, entry := range []string{"a", "b", "c"} {
			f.race(1, func(int) error {
				_, err := f.store.Add(f.Context(), counterKey, addition(entry, 2))
				return err
			})
		}
		f.race(1, func(int) error { return f.trim(counterKey, 1, 0, 2) })
		f.expectCounter(f.counter(counterKey), 6, 2, "b", "c")
	}},
	{"Race/Add stops at MaxN and at Capacity", func(f fixture) {
		for i, limits := range []driver.Addition{{MaxN: 2, Capacity: racers}, {MaxN: racers, Capacity: 3}} {
			key := driver.Key{Partition: "counters", Sort: strconv.Itoa(i)}
			f.mustCreate(key, 0)
			f.race(3, func(i int) error {
				next := limits
				next.Entry, next.Count = []byte(strconv.Itoa(i)), 1
				_, err := f.store.Add(f.Context(), key, next)
				return err
			})
			if counter := f.counter(key); counter.N != 3 || len(counter.Recent) != 3 {
				f.Fatalf("got %v, want 3 numbers and 3 entries", counter)
			}
		}
	}},
	{"Race/Add and Trim give each number once", func(f fixture) {
		const rounds = 12
		f.mustCreate(counterKey, 0)
		var owners sync.Map
		f.race(racers, func(i int) error {
			for round := range rounds {
				entry := fmt.Sprint(i, "/", round)
				n, err := f.addReadAndTrim(entry)
				if err != nil {
					return err
				}
				if other, taken := owners.LoadOrStore(n, entry); taken {
					return fmt.Errorf("entries %s and %s both got %d", other, entry, n)
				}
			}
			return nil
		})
		counter := f.counter(counterKey)
		var recent []string
		for n := counter.Floor + 1; n <= racers*rounds; n++ {
			owner, _ := owners.Load(n)
			recent = append(recent, fmt.Sprint(owner))
		}
		f.expectCounter(counter, racers*rounds, counter.Floor, recent...)
		if counter.Floor == 0 {
			f.Fatal("no Trim applied")
		}
	}},
}

// addReadAndTrim takes one number, and checks that no state it sees is partial
// or stale.
func (f fixture) addReadAndTrim(entry string) (int64, error) {
	added, err := f.store.Add(f.Context(), counterKey, addition(entry, 1))
	if err != nil {
		return 0, err
	}
	read, err := f.store.Counter(f.Context(), counterKey)
	if err != nil {
		return 0, err
	}
	whole := func(c driver.Counter) bool { return len(c.Recent) > 0 && c.N == c.Floor+int64(len(c.Recent)) }
	if !whole(added) || !whole(read) || read.N < added.N || string(added.Recent[len(added.Recent)-1]) != entry {
		return 0, fmt.Errorf("entry %q left the counter as %v, and then it read as %v", entry, added, read)
	}
	if len(read.Recent) > 5 {
		if err := f.trim(counterKey, 3, read.Floor, read.Floor+3); !errors.Is(err, driver.ErrConditionFailed) {
			return added.N, err
		}
	}
	return added.N, nil
}

// race returns the callers that won, of whom there must be exactly want.
func (f fixture) race(want int, call func(i int) error) []int {
	f.Helper()
	winners := f.winners(call)
	if len(winners) != want {
		f.Fatalf("callers %v won, want %d of them", winners, want)
	}
	return winners
}

// winners runs all racers at once. Each must succeed or fail its condition.
func (f fixture) winners(call func(i int) error) []int {
	f.Helper()
	errs := make([]error, racers)
	start := make(chan struct{})
	var running sync.WaitGroup
	for i := range errs {
		running.Go(func() {
			<-start
			errs[i] = call(i)
		})
	}
	close(start)
	running.Wait()
	var winners []int
	for i, err := range errs {
		if err == nil {
			winners = append(winners, i)
		} else {
			f.expect(fmt.Sprint("caller ", i), err, driver.ErrConditionFailed)
		}
	}
	return winners
}
