package codegen

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// CountedCounters is how far the total of [Generator.CounterPage] is exact. Beyond
// that it is a lower bound, as a store cannot count its items without reading them.
const CountedCounters = 1000

// CounterInfo is the state of one counter.
type CounterInfo struct {
	ResetKey  string `json:"resetKey"`
	CounterID string `json:"counterId"`
	// First is the counter's first number, and Last the last that it has given out.
	First Int `json:"first"`
	Last  Int `json:"last"`
	// MaxValue is that of the rule's latest version.
	MaxValue    Int     `json:"maxValue"`
	UsedPercent float64 `json:"usedPercent"`
}

// Name is what [CounterQuery.After] takes.
func (c CounterInfo) Name() string { return c.ResetKey + "#" + c.CounterID }

// CounterQuery selects part of a rule's counters.
type CounterQuery struct {
	RuleCode string
	// ResetKey, if set, picks one period.
	ResetKey string
	// After, if set, is the name of the counter that the list starts after.
	// Prefer it to Skip, which must read the counters that it passes.
	After       string
	Skip, Limit int
}

// Counters lists a rule's counters, the latest period first, and by id within it.
// A resetKey picks one period. The rule may have been deleted.
func (g *Generator) Counters(ctx context.Context, ruleCode, resetKey string) ([]CounterInfo, error) {
	list, _, err := g.CounterPage(ctx, CounterQuery{RuleCode: ruleCode, ResetKey: resetKey, Limit: math.MaxInt})
	return list, err
}

// CounterPage returns part of what [Generator.Counters] does. Its total counts
// from the start of the list, and stops one past the page, or with no After at one
// past [CountedCounters] if that is further.
func (g *Generator) CounterPage(ctx context.Context, query CounterQuery) (list []CounterInfo, total int, err error) {
	const most = math.MaxInt/2 - 1 // so that the sums below cannot overflow
	skip := min(max(query.Skip, 0), most)
	end := skip + min(max(query.Limit, 0), most)
	counted := end
	if query.After == "" {
		counted = max(end, CountedCounters)
	}
	list, err = g.withLedger(ctx, query.RuleCode, func(ctx context.Context, r *ledgerReader) ([]CounterInfo, error) {
		rule, err := r.latest()
		if err != nil {
			return nil, err
		}
		list := []CounterInfo{}
		err = r.visitNewest(ctx, query, counted+1, func(c storedCounter) {
			total++
			if skip < total && total <= end {
				list = append(list, c.info(rule.layout.sequence.last))
			}
		})
		return list, err
	})
	return list, total, err
}

func (c storedCounter) info(maxValue int64) CounterInfo {
	used := 100.0
	if c.N < maxValue {
		used = float64(scaled(c.N-c.Start, maxValue-c.Start, 100*100)) / 100
	}
	return CounterInfo{c.resetKey, c.id, Int(c.Start + 1), Int(c.N), Int(maxValue), used}
}

// visitNewest visits up to limit counters, the latest period first, and by rising
// id within each period.
//
// No single query gives that order. So a descending query finds whole periods, which
// are then sorted. The period that it cuts off is read again, ascending.
func (r *ledgerReader) visitNewest(
	ctx context.Context, query CounterQuery, limit int, visit func(storedCounter),
) error {
	period, afterID, err := query.start()
	if err != nil {
		return err
	}
	for {
		if period != "" {
			selected := counterSelection{resetKey: period, afterID: afterID}
			for counter, err := range r.counters(ctx, selected, min(limit, storeclient.MaxCountersPerQuery)) {
				if err != nil {
					return err
				}
				visit(counter)
				limit--
				if limit == 0 {
					return nil
				}
			}
			if query.ResetKey != "" {
				return nil
			}
		}
		counters, cutOff, err := r.periodsBefore(ctx, period, limit)
		if err != nil {
			return err
		}
		for _, counter := range counters {
			visit(counter)
		}
		if cutOff == "" {
			return nil
		}
		period, afterID, limit = cutOff, "", limit-len(counters)
	}
}

// periodsBefore makes one query for the counters of the periods before one, or of
// all periods if it is empty. It returns the whole periods in the order of the list,
// and names the period that the limit may have cut off.
func (r *ledgerReader) periodsBefore(
	ctx context.Context, period string, limit int,
) (counters []storedCounter, cutOff string, err error) {
	start := r.name.Counter(period, "")
	limit = min(limit, storeclient.MaxCountersPerQuery)
	query := driver.Query{Partition: start.Partition, Descending: true, Limit: limit}
	if period != "" {
		query.After = start.Sort
	}
	found, more, err := r.store.QueryCounters(ctx, query)
	if err != nil {
		return nil, "", err
	}
	if more && len(found) > 0 {
		cutOff = newStoredCounter(found[len(found)-1]).resetKey
	}
	for _, keyed := range found {
		if counter := newStoredCounter(keyed); counter.resetKey != cutOff {
			counters = append(counters, counter)
		}
	}
	slices.SortFunc(counters, func(a, b storedCounter) int {
		return cmp.Or(cmp.Compare(b.resetKey, a.resetKey), cmp.Compare(a.id, b.id))
	})
	return counters, cutOff, nil
}

// start returns the period that the list starts in, if that is known.
func (q CounterQuery) start() (resetKey, afterID string, err error) {
	if q.After == "" {
		return q.ResetKey, "", nil
	}
	resetKey, afterID, _ = strings.Cut(q.After, "#")
	if !isResetKey(resetKey) || afterID == "" || q.ResetKey != "" && q.ResetKey != resetKey {
		err = ErrBadRequest.Errorf(
			"after is %.64q; it must be the resetKey and counterId of a counter in this list, joined by #", q.After)
	}
	return resetKey, afterID, err
}
