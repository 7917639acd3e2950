package codegen_test

import (
	"errors"
	"testing"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

func TestUpdateRuleReturnsTheEditsOwnError(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	rule := p.Create(ruletest.Daily("P", codegen.Strict))
	notApproved := errors.New("the change has not been approved")
	_, err := p.UpdateRule(t.Context(), rule.ID, func(rule *codegen.Rule) error {
		rule.RuleName = "changed"
		return notApproved
	})
	if err != notApproved { //nolint:errorlint // it must be that very error, not a wrapper
		t.Errorf("got %q, want %q", err, notApproved)
	}
	if stored := p.Find("P"); stored.Version != 1 || stored.RuleName != "P" {
		t.Errorf("the refused edit was saved: %+v", stored)
	}
}
