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
type pricer struct{ fees []pricedFee }

type pricedFee struct {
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

func compileFee(fee *Fee) (pricedFee, error) {
	places := *cmp.Or(fee.Places, new(defaultPlaces))
	var check validate.Checker
	check.Add(inputrules.Name.Check("feeType", fee.FeeType))
	check.Add(inputrules.ID.Check("ruleCode", fee.RuleCode))
	check.That(fee.Amount != "", "amount is required")
	check.That(places >= 0 && places <= maxPlaces, "places must be from 0 to %d", maxPlaces)

	priced := pricedFee{Fee: fee, places: places, params: map[string]formula.Formula[string]{}}
	priced.condition = compile(&check, "condition", formula.Condition, cmp.Or(fee.Condition, "true"))
	priced.amount = compile(&check, "amount", formula.Amount, fee.Amount)
	priced.date = compile(&check, "bizDate", formula.Text, cmp.Or(fee.BizDate, `""`))
	for _, name := range slices.Sorted(maps.Keys(fee.BizParams)) {
		priced.params[name] = compile(&check, "bizParams."+name, formula.Text, fee.BizParams[name])
	}
	return priced, check.First()
}

// compile compiles one field's formula, and records any mistake in check.
func compile[F any](check *validate.Checker, field string, parse func(string) (F, error), source string) F {
	compiled, err := parse(source)
	if err != nil {
		check.Failf("%s: %v", field, err)
	}
	return compiled
}

// drafts works out the fees whose conditions hold: all of them, or none.
func (p *pricer) drafts(data jsontext.Value) ([]Draft, error) {
	values, err := formula.NewValues(data)
	if err != nil {
		return nil, failure.Permanent.Errorf(failure.Malformed, "%v", err)
	}
	drafts := []Draft{}
	for _, fee := range p.fees {
		var err error
		if evaluate(&err, "condition", fee.condition, values) {
			drafts = append(drafts, fee.draft(&err, values))
		}
		if err != nil {
			return nil, failure.Permanent.Errorf(failure.Malformed, "%s: %v", fee.FeeType, err)
		}
	}
	return drafts, nil
}

func (f pricedFee) draft(first *error, values formula.Values) Draft {
	draft := Draft{
		FeeType:  f.FeeType,
		RuleCode: f.RuleCode,
		Amount:   evaluate(first, "amount", f.amount, values).StringFixed(int32(f.places)),
		BizDate:  evaluate(first, "bizDate", f.date, values),
	}
	if len(f.params) > 0 {
		draft.BizParams = codegen.Params{}
	}
	for _, name := range slices.Sorted(maps.Keys(f.params)) {
		draft.BizParams[name] = evaluate(first, "bizParams."+name, f.params[name], values)
	}
	return draft
}

// evaluate keeps the first error.
func evaluate[T any](first *error, field string, f formula.Formula[T], values formula.Values) T {
	value, err := f.Eval(values)
	if err != nil && *first == nil {
		*first = fmt.Errorf("%s: %w", field, err)
	}
	return value
}
