package automaton_test

import (
	"testing"

	"github.com/codegen/codegen/internal/format/automaton"
)

// Outlines are stored, so these must not change.
func TestOutline(t *testing.T) {
	for want, l := range map[automaton.Outline]*automaton.Language{
		"INV20##-###": language(literal("INV"), date("yyyy-"), threeDigits),
		"单号#+":        language(literal("单号"), number(0, 999)),
		"00#":         language(number(3, 9)),
		"???#+":       language(date("MMMd")),
		"?*-":         language(field(""), literal("-")),
		"A#*":         language(field(`A\d\d?x?`)),
		"?#":          language(places("A1", "12")),
		"a????":       language(literal("a#?+*")), // a wildcard cannot stand for itself
	} {
		if got := l.Outline(); got != want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}

func TestSieve(t *testing.T) {
	sieve := language(literal("INV"), date("yy-"), threeDigits).Sieve()
	for range 2 { // the second time, every step is cached
		for outline, want := range map[automaton.Outline]bool{
			"INV26-001":   true,
			"INV##-###":   true,
			"?????????":   true,
			"I*":          true,
			"INV+-+":      true,
			"INV##-###+*": true, // + and * may match nothing
			"INV26-000":   false,
			"ORD##-###":   false,
			"INV##-##":    false,
			"INV##-####":  false,
			"INV######":   false,
			"INV+":        false,
			"*X":          false,
		} {
			if got := sieve.Passes(outline); got != want {
				t.Errorf("%s: got %t; want %t", outline, got, want)
			}
		}
	}
}
