package codegen

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// soleItem is the sort key in a partition of one item.
const soleItem = "-"

var lineageKey = driver.Key{keyspace.Lineage, soleItem}

// ruleName identifies a rule across its versions. Neither part can hold a #,
// so no spelling of one reaches the keys of another.
type ruleName struct {
	tenant string
	code   string
}

func foldRuleCode(code string) string { return strings.ToUpper(code) }

func (n ruleName) String() string { return n.tenant + "#" + n.code }

func (n ruleName) ruleKey() driver.Key { return driver.Key{keyspace.Rules + n.String(), soleItem} }

func (n ruleName) markerKey(version Int) driver.Key {
	return driver.Key{keyspace.Markers + n.String(), sortable(int64(version))}
}

func (n ruleName) counterKey(resetKey, counterID string) driver.Key {
	return driver.Key{keyspace.Counters + n.String(), resetKey + "#" + counterID}
}

// voidSeparator sorts below all that a counter's id can hold.
const voidSeparator = "\t"

func (n ruleName) voidKey(resetKey, counterID string, number int64) driver.Key {
	return driver.Key{keyspace.Voids + n.String() + "#" + resetKey, counterID + voidSeparator + sortable(number)}
}

func (n ruleName) claimKey(address claimAddress) driver.Key {
	return driver.Key{keyspace.Requests + n.String() + "#" + base64.RawURLEncoding.EncodeToString(address[:]), soleItem}
}

func saveKey(tenant string, position int64) driver.Key {
	return driver.Key{keyspace.Saves + tenant, sortable(position)}
}

func pageKey(counter driver.Key, last int64) driver.Key {
	rule := strings.TrimPrefix(counter.Partition, keyspace.Counters)
	return driver.Key{keyspace.Ledgers + rule + "#" + counter.Sort, sortable(last)}
}

// sortable keeps the order of numbers from -1 up.
func sortable(number int64) string { return fmt.Sprintf("%019d", number) }
