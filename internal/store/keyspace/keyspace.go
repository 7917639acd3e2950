// Package keyspace says under which key each kind of item is stored. The keys
// are part of the stored format, which docs/internals/storage.md describes.
package keyspace

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// The first letters of partition keys, one for each kind of item. An IAM policy
// can tell the kinds apart by them.
const (
	// Saves hold each tenant's log of rule saves.
	Saves = "S#"
	// Rules hold the latest save of each rule.
	Rules = "R#"
	// Markers say which versions of each rule have been used.
	Markers = "U#"
	// Counters hold the counters of each rule.
	Counters = "C#"
	// Ledgers hold the ledger pages of each counter.
	Ledgers = "L#"
	// Requests hold one request record each.
	Requests = "K#"
	// Voids hold the voided numbers of each period.
	Voids = "V#"
	// Lineage holds the record of which store the data belongs in.
	Lineage = "M#"
	// Alerts mark the alerts that have been raised for each rule.
	Alerts = "A#"
)

// soleItem is the sort key in a partition of one item.
const soleItem = "-"

// voidSeparator sorts below every character that a counter's id can hold.
const voidSeparator = "\t"

// Rule identifies a rule across its versions. Neither part can hold a #, so the
// keys of two rules never coincide.
type Rule struct {
	Tenant string
	// Code is normalized.
	Code string
}

// NormalizeCode returns the spelling of a rule code that is used in keys.
func NormalizeCode(code string) string { return strings.ToUpper(code) }

// RuleNamed takes a rule code in any letter case.
func RuleNamed(tenant, code string) Rule { return Rule{tenant, NormalizeCode(code)} }

func (r Rule) String() string { return r.Tenant + "#" + r.Code }

// Latest is the key of the copy of the rule's latest save.
func (r Rule) Latest() driver.Key { return driver.Key{Partition: Rules + r.String(), Sort: soleItem} }

// Marker is the key that says whether a version has been used.
func (r Rule) Marker(version int64) driver.Key {
	return driver.Key{Partition: Markers + r.String(), Sort: sortable(version)}
}

// Counter is the key of one of the rule's counters.
func (r Rule) Counter(resetKey, counterID string) driver.Key {
	return driver.Key{Partition: Counters + r.String(), Sort: resetKey + "#" + counterID}
}

// SplitCounter undoes [Rule.Counter].
func SplitCounter(key driver.Key) (rule Rule, resetKey, counterID string) {
	rule.Tenant, rule.Code, _ = strings.Cut(strings.TrimPrefix(key.Partition, Counters), "#")
	resetKey, counterID, _ = strings.Cut(key.Sort, "#")
	return rule, resetKey, counterID
}

// Void is the key that marks a number as voided.
func (r Rule) Void(resetKey, counterID string, number int64) driver.Key {
	sort := counterID + voidSeparator + sortable(number)
	return driver.Key{Partition: Voids + r.String() + "#" + resetKey, Sort: sort}
}

// SplitVoid returns the counter's id and the digits of the number in a [Rule.Void] key.
func SplitVoid(key driver.Key) (counterID, digits string) {
	counterID, digits, _ = strings.Cut(key.Sort, voidSeparator)
	return counterID, digits
}

// Request is the key of the request record with an address.
func (r Rule) Request(address []byte) driver.Key {
	partition := Requests + r.String() + "#" + base64.RawURLEncoding.EncodeToString(address)
	return driver.Key{Partition: partition, Sort: soleItem}
}

// Alert is the key that says that an alert has been raised for a counter. It
// holds the rule's limits, so that raising a limit lets the alert fire again.
func (r Rule) Alert(counter driver.Key, kind string, maxValue int64, totalLength int) driver.Key {
	sort := fmt.Sprintf("%s#%s#%d#%d", counter.Sort, kind, maxValue, totalLength)
	return driver.Key{Partition: Alerts + r.String(), Sort: sort}
}

// Save is the key of a position in a tenant's log of saves.
func Save(tenant string, position int64) driver.Key {
	return driver.Key{Partition: Saves + tenant, Sort: sortable(position)}
}

// LedgerPage is the key of a counter's page that ends at a number.
func LedgerPage(counter driver.Key, last int64) driver.Key {
	rule := strings.TrimPrefix(counter.Partition, Counters)
	return driver.Key{Partition: Ledgers + rule + "#" + counter.Sort, Sort: sortable(last)}
}

// StoreLineage is the key of the record of which store the data belongs in.
func StoreLineage() driver.Key { return driver.Key{Partition: Lineage, Sort: soleItem} }

// MarginBegun is the key that says that a recovery by margin alone has been
// begun on the store with this identity.
func MarginBegun(identity string) driver.Key {
	return driver.Key{Partition: Lineage, Sort: "margin#" + identity}
}

// sortable keeps the order of numbers from -1 up.
func sortable(number int64) string { return fmt.Sprintf("%019d", number) }
