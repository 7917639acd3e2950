package rowstore_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/internal/testkit/memrows"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/pkg/codegen"
)

type thing struct {
	ID          int
	Time        rowstore.Millis
	List, Label string
}

func (t *thing) Place() rowstore.Place {
	return rowstore.Place{List: t.List, Created: t.Time, Queue: "queue", Due: t.Time, Label: t.Label}
}

func store(t *testing.T, table rowstore.Table, value thing) {
	t.Helper()
	row := rowstore.New[thing](table, rowstore.KeyOf("thing", fmt.Sprint(value.ID)))
	err := row.Update(t.Context(), func(stored *thing) (bool, error) {
		*stored = value
		return true, nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func everyPage(t *testing.T, table rowstore.Table, label string, limit int) (all []thing, pages int) {
	t.Helper()
	listing := rowstore.Listing{Names: []string{"a", "b"}, Keep: rowstore.Labelled(label)}
	for paging := (rowstore.Paging{Limit: limit}); pages == 0 || paging.Cursor != ""; pages++ {
		page, err := rowstore.Newest[thing](t.Context(), table, listing, paging)
		if err != nil || len(page.List) > limit {
			t.Fatalf("got %d rows for the limit %d: %v", len(page.List), limit, err)
		}
		all, paging.Cursor = append(all, page.List...), page.Cursor
	}
	return all, pages
}

func TestPagesMergeListsNewestFirst(t *testing.T) {
	table := &memrows.Table{}
	for i := range 90 {
		store(t, table, thing{i, rowstore.Millis(i / 7), []string{"a", "b", "unlisted"}[i%3], fmt.Sprint(i % 2)})
	}
	for label, want := range map[string]int{"": 60, "1": 30, "absent": 0} {
		for _, limit := range []int{1, 7, 30, 200} {
			all, pages := everyPage(t, table, label, limit)
			distinct := map[int]bool{}
			for _, got := range all {
				distinct[got.ID] = true
			}
			newestFirst := slices.IsSortedFunc(all, func(a, b thing) int { return int(b.Time - a.Time) })
			if len(all) != want || len(distinct) != want || !newestFirst || pages > want/limit+1 {
				t.Errorf("label %q in %d pages of %d gave %v", label, pages, limit, all)
			}
		}
	}
}

func TestAFilterThatMatchesLittleGivesShortPages(t *testing.T) {
	table := &memrows.Table{}
	store(t, table, thing{0, 0, "a", "rare"})
	for i := 1; i <= 6000; i++ {
		store(t, table, thing{i, rowstore.Millis(i), "b", ""})
	}
	if all, pages := everyPage(t, table, "rare", 10); len(all) != 1 || pages != 2 {
		t.Errorf("got %v in %d pages, want one row on the second", all, pages)
	}
}

// staleList answers for one list from an older copy of the table.
type staleList struct {
	rowstore.Table
	name  string
	older rowstore.Table
}

func (s staleList) Entries(ctx context.Context, within rowstore.Range) ([]rowstore.Entry, bool, error) {
	if within.Name == s.name {
		return s.older.Entries(ctx, within)
	}
	return s.Table.Entries(ctx, within)
}

func TestAStaleIndexRepeatsNoRowAndShowsNoneThatLeft(t *testing.T) {
	table := staleList{&memrows.Table{}, "a", &memrows.Table{}}
	for i := range 4 {
		store(t, table.older, thing{i, rowstore.Millis(i), "a", ""})
	}
	want := []thing{{3, 3, "b", ""}, {1, 1, "b", ""}}
	for _, now := range append(want, thing{2, 2, "unlisted", ""}) {
		store(t, table, now)
	}
	for limit := 1; limit <= 4; limit++ {
		if got, _ := everyPage(t, table, "", limit); !slices.Equal(got, want) {
			t.Errorf("pages of %d gave %v, want %v", limit, got, want)
		}
	}
}

func TestAForeignCursorIsRefused(t *testing.T) {
	listing, paging := rowstore.Listing{Names: []string{"a"}}, rowstore.Paging{Cursor: "page2", Limit: 1}
	_, err := rowstore.Newest[thing](t.Context(), &memrows.Table{}, listing, paging)
	ruletest.WantError(t, err, codegen.ErrBadRequest, "cursor")
}

func TestDueYieldsEachRowUpToItsTimeOnce(t *testing.T) {
	table := &memrows.Table{}
	for i := range 1000 {
		store(t, table, thing{ID: i, Time: rowstore.Millis(1 + i/250)})
	}
	for at, want := range map[rowstore.Millis]int{-5: 0, 0: 0, 1: 250, 3: 750, 9: 1000} {
		var ranks []string
		for entry, err := range rowstore.Due(t.Context(), table, "queue", at) {
			if err != nil {
				t.Fatal(err)
			}
			ranks = append(ranks, entry.Rank)
		}
		anyDue, err := rowstore.AnyDue(t.Context(), table, "queue", at)
		eachOnce := len(ranks) == want && slices.IsSorted(ranks) && len(slices.Compact(ranks)) == want
		if !eachOnce || anyDue != (want > 0) || err != nil {
			t.Errorf("at %d: got %d rows and %v (%v), want %d", at, len(ranks), anyDue, err, want)
		}
	}
}

func TestUpdateLosesNoChange(t *testing.T) {
	table, key := &memrows.Table{}, rowstore.KeyOf("count")
	increment := func(n *int) (bool, error) {
		*n++
		return true, nil
	}
	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() {
			if err := rowstore.New[int](table, key).Update(t.Context(), increment); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if row, err := rowstore.Get[int](t.Context(), table, key); err != nil || row.Value != 20 {
		t.Errorf("got %d, %v; want 20", row.Value, err)
	}
}

func TestUnfitRowsAreRefusedWithoutQuotingThem(t *testing.T) {
	table, key := &memrows.Table{}, rowstore.KeyOf("text")
	row := rowstore.New[string](table, key)
	row.Value = strings.Repeat("x", storerules.MaxValueBytes)
	if err := row.Save(t.Context()); err == nil || failure.Of(err).Cause != failure.Malformed {
		t.Errorf("an oversized row gave %v", err)
	}
	row.Value = "private"
	if err := row.Save(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := rowstore.Get[int](t.Context(), table, key); err == nil || strings.Contains(err.Error(), row.Value) {
		t.Errorf("a row of another type gave %v", err)
	}
}
