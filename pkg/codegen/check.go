package codegen

import "context"

// Checked says whether a rule would accept a request.
type Checked struct {
	Rule Rule `json:"rule"`
	// Refusal is why it would not, and is empty if it would.
	Refusal string `json:"refusal,omitzero"`
}

// Check judges a request as [Generator.Generate] would, short of taking a
// number, so the counter may still turn out to be used up. It is as cheap as a
// leased code. An absent rule is an error.
func (g *Generator) Check(ctx context.Context, request Request) (Checked, error) {
	now := g.now()
	read, err := g.currentRule(ctx, request.RuleCode, now)
	if err != nil {
		return Checked{}, AsError(err)
	}
	if read.rule.deleted {
		return Checked{}, ruleNotFound(g.tenant, request.RuleCode)
	}
	checked := Checked{Rule: read.rule.layout.rule.clone()}
	req, err := checkRequest(&request, 1, now)
	if err == nil {
		_, err = read.rule.cachedSource(&req)
	}
	if err != nil {
		checked.Refusal = AsError(err).Message
	}
	return checked, nil
}
