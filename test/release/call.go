package release

import (
	"context"
	"encoding/json/jsontext"
	"fmt"

	"github.com/codegen/codegen/pkg/codegen"
)

// Call is a call to the Generator, with what the released code made of it.
type Call struct {
	Method string `json:"method"`
	Tenant string `json:"tenant,omitzero"`

	// Each method reads only the arguments that it needs.
	Request  codegen.Request `json:"request,omitzero"`
	Count    int             `json:"count,omitzero"`
	ResetKey string          `json:"resetKey,omitzero"`
	From     *codegen.Int    `json:"from,omitzero"`
	To       *codegen.Int    `json:"to,omitzero"`
	Code     string          `json:"code,omitzero"`
	ID       codegen.Int     `json:"id,omitzero"`
	Rule     codegen.Rule    `json:"rule,omitzero"`

	// Either Answer or Error is set.
	Answer jsontext.Value    `json:"answer,omitzero"`
	Error  codegen.ErrorCode `json:"error,omitzero"`
}

func (c Call) send(ctx context.Context, generator *codegen.Generator) (any, error) {
	g, err := generator.ForTenant(c.Tenant)
	if err != nil {
		return nil, err
	}
	ruleCode := c.Request.RuleCode
	switch c.Method {
	case "Rules":
		return g.Rules(ctx, codegen.RuleFilter{})
	case "RuleHistory":
		return g.RuleHistory(ctx, c.ID)
	case "Counters":
		return g.Counters(ctx, ruleCode, "")
	case "Ledger":
		return g.Ledger(ctx, codegen.LedgerQuery{RuleCode: ruleCode, ResetKey: c.ResetKey, From: c.From, To: c.To})
	case "Audit":
		return g.Audit(ctx, ruleCode, c.ResetKey, "")
	case "Parse":
		return g.Parse(ctx, ruleCode, c.Code)
	case "Lookup":
		return g.Lookup(ctx, ruleCode, c.Request.IdempotencyKey)
	case "GenerateBatch":
		return g.GenerateBatch(ctx, c.Request, c.Count)
	case "CreateRule":
		return g.CreateRule(ctx, c.Rule)
	}
	return nil, fmt.Errorf("the recording names the unknown method %q", c.Method)
}
