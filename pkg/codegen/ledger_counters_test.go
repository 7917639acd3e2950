package codegen_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

type countingStore struct {
	codegen.Store
	queries, counters int
}

func (s *countingStore) Counters(ctx context.Context, query driver.Query) ([]driver.KeyedCounter, bool, error) {
	counters, more, err := s.Store.Counters(ctx, query)
	s.queries, s.counters = s.queries+1, s.counters+len(counters)
	return counters, more, err
}

func TestAPageOfCountersReadsABoundedPart(t *testing.T) {
	const pageSize = 200
	all := sized(6000, 1400)
	for _, perDay := range []int{1, 7, 700, all} {
		store := &countingStore{Store: memstore.New()}
		p := ruletest.Start(t, store)
		p.Create(ruletest.Rule("P", codegen.Leased, ruletest.Date("yyyyMMdd"),
			codegen.BizField{Field: "shop", Length: 4, OwnCounter: true}, ruletest.Sequence(4, codegen.Day)))
		for i := range all {
			day := time.Date(2026, 1, 1+i/perDay, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
			params := codegen.Params{"shop": fmt.Sprintf("%04d", i%perDay)}
			p.Batch(codegen.Request{RuleCode: "P", BizDate: day, BizParams: params}, 1)
		}
		whole, err := p.Counters(t.Context(), "P", "")
		if err != nil || len(whole) != all {
			t.Fatalf("got %d counters, %v", len(whole), err)
		}

		query, wantTotal := codegen.CounterQuery{RuleCode: "P", Limit: pageSize}, codegen.CountedCounters+1
		for seen := 0; seen < all; seen += pageSize {
			store.queries, store.counters = 0, 0
			list, total, err := p.CounterPage(t.Context(), query)
			want := whole[seen : seen+pageSize]
			if err != nil || total != min(wantTotal, all-seen) || fmt.Sprint(list) != fmt.Sprint(want) {
				t.Fatalf("%d a day, %+v: got %d of %d, %v", perDay, query, len(list), total, err)
			}
			if store.queries > 3 || store.counters > 3*wantTotal {
				t.Fatalf("%d a day, %+v: %d queries read %d counters", perDay, query, store.queries, store.counters)
			}
			query.After, wantTotal = list[pageSize-1].Name(), pageSize+1
		}
	}
}
