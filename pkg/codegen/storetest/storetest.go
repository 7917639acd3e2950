// Package storetest is the suite that every [driver.Store] must pass. It cannot
// cut the power or the network, so a driver tests for itself that its answers
// are durable and that it makes one attempt.
package storetest

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Run tests a Store. It calls open once per subtest, one at a time, for an empty
// Store; open registers any clean-up on the test that it is given.
func Run(t *testing.T, open func(*testing.T) driver.Store) {
	t.Helper()
	tests := slices.Concat(recordTests, queryTests, counterTests, wholeCounterTests, scanTests, callTests, raceTests)
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) { test.run(fixture{t, open(t)}) })
	}
	t.Run("JointStore", func(t *testing.T) {
		// The capability is optional, so a Store without it has nothing to pass.
		if store, ok := open(t).(driver.JointStore); ok {
			testPutAndAdd(fixture{t, store}, store)
			testPutAndTrim(fixture{t, store}, store)
		}
	})
}

type storeTest struct {
	name string
	run  func(fixture)
}

// fixture is a test with its Store. Its methods end the test on a surprise.
type fixture struct {
	*testing.T
	store driver.Store
}

var (
	recordKey  = driver.Key{Partition: "records", Sort: "a"}
	counterKey = driver.Key{Partition: "counters", Sort: "a"}
)

// outcome returns the one outcome of the contract that err reports. Any other
// error, or a mix of outcomes, is returned as a plain error.
func outcome(err error) error {
	outcomes := slices.DeleteFunc(
		[]error{driver.ErrNoItem, driver.ErrConditionFailed, driver.ErrTransient},
		func(known error) bool { return !errors.Is(err, known) })
	switch {
	case err == nil:
		return nil
	case len(outcomes) == 1:
		return outcomes[0]
	default:
		return errPermanent
	}
}

var errPermanent = errors.New("a permanent error")

func (f fixture) expect(action string, got, want error) {
	f.Helper()
	if !errors.Is(outcome(got), want) {
		f.Fatalf("%s: got %v, want %v", action, got, want)
	}
}

func (f fixture) put(key driver.Key, revision int64, value string) error {
	return f.store.Put(f.Context(), driver.Record{Key: key, Revision: revision, Value: []byte(value)})
}

func (f fixture) mustPut(key driver.Key, revision int64, value string) {
	f.Helper()
	f.expect("Put", f.put(key, revision, value), nil)
}

func (f fixture) expectValue(key driver.Key, want string) {
	f.Helper()
	got, err := f.store.Get(f.Context(), key)
	f.expect("Get", err, nil)
	if string(got) != want {
		f.Fatalf("Get: got %.80q (%d bytes), want %.80q (%d bytes)", got, len(got), want, len(want))
	}
}

func (f fixture) expectNoRecord(key driver.Key) {
	f.Helper()
	_, err := f.store.Get(f.Context(), key)
	f.expect("Get of an absent record", err, driver.ErrNoItem)
}

func (f fixture) mustCreate(key driver.Key, n int64) {
	f.Helper()
	f.expect("CreateCounter", f.store.CreateCounter(f.Context(), key, startingAt(n)), nil)
}

func startingAt(n int64) driver.Counter { return driver.Counter{Start: n, N: n, Floor: n} }

func (f fixture) mustAdd(key driver.Key, addition driver.Addition) driver.Counter {
	f.Helper()
	counter, err := f.store.Add(f.Context(), key, addition)
	f.expect("Add", err, nil)
	return counter
}

func (f fixture) counter(key driver.Key) driver.Counter {
	f.Helper()
	counter, err := f.store.Counter(f.Context(), key)
	f.expect("Counter", err, nil)
	return counter
}

func (f fixture) expectNoCounter(key driver.Key) {
	f.Helper()
	_, err := f.store.Counter(f.Context(), key)
	f.expect("Counter that is absent", err, driver.ErrNoItem)
}

func (f fixture) expectCounter(got driver.Counter, n, floor int64, recent ...string) {
	f.Helper()
	same := func(entry []byte, want string) bool { return bytes.Equal(entry, []byte(want)) }
	if got.N != n || got.Floor != floor || !slices.EqualFunc(got.Recent, recent, same) {
		f.Fatalf("counter: got N %d, Floor %d, Recent %q; want %d, %d, %q",
			got.N, got.Floor, got.Recent, n, floor, recent)
	}
}

// largest is the highest number that a sequence can reach.
const largest = 999_999_999_999_999_999

// addition returns an Addition whose limits are out of the way.
func addition(entry string, count int64) driver.Addition {
	return driver.Addition{Entry: []byte(entry), Count: count, MaxFloor: largest, MaxN: largest, Capacity: 1000}
}
