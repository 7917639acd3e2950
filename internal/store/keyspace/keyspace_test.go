package keyspace_test

import (
	"math"
	"slices"
	"testing"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

var rule = keyspace.RuleNamed("Acme", "inv")

// If a key changed, what earlier releases stored under it would no longer be found.
func TestKeysAreAsStored(t *testing.T) {
	counter := rule.Counter("2026", "SH")
	for _, test := range []struct {
		got             driver.Key
		partition, sort string
	}{
		{keyspace.Save("Acme", 7), "S#Acme", "0000000000000000007"},
		{keyspace.Save("", 7), "S#", "0000000000000000007"},
		{rule.Latest(), "R#Acme#INV", "-"},
		{keyspace.RuleNamed("", "inv").Latest(), "R##INV", "-"},
		{rule.Marker(3), "U#Acme#INV", "0000000000000000003"},
		{counter, "C#Acme#INV", "2026#SH"},
		{keyspace.LedgerPage(counter, 16), "L#Acme#INV#2026#SH", "0000000000000000016"},
		{rule.Request([]byte{0xfb, 0xff}), "K#Acme#INV#-_8", "-"},
		{rule.Void("2026", "SH", 42), "V#Acme#INV#2026", "SH\t0000000000000000042"},
		{rule.Alert(counter, "warning", 9999, 12), "A#Acme#INV", "2026#SH#warning#9999#12"},
		{keyspace.StoreLineage(), "M#", "-"},
		{keyspace.MarginBegun("id"), "M#", "margin#id"},
	} {
		if want := (driver.Key{Partition: test.partition, Sort: test.sort}); test.got != want {
			t.Errorf("got %q, want %q", test.got, want)
		}
	}
}

func TestKeysSplitIntoTheirParts(t *testing.T) {
	const id = "A#B" // A field's value may hold the separator.
	gotRule, resetKey, counterID := keyspace.SplitCounter(rule.Counter("2026", id))
	if gotRule != rule || resetKey != "2026" || counterID != id {
		t.Errorf("the counter's key splits into %v, %q and %q", gotRule, resetKey, counterID)
	}
	counterID, digits := keyspace.SplitVoid(rule.Void("2026", id, 42))
	if counterID != id || digits != "0000000000000000042" {
		t.Errorf("the void's key splits into %q and %q", counterID, digits)
	}
}

// The voids of one counter are read as one range of keys, which starts after number -1.
func TestVoidsSortByCounterAndThenByNumber(t *testing.T) {
	var sorts []string
	for _, counterID := range []string{"A", "A ", "A0", "B"} {
		for _, number := range []int64{-1, 0, 9, 10, math.MaxInt64} {
			sorts = append(sorts, rule.Void("2026", counterID, number).Sort)
		}
	}
	if !slices.IsSorted(sorts) {
		t.Errorf("got %q", sorts)
	}
}
