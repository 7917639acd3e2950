package codegen_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// failAfter lets so many calls of a method through.
func failAfter(method string, calls int) func(faultstore.Call) error {
	return func(call faultstore.Call) error {
		if call.Method == method {
			calls--
			if calls < 0 {
				return errors.New("cut off")
			}
		}
		return call.Apply()
	}
}

func TestASearchForAnOldRequestResumes(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Sequence(5, codegen.Global)))
	request := codegen.Request{RuleCode: "P", IdempotencyKey: "k"}
	p.Intercept(failAfter("Add", 0))
	p.Refuses(request, codegen.ErrInternal)
	p.Intercept(nil)
	for range 20_000 {
		p.Batch(requestP, 1)
	}

	for range 2 { // each has time for a part of the ledger only
		p.Intercept(failAfter("Query", 2))
		p.Refuses(request, codegen.ErrInternal)
	}
	for range 3 {
		p.Intercept(failAfter("Query", 2))
		p.Gives(request, "20001")
		p.Batch(requestP, 1)
	}
}

func TestAnAuditNoticesAMissingCounter(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Sequence(3, codegen.Global)))
	for range 40 {
		p.Batch(requestP, 1)
	}
	p.Intercept(func(call faultstore.Call) error {
		if call.Method == "Counter" {
			return driver.ErrNoItem
		}
		return call.Apply()
	})
	_, err := p.Audit(t.Context(), "P", "GLOBAL", "-")
	ruletest.WantError(t, err, codegen.ErrInternal, "counter has been removed")
}

func TestAReplayTakesNoSecondNumberWhenItsPageIsMissing(t *testing.T) {
	store := memstore.New()
	p := ruletest.Start(t, store)
	p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Sequence(3, codegen.Global)))
	p.Intercept(func(call faultstore.Call) error {
		firstPage := strings.HasPrefix(call.Key.Partition, keyspace.Ledgers) && strings.HasSuffix(call.Key.Sort, "0016")
		if firstPage && call.Writes() {
			return nil
		}
		return call.Apply()
	})
	request := codegen.Request{RuleCode: "P", IdempotencyKey: "k"}
	p.Gives(request, "001")
	for range 300 {
		p.Batch(requestP, 1)
	}
	p.Refuses(request, codegen.ErrInternal, "no page for number 1")
	p.Next("P", "302")
}
