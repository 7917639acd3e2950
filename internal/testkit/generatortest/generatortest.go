// Package generatortest runs real Generators on a store. Each of the project's
// stores runs it beside storetest, which checks only the driver's contract.
package generatortest

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

// Run calls open once per subtest, one at a time, for an empty store.
func Run(t *testing.T, open func(*testing.T) codegen.Store) {
	t.Helper()
	tests := slices.Concat(dateTests, limitTests, keyTests, ruleTests, proofTests, operatingTests, listingTests)
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) { test.run(fixture{t, open(t)}) })
	}
}

type generatorTest struct {
	name string
	run  func(fixture)
}

// fixture is a test with its store. Its methods end the test on a surprise.
type fixture struct {
	*testing.T
	store codegen.Store
}

var (
	text     = ruletest.Text
	date     = ruletest.Date
	sequence = ruletest.Sequence
)

// errCrash is not retried, so it ends a request as the death of its process would.
var errCrash = errors.New("the process crashed")

func (f fixture) start() *ruletest.Process { return ruletest.Start(f.T, f.store) }

// underBoth runs a test once for each strategy. The rule code that it is given
// is L for leased or S for strict, as the two runs share a Store.
func underBoth(test func(f fixture, code string, strategy codegen.Strategy)) func(fixture) {
	return func(f fixture) {
		for code, strategy := range map[string]codegen.Strategy{"L": codegen.Leased, "S": codegen.Strict} {
			f.Run(string(strategy), func(t *testing.T) { test(fixture{t, f.store}, code, strategy) })
		}
	}
}

func plain(code string) codegen.Request { return codegen.Request{RuleCode: code} }

func keyed(code, key string) codegen.Request {
	return codegen.Request{RuleCode: code, IdempotencyKey: key}
}

func dated(code, bizDate string) codegen.Request {
	return codegen.Request{RuleCode: code, BizDate: bizDate}
}

// inParallel returns the results of so many concurrent calls, which must all succeed.
func inParallel[T any](f fixture, calls int, call func(i int) (T, error)) []T {
	f.Helper()
	results, errs := make([]T, calls), make([]error, calls)
	var group sync.WaitGroup
	for i := range calls {
		group.Go(func() { results[i], errs[i] = call(i) })
	}
	group.Wait()
	for _, err := range errs {
		if err != nil {
			f.Fatal(err)
		}
	}
	return results
}
