package codegen_test

import (
	"fmt"
	"testing"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// If either changed under one FormatVersion, the retry of a stored key would take
// a second number, and a counter with older entries would fill and never compact.
func TestARequestRecordsAddressAndEntryAreAsStored(t *testing.T) {
	store := memstore.New()
	p := ruletest.Start(t, store)
	p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Sequence(1, codegen.Global)))
	p.Gives(codegen.Request{RuleCode: "P", IdempotencyKey: "order-1041"}, "1")

	if _, err := store.Get(t.Context(), driver.Key{Partition: "K##P#Ob34vxrtlqnyT3mmTBM", Sort: "-"}); err != nil {
		t.Errorf("the request record is not at its address: %v", err)
	}
	counter, err := store.Counter(t.Context(), driver.Key{Partition: "C##P", Sort: "GLOBAL#-"})
	p.Must(err)
	if got, want := fmt.Sprintf("%x", counter.Recent), "[4039bdf8bf1aed96a9f24f79a64c130101]"; got != want {
		t.Errorf("the counter's entries are %s, want %s", got, want)
	}
}
