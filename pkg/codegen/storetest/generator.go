package storetest

import (
	"slices"
	"sync"
	"testing"

	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

// generatorTests run real Generators on the Store.
var generatorTests = slices.Concat(dateTests, limitTests, keyTests, ruleTests, proofTests, operatingTests)

var (
	text     = ruletest.Text
	date     = ruletest.Date
	sequence = ruletest.Sequence
)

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
