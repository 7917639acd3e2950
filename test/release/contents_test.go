package release_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/test/release"
)

// generatorKinds has a pattern for each kind of item in docs/internals/storage.md.
// They match the lines that describeRecord and describeCounter return.
var generatorKinds = map[string]string{
	"first save":                `^S# .*"version":1,`,
	"edit of a used format":     `^S# .*"earlier":\d`,
	"deletion":                  `^S# .*"deleted":true`,
	"renewal":                   `^S# .*"renewal":true`,
	"save that discards":        `^S# .*"seals":true`,
	"save after an aborted one": `^S# .*"afterVoid":true`,
	"reserved characters":       `^S# .*"reserved":"-"`,
	"save of another tenant":    `^S#acme `,
	"rule":                      `^R#`,
	"marker of a used version":  `^U#.* used$`,
	"marker of a discarded one": `^U#.* \d+$`,
	"entry of kind 1":           `^C#.* kinds=\d*1`,
	"entry of kind 2":           `^C#.* kinds=\d*2`,
	"entry of kind 3":           `^C#.* kinds=\d*3`,
	"entry of kind 4":           `^C#.* kinds=\d*4`,
	"entry of kind 5":           `^C#.* kinds=\d*5`,
	"entry of kind 6":           `^C#.* kinds=\d*6`,
	"counter with a start":      `^C#.* start=99 `,
	"own counter, not in ASCII": `^C##BRANCH GLOBAL#上海 `,
	"ledger page":               `^L#.*"entries":`,
	"strict request":            `^K##INV#.*"key":"订单-1041".*"base":`,
	"leased request":            `^K#.*"leased":`,
	"keyless request with date": `^K##INV#\S+ - \{"fingerprint":"[^"]`,
	"keyless one with a field":  `^K##BRANCH#\S+ - \{"fingerprint":.*"params":`,
	"keyless one with a random": `^K##PIN#\S+ - \{"fingerprint":`,
	"unserved request":          `^K#.*"key":"unserved"`,
	"reason for a skip":         `^K#.*"by":.*"reason":"paper forms"`,
	"bookmark":                  `^K#\S+ [0-9a-f]{32} \d+$`,
	"void":                      `^V#.*"reason":`,
	"lineage":                   `^M# - .*"margins":.*"changes":.*"earlier":`,
	"margin mark":               `^M# margin#`,
	"alert mark":                `^A#.*#warning#`,
}

// workflowKinds has a pattern for each kind of row in docs/workflows/workflows.md,
// and for each state in which the release could leave work.
var workflowKinds = map[string]string{
	"plan":                     `^plan#`,
	"order not yet scanned":    `^order#.*"feeStatus":1`,
	"order being billed":       `^order#.*"feeStatus":2.*"drafts":`,
	"order billed and changed": `^order#.*"feeStatus":3.*"billedData":`,
	"order that failed":        `^order#.*"feeStatus":4`,
	"document not yet sent":    `^document#.*"status":"issued"`,
	"document delivered":       `^document#.*"status":"succeeded"`,
	"document to send again":   `^document#.*"status":"failed"`,
	"document parked":          `^document#.*"status":"parked"`,
	"shop with a cursor":       `^shop#.*"cursors":\{"orders":`,
	"snapshot":                 `^snapshot#`,
	"pulled order":             `^pulled#.*"number":"SO`,
	"pulled order, unnumbered": `^pulled#.*"number":""`,
	"shipment sent":            `^shipment#.*"state":"sent"`,
	"shipment in doubt":        `^shipment#.*"state":"in doubt".*"lock":`,
	"shipment held":            `^shipment#.*"HELD".*"planned":false`,
	"action":                   `^action#.*"result":`,
	"rate limit":               `^limit#`,
	"count of older orders":    `^tally#`,
	"tokens":                   `^tokens#`,

	"billing task, pending":    `^task#billing#.*"state":"pending","attempts":0`,
	"billing task, leased":     `^task#billing#.*"state":"running"`,
	"billing task, crashed":    `^task#billing#.*"lapses":1`,
	"billing task, to retry":   `^task#billing#.*"state":"pending","attempts":1`,
	"billing task, throttled":  `^task#billing#.*"throttledSince":`,
	"billing task, parked":     `^task#billing#.*"state":"parked"`,
	"billing task, alert owed": `^task#billing#.*"unannounced":true`,
	"billing task, closed":     `^task#billing#.*"state":"closed"`,
	"billing task, done":       `^task#billing#.*"state":"done"`,
	"count task, pending":      `"kind":"count".*"state":"pending"`,
	"down task, page skipped":  `"kind":"down".*"skipped":.*"state":"running"`,
	"down task, among ties":    `"kind":"down".*"storing":.*"census":.*"state":"running"`,
	"detail task, leased":      `"kind":"detail".*"state":"running"`,
	"detail task, to retry":    `"kind":"detail".*"state":"pending","attempts":1`,
	"detail task, parked":      `"kind":"detail".*"state":"parked"`,
	"order task, leased":       `"kind":"order".*"state":"running"`,
	"ship task, leased":        `"kind":"ship".*"state":"running"`,
	"action task, pending":     `"kind":"action".*"state":"pending"`,
	"pull task, done":          `^task#order-pull#.*"state":"done".*"keptFor":90`,
}

func TestTheFixturesHoldEveryKind(t *testing.T) {
	for name, test := range map[string]struct {
		items []string
		kinds map[string]string
	}{
		release.EmbeddedStore:  {describeStore(t, release.EmbeddedStore), generatorKinds},
		release.Backup:         {describeStore(t, release.Backup), generatorKinds},
		release.RetiredStore:   {describeStore(t, release.RetiredStore), map[string]string{"lineage": `^M# .*"heir":`}},
		release.GeneratorTable: {describeTable(t, release.GeneratorTable), generatorKinds},
		release.WorkflowsTable: {describeTable(t, release.WorkflowsTable), workflowKinds},
	} {
		for kind, pattern := range test.kinds {
			if !slices.ContainsFunc(test.items, regexp.MustCompile(pattern).MatchString) {
				t.Errorf("%s has no %s", name, kind)
			}
		}
	}
}

func describeStore(t *testing.T, name string) (items []string) {
	t.Helper()
	scanned, err := release.OpenEmbedded(t, name).Scan(t.Context(), driver.Key{})
	must(t, err)
	for _, record := range scanned.Records {
		items = append(items, describeRecord(record.Key, string(record.Value)))
	}
	for _, counter := range scanned.Counters {
		items = append(items, describeCounter(counter.Key, fmt.Sprint(counter.Start), counter.Recent))
	}
	return items
}

func describeTable(t *testing.T, name string) (items []string) {
	t.Helper()
	for _, item := range parseItems(t, release.Read(t, name)) {
		key := driver.Key{Partition: item["pk"].S, Sort: item["sk"].S}
		if value, isRecord := item["v"]; isRecord {
			items = append(items, describeRecord(key, value.S))
			continue
		}
		var entries [][]byte
		for _, entry := range item["recent"].L {
			entries = append(entries, entry.B)
		}
		items = append(items, describeCounter(key, item["s"].N, entries))
	}
	return items
}

func describeRecord(key driver.Key, value string) string {
	return key.Partition + " " + key.Sort + " " + value
}

func describeCounter(key driver.Key, start string, entries [][]byte) string {
	var kinds strings.Builder
	for _, entry := range entries {
		fmt.Fprint(&kinds, entry[0]>>5)
	}
	return describeRecord(key, "start="+start+" kinds="+kinds.String())
}
