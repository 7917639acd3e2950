package codegen_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

const (
	coldStart           = "Get Identity Counter Add"
	compactingColdStart = coldStart + " Put Trim"
)

// startCold returns the calls of a new process's first request. It runs meanwhile
// before the request's add.
func startCold(t *testing.T, store codegen.Store, meanwhile func()) string {
	t.Helper()
	var calls []string
	p := ruletest.Start(t, store)
	p.Intercept(func(call faultstore.Call) error {
		calls = append(calls, call.Method)
		if call.Method == "Add" {
			meanwhile()
		}
		return call.Apply()
	})
	p.Batch(requestP, 1)
	return strings.Join(calls, " ")
}

// withEntries returns a store whose counter has so many, and the process that wrote them.
func withEntries(t *testing.T, entries int) (codegen.Store, *ruletest.Process) {
	t.Helper()
	store := memstore.New()
	warm := ruletest.Start(t, store)
	warm.Create(ruletest.Rule("P", codegen.Strict, ruletest.Sequence(4, codegen.Global)))
	for range entries {
		warm.Batch(requestP, 1)
	}
	return store, warm
}

func TestColdStartsCompactOnlyWhenNoOtherProcessHas(t *testing.T) {
	store, _ := withEntries(t, 8)
	starts := map[string]int{}
	for range 96 {
		starts[startCold(t, store, func() {})]++
	}
	if want := map[string]int{coldStart: 93, compactingColdStart: 3}; !maps.Equal(starts, want) {
		t.Errorf("got %v, want %v", starts, want)
	}
}

func TestAColdStartCompactsACounterThatOthersAreWriting(t *testing.T) {
	store, warm := withEntries(t, 22)
	if calls := startCold(t, store, func() { warm.Batch(requestP, 1) }); calls != compactingColdStart {
		t.Errorf("got the calls %s", calls)
	}
}

func TestAThrottledWriteWaitsOnceForACompactionThatIsDue(t *testing.T) {
	for entries, want := range map[int]string{22: "[Add Counter Add]", 23: "[Add Counter Counter Add]"} {
		store, warm := withEntries(t, entries)
		startCold(t, store, func() {})
		var calls []string
		warm.Intercept(func(call faultstore.Call) error {
			calls = append(calls, call.Method)
			if len(calls) == 1 {
				return driver.ErrTransient
			}
			return call.Apply()
		})
		warm.Batch(requestP, 1)
		if got := strings.Replace(fmt.Sprint(calls), " Put Trim", "", 1); got != want {
			t.Errorf("with %d entries, got the calls %s, want %s", entries+1, got, want)
		}
	}
}
