package billing

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/formula"
	"github.com/codegen/codegen/internal/workflow/inputrules"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	maxFees       = 16
	defaultPlaces = 2
	maxPlaces     = 8
)

// Draft is a document as it was worked out, before it has a number.
type Draft struct {
	FeeType string `json:"feeType"`
	// Amount is a decimal, as text.
	Amount    string         `json:"amount"`
	RuleCode  string         `json:"ruleCode"`
	BizParams codegen.Params `json:"bizParams,omitzero"`
	BizDate   string         `json:"bizDate,omitzero"`
}

func (d Draft) request() codegen.Request {
	return codegen.Request{RuleCode: d.RuleCode, BizParams: d.BizParams, BizDate: d.BizDate}
}

// pricer is a plan's fees, compiled.
type pricer struct{ fees []compiledFee }

type compiledFee struct {
	*Fee
	places    int
	condition formula.Formula[bool]
	amount    formula.Formula[decimal.Decimal]
	params    map[string]formula.Formula[string]
	date      formula.Formula[string]
}

func newPricer(fees []Fee) (*pricer, error) {
	if len(fees) == 0 || len(fees) > maxFees {
		return nil, validate.Errorf("fees has %d entries; it must have 1 to %d", len(fees), maxFees)
	}
	p := &pricer{}
	for i := range fees {
		fee, err := compileFee(&fees[i])
		if slices.ContainsFunc(fees[:i], func(earlier Fee) bool { return earlier.FeeType == fee.FeeType }) {
			err = validate.Errorf("feeType %s is repeated; an order has one document of each", fee.FeeType)
		}
		if err != nil {
			return nil, validate.Within(fmt.Sprintf("fees[%d]", i), err)
		}
		p.fees = append(p.fees, fee)
	}
	return p, nil
}

func compileFee(fee *Fee) (compiledFee, error) {
	places := *cmp.Or(fee.Places, new(defaultPlaces))
	var check validate.Checker
	check.Add(inputrules.Name.Check("feeType", fee.FeeType))
	check.Add(inputrules.ID.Check("ruleCode", fee.RuleCode))
	check.That(fee.Amount != "", "amount is required")
	check.That(places >= 0 && places <= maxPlaces, "places must be from 0 to %d", maxPlaces)

	compiled := compiledFee{Fee: fee, places: places, params: map[string]formula.Formula[string]{}}
	compiled.condition = compile(&check, "condition", formula.Condition, cmp.Or(fee.Condition, "true"))
	compiled.amount = compile(&check, "amount", formula.Amount, fee.Amount)
	compiled.date = compile(&check, "bizDate", formula.Text, cmp.Or(fee.BizDate, `""`))
	for _, name := range slices.Sorted(maps.Keys(fee.BizParams)) {
		compiled.params[name] = compile(&check, "bizParams."+name, formula.Text, fee.BizParams[name])
	}
	return compiled, check.First()
}

// compile compiles one field's formula, and records any mistake in check.
func compile[F any](check *validate.Checker, field string, parse func(string) (F, error), source string) F {
	compiled, err := parse(source)
	if err != nil {
		check.Failf("%s: %v", field, err)
	}
	return compiled
}

// drafts works out the fees whose conditions hold. If one formula fails, it returns none.
func (p *pricer) drafts(data jsontext.Value) ([]Draft, error) {
	values, err := formula.NewValues(data)
	if err != nil {
		return nil, failure.Permanent.Errorf(failure.Malformed, "%v", err)
	}
	drafts := []Draft{}
	for _, fee := range p.fees {
		eval := evaluator{values: values}
		if eval.field("condition", fee.condition) {
			drafts = append(drafts, fee.draft(&eval))
		}
		if eval.err != nil {
			return nil, failure.Permanent.Errorf(failure.Malformed, "%s: %v", fee.FeeType, eval.err)
		}
	}
	return drafts, nil
}

func (f compiledFee) draft(eval *evaluator) Draft {
	draft := Draft{
		FeeType:  f.FeeType,
		RuleCode: f.RuleCode,
		Amount:   eval.field("amount", f.amount).StringFixed(int32(f.places)),
		BizDate:  eval.field("bizDate", f.date),
	}
	if len(f.params) > 0 {
		draft.BizParams = codegen.Params{}
	}
	for _, name := range slices.Sorted(maps.Keys(f.params)) {
		draft.BizParams[name] = eval.field("bizParams."+name, f.params[name])
	}
	return draft
}

// evaluator evaluates a fee's formulas against one order, and keeps the first error.
type evaluator struct {
	values formula.Values
	err    error
}

func (e *evaluator) field[T any](name string, f formula.Formula[T]) T {
	value, err := f.Eval(e.values)
	if err != nil && e.err == nil {
		e.err = fmt.Errorf("%s: %w", name, err)
	}
	return value
}
