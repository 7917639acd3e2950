package storeclient_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// clientOf gives each call to fault, with its number counted from 1.
func clientOf(store driver.Store, fault func(number int, call faultstore.Call) error) *storeclient.Client {
	calls := 0
	intercept := func(_ context.Context, call faultstore.Call) error {
		calls++
		return fault(calls, call)
	}
	return storeclient.New(faultstore.Store{Inner: store, Intercept: intercept}, time.Now)
}

func TestInsertTellsItsOwnWriteFromAnother(t *testing.T) {
	key := driver.Key{Partition: "p", Sort: "-"}
	for name, test := range map[string]struct {
		// taken means that another caller's value is there first.
		taken bool
		// loseReply loses the reply to the first write, and free deletes the other value after it.
		loseReply, free bool
		wantExisting    string
	}{
		"a free key":                     {},
		"a free key and a lost reply":    {loseReply: true},
		"a taken key":                    {taken: true, wantExisting: "theirs"},
		"a taken key and a lost reply":   {taken: true, loseReply: true, wantExisting: "theirs"},
		"a key freed after it was taken": {taken: true, free: true},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, store := t.Context(), memstore.New()
			if test.taken {
				must(t, store.Put(ctx, driver.Record{Key: key, Value: []byte("theirs")}))
			}
			client := clientOf(store, func(number int, call faultstore.Call) error {
				err := call.Apply()
				if number == 1 && test.free {
					must(t, store.Delete(ctx, key, []byte("theirs")))
				}
				if number == 1 && test.loseReply {
					return driver.ErrTransient
				}
				return err
			})

			got, err := client.Insert(ctx, key, []byte("ours"))
			if err != nil || string(got.Existing) != test.wantExisting || got.InFlight != test.loseReply {
				t.Errorf("got Existing %q, InFlight %t, %v", got.Existing, got.InFlight, err)
			}
			stored, err := store.Get(ctx, key)
			if want := cmp.Or(test.wantExisting, "ours"); err != nil || string(stored) != want {
				t.Errorf("the store holds %q, %v; want %q", stored, err, want)
			}
		})
	}
}

// filledStore holds 30 records in the partition "r", and 30 counters in "c".
func filledStore(t *testing.T) (store driver.Store, sorts []string) {
	t.Helper()
	store = memstore.New()
	for i := range 30 {
		sort := fmt.Sprintf("%02d", i)
		must(t, store.Put(t.Context(), driver.Record{Key: driver.Key{Partition: "r", Sort: sort}, Value: []byte("v")}))
		must(t, store.CreateCounter(t.Context(), driver.Key{Partition: "c", Sort: sort}, driver.Counter{}))
		sorts = append(sorts, sort)
	}
	return store, sorts
}

func TestPagingYieldsEachItemOnceDespiteALostReply(t *testing.T) {
	store, sorts := filledStore(t)
	var starts, got []string
	loseSecondReply := func(number int, call faultstore.Call) error {
		starts = append(starts, call.Key.Sort)
		err := call.Apply()
		if number == 2 {
			return driver.ErrTransient
		}
		return err
	}
	expect := func(wantStarts ...string) {
		t.Helper()
		if !slices.Equal(got, sorts[1:]) || !slices.Equal(starts, wantStarts) {
			t.Errorf("got %v, from queries after %v; want queries after %v", got, starts, wantStarts)
		}
		starts, got = nil, nil
	}

	after := driver.Key{Partition: "r", Sort: "00"}
	for record, err := range clientOf(store, loseSecondReply).Records(t.Context(), after, 2) {
		must(t, err)
		got = append(got, record.Key.Sort)
	}
	expect("00", "02", "02") // Two, and then all the rest.

	after.Partition = "c"
	for counter, err := range clientOf(store, loseSecondReply).Counters(t.Context(), after, 2) {
		must(t, err)
		got = append(got, counter.Key.Sort)
	}
	expect("00", "02", "02", "10") // Two, eight, and then up to 32.
}

func TestPagingMakesNoQueryAfterItsCallerStops(t *testing.T) {
	store, _ := filledStore(t)
	client := clientOf(store, func(number int, call faultstore.Call) error {
		if number > 1 {
			t.Errorf("made a query after %q", call.Key.Sort)
		}
		return call.Apply()
	})
	for record, err := range client.Records(t.Context(), driver.Key{Partition: "r"}, 2) {
		must(t, err)
		if record.Key.Sort == "01" {
			break
		}
	}
}

func TestPagingEndsWithTheErrorOfAStoreThatGoesDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, _ := filledStore(t)
		failures := 0
		client := clientOf(store, func(number int, call faultstore.Call) error {
			if number == 1 {
				return call.Apply()
			}
			failures++
			return driver.ErrTransient
		})
		var errs []error
		for _, err := range client.Records(t.Context(), driver.Key{Partition: "r"}, 1) {
			errs = append(errs, err)
		}
		_, unavailable := errors.AsType[*storeclient.UnavailableError](errs[len(errs)-1])
		if len(errs) != 2 || errs[0] != nil || !unavailable || failures != storeclient.MaxFailures {
			t.Errorf("got %v after %d failures", errs, failures)
		}
	})
}
