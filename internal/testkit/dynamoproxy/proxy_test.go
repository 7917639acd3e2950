package dynamoproxy_test

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/codegen/codegen/internal/testkit/dynamoproxy"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

var record = driver.Record{Key: driver.Key{Partition: "订单", Sort: "a"}, Value: []byte("the value")}

type fixture struct {
	*dynamoproxy.Proxy
	table           string
	proxied, direct codegen.Store
}

func start(t *testing.T, observe func(dynamoproxy.Call)) fixture {
	t.Helper()
	endpoint, table := dynamotest.NewTable(t)
	proxy, err := dynamoproxy.Start(endpoint, observe)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Close)
	return fixture{proxy, table, dynamotest.Open(t, proxy.URL, table), dynamotest.Open(t, endpoint, table)}
}

func (f fixture) failPut(t *testing.T, fate dynamoproxy.Fate) {
	t.Helper()
	f.Inject(func(dynamoproxy.Call) dynamoproxy.Fate { return fate })
	defer f.Inject(nil)
	err := f.proxied.Put(t.Context(), record)
	if !errors.Is(err, driver.ErrTransient) {
		t.Fatalf("the write gave %v, want a transient error", err)
	}
	_, throttled := errors.AsType[*types.ProvisionedThroughputExceededException](err)
	if throttled != (fate.Fault == dynamoproxy.Throttle) {
		t.Errorf("the SDK saw %v", err)
	}
}

func wantStored(t *testing.T, store codegen.Store, want bool, when string) {
	t.Helper()
	_, err := store.Get(t.Context(), record.Key)
	if err != nil && !errors.Is(err, driver.ErrNoItem) {
		t.Fatal(err)
	}
	if stored := err == nil; stored != want {
		t.Errorf("%s: stored is %v, want %v", when, stored, want)
	}
}

func TestFaults(t *testing.T) {
	for fault, want := range map[dynamoproxy.Fault]struct{ atOnce, settled bool }{
		dynamoproxy.Disconnect:       {true, true},
		dynamoproxy.ServerError:      {true, true},
		dynamoproxy.Throttle:         {false, false},
		dynamoproxy.LateAfterError:   {false, true},
		dynamoproxy.LateAfterTimeout: {false, true},
	} {
		t.Run(string(fault), func(t *testing.T) {
			f := start(t, nil)
			f.failPut(t, dynamoproxy.Fate{Fault: fault})
			wantStored(t, f.direct, want.atOnce, "after the failure")
			f.Settle()
			wantStored(t, f.direct, want.settled, "after settling")
			if counts := f.Counts(); counts.Calls != 1 || counts.Faults[fault] != 1 {
				t.Errorf("counted %+v, want one call with this fault", counts)
			}
		})
	}
}

func TestLateWriteLandsAfterItsLag(t *testing.T) {
	f := start(t, nil)
	f.failPut(t, dynamoproxy.Fate{Fault: dynamoproxy.LateAfterError, Lag: 2})
	wantStored(t, f.proxied, false, "first call")
	wantStored(t, f.proxied, false, "second call")
	wantStored(t, f.proxied, true, "third call")
}

func TestObservesAndCounts(t *testing.T) {
	calls := make(chan dynamoproxy.Call, 8)
	f := start(t, func(call dynamoproxy.Call) { calls <- call })
	putErr := f.proxied.Put(t.Context(), record)
	_, getErr := f.proxied.Get(t.Context(), record.Key)
	_, _, queryErr := f.proxied.Query(t.Context(), driver.Query{Partition: record.Key.Partition, After: "0"})
	if err := errors.Join(putErr, getErr, queryErr); err != nil {
		t.Fatal(err)
	}
	for _, operation := range []string{"PutItem", "GetItem", "Query"} {
		call := <-calls
		if call.Operation != operation || call.Table != f.table || call.Partition != record.Key.Partition {
			t.Errorf("observed %s on %s %q, want %s", call.Operation, call.Table, call.Partition, operation)
		}
		inRequest, inReply := bytes.Contains(call.Request, record.Value), bytes.Contains(call.Reply, record.Value)
		if inRequest != call.IsWrite() || inReply == call.IsWrite() {
			t.Errorf("%s has the request %s and the reply %s", operation, call.Request, call.Reply)
		}
	}
	if counts := f.Counts(); counts.Calls != 3 || counts.Writes != 1 || len(counts.Faults) != 0 {
		t.Errorf("counted %+v, want 3 calls, 1 write and no fault", counts)
	}
}

func TestSeededDealsItsMix(t *testing.T) {
	mix := dynamoproxy.Mix{dynamoproxy.Disconnect: 20, dynamoproxy.LateAfterError: 5}
	deal := func(seed uint64, operation string) (fates []dynamoproxy.Fate, dealt dynamoproxy.Mix) {
		plan, dealt := dynamoproxy.Seeded(seed, mix), dynamoproxy.Mix{}
		for range 100 {
			fate := plan(dynamoproxy.Call{Operation: operation})
			fates = append(fates, fate)
			dealt[fate.Fault]++
		}
		delete(dealt, dynamoproxy.None)
		return fates, dealt
	}
	first, dealt := deal(1, "PutItem")
	if !maps.Equal(dealt, mix) {
		t.Errorf("writes met %v, want %v", dealt, mix)
	}
	if _, dealt := deal(1, "GetItem"); !maps.Equal(dealt, dynamoproxy.Mix{dynamoproxy.Disconnect: 20}) {
		t.Errorf("reads met %v, want no late fault", dealt)
	}
	again, _ := deal(1, "PutItem")
	other, _ := deal(2, "PutItem")
	if !slices.Equal(first, again) || slices.Equal(first, other) {
		t.Error("the seed does not decide the order of the faults")
	}
}
