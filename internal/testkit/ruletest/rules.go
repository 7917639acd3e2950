// Package ruletest shortens tests that create rules and ask for codes.
package ruletest

import "github.com/codegen/codegen/pkg/codegen"

// Strategies lists both, for tests that must hold under each.
var Strategies = []codegen.Strategy{codegen.Strict, codegen.Leased}

// Rule returns a rule that is named after its code.
func Rule(code string, strategy codegen.Strategy, segments ...codegen.Segment) codegen.Rule {
	return codegen.Rule{RuleName: code, RuleCode: code, SeqStrategy: strategy, Segments: segments}
}

// Text returns a literal segment.
func Text(value string) codegen.Prefix { return codegen.Prefix{Value: value} }

// Date returns a date segment.
func Date(format string) codegen.Date { return codegen.Date{Format: format} }

// Sequence returns a zero-padded sequence.
func Sequence(width int, resetBy codegen.Period) codegen.Sequence {
	return codegen.Sequence{PaddingLen: width, ResetBy: resetBy}
}

// Ranged returns a sequence that never resets, from first to last.
func Ranged(width int, first, last codegen.Int) codegen.Sequence {
	return codegen.Sequence{PaddingLen: width, StartAt: &first, MaxValue: &last}
}

// Daily returns a rule that prints its code, the date and four digits.
func Daily(code string, strategy codegen.Strategy) codegen.Rule {
	return Rule(code, strategy, Text(code), Date("yyyyMMdd"), Sequence(4, codegen.Day))
}
