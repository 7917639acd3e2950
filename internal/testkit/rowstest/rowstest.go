// Package rowstest holds the one suite that every [rowstore.Table] passes.
package rowstest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// Run tests the empty tables that open returns, whose indexes must not lag.
func Run(t *testing.T, open func(*testing.T) rowstore.Table) {
	for name, test := range map[string]func(suite){
		"a write needs the tag that is stored": suite.conditionalWrites,
		"a write can be sent again":            suite.resentWrites,
		"one of many writers wins":             suite.racingWrites,
		"values and keys come back whole":      suite.values,
		"a partition is paged in order":        suite.partitions,
		"an index is paged both ways":          suite.ranges,
		"an index follows its items":           suite.indexUpkeep,
	} {
		t.Run(name, func(t *testing.T) { test(suite{t, open(t)}) })
	}
}

type suite struct {
	*testing.T
	table rowstore.Table
}

var someKey = rowstore.KeyOf("thing", "a")

func tagged(key rowstore.Key, tag string) rowstore.Item {
	return rowstore.Item{Key: key, Tag: tag, Value: []byte(`"` + tag + `"`)}
}

func (s suite) put(item rowstore.Item, oldTag string, want error) {
	s.Helper()
	if err := s.table.Put(s.Context(), item, oldTag); !errors.Is(err, want) {
		s.Fatalf("writing %q over %q: got %v, want %v", item.Tag, oldTag, err, want)
	}
}

func (s suite) remove(key rowstore.Key) {
	s.Helper()
	if err := s.table.Delete(s.Context(), key); err != nil {
		s.Fatal(err)
	}
}

func (s suite) holds(want rowstore.Item) {
	s.Helper()
	got, err := s.table.Get(s.Context(), want.Key)
	if err != nil || got.Tag != want.Tag || string(got.Value) != string(want.Value) {
		s.Fatalf("got %q with %.80s (%v), want %q with %.80s", got.Tag, got.Value, err, want.Tag, want.Value)
	}
}

func (s suite) conditionalWrites() {
	s.holds(rowstore.Item{Key: someKey})
	s.put(tagged(someKey, "a"), "unknown", rowstore.ErrConflict)
	s.put(tagged(someKey, "a"), "", nil)
	s.put(tagged(someKey, "b"), "", rowstore.ErrConflict)
	s.put(tagged(someKey, "b"), "unknown", rowstore.ErrConflict)
	s.holds(tagged(someKey, "a"))
	s.put(tagged(someKey, "b"), "a", nil)
	s.holds(tagged(someKey, "b"))

	s.remove(someKey)
	s.remove(someKey)
	s.holds(rowstore.Item{Key: someKey})
	s.put(tagged(someKey, "c"), "b", rowstore.ErrConflict)
	s.put(tagged(someKey, "c"), "", nil)
}

func (s suite) resentWrites() {
	for _, write := range [][2]string{{"a", ""}, {"b", "a"}} {
		s.put(tagged(someKey, write[0]), write[1], nil)
		s.put(tagged(someKey, write[0]), write[1], nil)
	}
	s.put(tagged(someKey, "c"), "b", nil)
	// A copy that arrives after a newer write must not undo that write.
	s.put(tagged(someKey, "a"), "", rowstore.ErrConflict)
	s.put(tagged(someKey, "b"), "a", rowstore.ErrConflict)
	s.holds(tagged(someKey, "c"))
}

func (s suite) racingWrites() {
	var wins atomic.Int64
	var writers sync.WaitGroup
	for i := range 16 {
		writers.Go(func() {
			if err := s.table.Put(s.Context(), tagged(someKey, fmt.Sprint(i)), ""); err == nil {
				wins.Add(1)
			} else if !errors.Is(err, rowstore.ErrConflict) {
				s.Error(err)
			}
		})
	}
	writers.Wait()
	if wins.Load() != 1 {
		s.Errorf("%d writers won", wins.Load())
	}
}

func (s suite) values() {
	items := []rowstore.Item{
		{
			Key:     rowstore.KeyOf("order", "订单 #1"),
			Tag:     "a",
			Value:   []byte(`{"名":"\n😀"}`),
			Expires: time.Now().AddDate(1, 0, 0),
		},
		{Key: rowstore.KeyOf("large"), Tag: "b", Value: []byte(strings.Repeat("1", storerules.MaxValueBytes))},
		tagged(rowstore.KeyOf("LARGE"), "c"),
	}
	for _, item := range items {
		s.put(item, "", nil)
	}
	for _, item := range items {
		s.holds(item)
	}
}

func (s suite) partitions() {
	want := []string{"A", "a", "a-", "b", "订"}
	for _, sort := range slices.Backward(want) {
		s.put(tagged(rowstore.Key{Partition: "p", Sort: sort}, sort), "", nil)
	}
	s.put(tagged(rowstore.Key{Partition: "p2", Sort: "a"}, "other"), "", nil)
	for limit := 1; limit <= len(want)+1; limit++ {
		var got []string
		for after, more := "", true; more; {
			var items []rowstore.Item
			var err error
			items, more, err = s.table.Partition(s.Context(), "p", after, limit)
			if err != nil || len(items) > limit {
				s.Fatalf("got %d items for the limit %d: %v", len(items), limit, err)
			}
			for _, item := range items {
				got, after = append(got, item.Tag), item.Key.Sort
			}
		}
		if !slices.Equal(got, want) {
			s.Errorf("pages of %d gave %q, want %q", limit, got, want)
		}
	}
}

func placed(index rowstore.Index, name, rank string) rowstore.Item {
	item := tagged(rowstore.KeyOf("thing", name, rank), "first")
	item.Positions, item.Label = map[rowstore.Index]rowstore.Position{index: {Name: name, Rank: rank}}, "label "+rank
	return item
}

// shows checks that a range holds the items, and returns whether the table reported more.
func (s suite) shows(within rowstore.Range, want ...rowstore.Item) bool {
	s.Helper()
	entries, more, err := s.table.Entries(s.Context(), within)
	if err != nil || !slices.EqualFunc(entries, want, func(entry rowstore.Entry, item rowstore.Item) bool {
		return entry == rowstore.Entry{Key: item.Key, Rank: item.Positions[within.Index].Rank, Label: item.Label}
	}) {
		s.Errorf("%+v gave %v (%v), want %v", within, entries, err, want)
	}
	return more
}

func (s suite) ranges() {
	for _, index := range rowstore.Indexes {
		name := "in " + string(index)
		var all []rowstore.Item
		for _, rank := range []string{"1", "2", "2~", "3", "4"} {
			all = append(all, placed(index, name, rank))
			s.put(all[len(all)-1], "", nil)
		}
		s.put(placed(index, name+"2", "2"), "", nil)
		within := func(from, to string, backward bool, limit int) rowstore.Range {
			return rowstore.Range{Index: index, Name: name, From: from, To: to, Backward: backward, Limit: limit}
		}
		moreForward := s.shows(within("0", "~", false, 2), all[0], all[1])
		moreBackward := s.shows(within("0", "~", true, 2), all[4], all[3])
		if !moreForward || !moreBackward {
			s.Error("a page that was cut short reports no more")
		}
		moreForward = s.shows(within("2", "3", false, 9), all[1:4]...)
		moreBackward = s.shows(within("2", "3", true, 9), all[3], all[2], all[1])
		if moreForward || moreBackward {
			s.Error("a whole range reports more")
		}
		s.shows(within("2", "2", false, 9), all[1])
		s.shows(within("5", "9", true, 9))
	}
}

func (s suite) indexUpkeep() {
	all := func(index rowstore.Index, name string) rowstore.Range {
		return rowstore.Range{Index: index, Name: name, From: "0", To: "~", Limit: 9}
	}
	item := placed(rowstore.Queues, "q", "1")
	s.put(item, "", nil)
	s.put(item, "", nil)
	s.shows(all(rowstore.Queues, "q"), item)
	s.shows(all(rowstore.Lists, "q"))

	item.Tag, item.Label = "moved", ""
	item.Positions = map[rowstore.Index]rowstore.Position{
		rowstore.Queues: {Name: "q", Rank: "2"},
		rowstore.Lists:  {Name: "l", Rank: "3"},
	}
	s.put(item, "first", nil)
	s.shows(all(rowstore.Queues, "q"), item)
	s.shows(all(rowstore.Lists, "l"), item)

	item.Tag, item.Label = "left", "new"
	item.Positions = map[rowstore.Index]rowstore.Position{rowstore.Lists: {Name: "l", Rank: "3"}}
	s.put(item, "moved", nil)
	s.shows(all(rowstore.Queues, "q"))
	s.shows(all(rowstore.Lists, "l"), item)

	s.remove(item.Key)
	s.shows(all(rowstore.Lists, "l"))
}
