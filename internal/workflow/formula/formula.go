// Package formula evaluates a billing plan's expressions over an order's data.
//
// The syntax is a subset of expr-lang's, and its parser reads it. Evaluation is
// done here, because expr-lang computes in float64 and treats an absent field as
// nil, and either could bill a wrong amount. Errors name paths and types, but
// never a value from the order.
//
// The compiler turns each node of the syntax tree into a closure, an evaluator.
// It passes down the kinds of value that a node may give, so most type errors are
// found when a plan is saved. The rest depend on the order, and are found by Eval.
package formula

import (
	"errors"

	"github.com/shopspring/decimal"
)

// Formula is a compiled expression that gives a T.
type Formula[T any] struct {
	run     evaluator
	convert func(*value) T
}

// Condition compiles an expression that gives true or false.
func Condition(source string) (Formula[bool], error) {
	return newFormula(source, boolean, func(v *value) bool { return v.truth })
}

// Amount compiles an expression that gives a number. The result is exact if it
// has a finite decimal form. Otherwise, as for 1/3, it has enough digits for any
// later rounding to 18 places or fewer to be right.
func Amount(source string) (Formula[decimal.Decimal], error) {
	return newFormula(source, numeric, func(v *value) decimal.Decimal { return toDecimal(v.number) })
}

// Text compiles an expression that gives text. A number gives its digits, with
// no exponent and no zeros at the end of its fraction.
func Text(source string) (Formula[string], error) {
	return newFormula(source, text|number, func(v *value) string {
		if v.kind == number {
			return toDecimal(v.number).String()
		}
		return v.text
	})
}

func newFormula[T any](source string, want kind, convert func(*value) T) (Formula[T], error) {
	tree, literals, err := parse(source)
	if err != nil {
		return Formula[T]{}, err
	}
	c := compiler{literals: literals}
	run, _ := c.compile(tree, want)
	if c.err != nil {
		return Formula[T]{}, c.err
	}
	return Formula[T]{run, convert}, nil
}

// Eval gives the formula's result for one order. It is safe for concurrent use.
func (f Formula[T]) Eval(v Values) (T, error) {
	var zero T
	if f.run == nil {
		return zero, errors.New("the formula was not compiled")
	}
	result, err := f.run(&evaluation{fields: v.fields})
	if err != nil {
		return zero, err
	}
	return f.convert(result), nil
}
