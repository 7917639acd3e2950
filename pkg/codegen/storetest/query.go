package storetest

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

var queryTests = []storeTest{
	{"Query/finds nothing in an empty partition", func(f fixture) {
		f.mustPut(recordKey, 0, "x")
		records, more, err := f.store.Query(f.Context(), driver.Query{Partition: "empty"})
		f.expect("Query", err, nil)
		if len(records) > 0 || more {
			f.Fatalf("got %d records and more = %t, want none", len(records), more)
		}
	}},
	{"Query/returns the latest whole record", func(f fixture) {
		f.mustPut(recordKey, 1, "old")
		f.mustPut(recordKey, largest, "new")
		got := slices.Concat(f.pages(driver.Query{Partition: recordKey.Partition})...)
		if len(got) != 1 || got[0].Key != recordKey || got[0].Revision != largest || string(got[0].Value) != "new" {
			f.Fatalf("got %+v, want the second record alone", got)
		}
	}},
	{"Query/sorts by bytes", func(f fixture) {
		// U+FF5E comes before the emoji in UTF-8, and after it in UTF-16.
		sorts := []string{
			"\x01", " ", "10", "9", "A", "Z", "a", "a\x01", "a ", "a/", "a0", "aa", "~", "\x7f",
			"é", "中", "\uff5e", "😀",
		}
		for _, sort := range slices.Backward(sorts) {
			f.mustPut(driver.Key{Partition: "p", Sort: sort}, 0, "x")
		}
		f.expectSorts(driver.Query{Partition: "p"}, sorts...)
		for i, after := range sorts {
			f.expectSorts(driver.Query{Partition: "p", After: after}, sorts[i+1:]...)
		}
	}},
	{"Query/starts after a key that is absent", func(f fixture) {
		f.putSorts("p", "x", "b", "d")
		f.expectSorts(driver.Query{Partition: "p", After: "a"}, "b", "d")
		f.expectSorts(driver.Query{Partition: "p", After: "c"}, "d")
		f.expectSorts(driver.Query{Partition: "p", After: "e"})
	}},
	{"Query/stays in its partition", func(f fixture) {
		partitions := []string{"o", "p", "p\x01", "p/", "p#", "pp", "pp/p", "p😀", "q"}
		for i, partition := range partitions {
			f.putSorts(partition, "x", fmt.Sprint("a", i), fmt.Sprint("😀", i))
		}
		for i, partition := range partitions {
			f.expectSorts(driver.Query{Partition: partition}, fmt.Sprint("a", i), fmt.Sprint("😀", i))
			f.expectSorts(driver.Query{Partition: partition, After: "b"}, fmt.Sprint("😀", i))
		}
	}},
	{"Query/descends", func(f fixture) {
		// The first and the last partition have no neighbour on one side.
		partitions := []string{"p", "p#", "q"}
		for _, partition := range partitions {
			f.putSorts(partition, "x", "b", "d", "😀")
		}
		for _, partition := range partitions {
			for after, want := range map[string][]string{
				"": {"😀", "d", "b"}, "😁": {"😀", "d", "b"}, "d": {"b"}, "c": {"b"}, "b": nil,
			} {
				f.expectSorts(driver.Query{Partition: partition, After: after, Descending: true, Limit: 2}, want...)
			}
		}
		f.expectSorts(driver.Query{Partition: "empty", Descending: true})
	}},
	{"Query/obeys its limit", func(f fixture) {
		sorts := []string{"a", "b", "c", "d"}
		f.putSorts("p", "x", sorts...)
		for _, limit := range []int{1, 2, 3, 4, 5, math.MaxInt} {
			f.expectSorts(driver.Query{Partition: "p", Limit: limit}, sorts...)
		}
	}},
	{"Query/stops near 1 MB", func(f fixture) {
		const valueBytes = 100 << 10
		var sorts []string
		for i := range 24 {
			sorts = append(sorts, fmt.Sprintf("%02d", i))
		}
		f.putSorts("p", strings.Repeat("x", valueBytes), sorts...)
		for _, limit := range []int{0, 100} {
			query := driver.Query{Partition: "p", Limit: limit}
			if size := len(f.pages(query)[0]) * valueBytes; size < 512<<10 || size > 1536<<10 {
				f.Fatalf("the first page with limit %d holds %d bytes, want about 1 MB", limit, size)
			}
			f.expectSorts(query, sorts...)
		}
	}},
}

func (f fixture) putSorts(partition, value string, sorts ...string) {
	f.Helper()
	for _, sort := range sorts {
		f.mustPut(driver.Key{Partition: partition, Sort: sort}, 0, value)
	}
}

// pages follows a query to its end.
func (f fixture) pages(query driver.Query) [][]driver.Record {
	f.Helper()
	var pages [][]driver.Record
	for {
		page, more, err := f.store.Query(f.Context(), query)
		f.expect("Query", err, nil)
		if query.Limit > 0 && len(page) > query.Limit {
			f.Fatalf("Query %+v: got %d records", query, len(page))
		}
		pages = append(pages, page)
		if !more {
			return pages
		}
		if len(page) == 0 || page[len(page)-1].Key.Sort <= query.After && !query.Descending ||
			page[len(page)-1].Key.Sort == query.After {
			f.Fatalf("Query %+v reports more, with no later key to go on from", query)
		}
		query.After = page[len(page)-1].Key.Sort
	}
}

func (f fixture) expectSorts(query driver.Query, want ...string) {
	f.Helper()
	var got []string
	for _, record := range slices.Concat(f.pages(query)...) {
		got = append(got, record.Key.Sort)
	}
	if !slices.Equal(got, want) {
		f.Fatalf("Query %+v: got %q, want %q", query, got, want)
	}
}
