package codegen

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// CountedCounters is how many counters a page's total counts at least, if there
// are so many. No store can count without reading.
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
	// After, if set, is the name of the counter that the list starts after. It
	// costs nothing, where the counters that Skip passes are read.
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
	const most = math.MaxInt/2 - 1
	skip := min(max(query.Skip, 0), most)
	end := skip + min(max(query.Limit, 0), most)
	counted := end
	if query.After == "" {
		counted = max(end, CountedCounters)
	}
	list, err = withBook(ctx, g, query.RuleCode, func(ctx context.Context, b *book) ([]CounterInfo, error) {
		rule, err := b.latest()
		if err != nil {
			return nil, err
		}
		list := []CounterInfo{}
		err = b.visitNewest(ctx, query, counted+1, func(c storedCounter) {
			if total++; skip < total && total <= end {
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

// visitNewest visits up to so many counters in the order of the list. Periods run
// against the order of keys and ids with it, so it reads downwards, and reads
// upwards any period that one such query does not hold in full.
func (b *book) visitNewest(ctx context.Context, query CounterQuery, left int, visit func(storedCounter)) error {
	period, afterID, err := query.start()
	if err != nil {
		return err
	}
	downwards := driver.Query{Partition: b.name.counterKey("", "").Partition, Descending: true}
	for ; ; afterID = "" {
		if period != "" {
			for counter, err := range b.countersIn(ctx, period, "", afterID, min(left, mostCounters)) {
				if err != nil {
					return err
				}
				visit(counter)
				if left--; left == 0 {
					return nil
				}
			}
			if query.ResetKey != "" {
				return nil
			}
			downwards.After = b.name.counterKey(period, "").Sort
		}
		downwards.Limit = min(left, mostCounters)
		counters, more, err := b.queryCounters(ctx, downwards)
		if err != nil {
			return err
		}
		if period = ""; more && len(counters) > 0 {
			period = counters[len(counters)-1].resetKey
		}
		slices.SortFunc(counters, func(a, b storedCounter) int {
			return cmp.Or(cmp.Compare(b.resetKey, a.resetKey), cmp.Compare(a.id, b.id))
		})
		for _, counter := range counters {
			if counter.resetKey != period {
				visit(counter)
				left--
			}
		}
		if !more {
			return nil
		}
	}
}

// start returns the period that the list starts in, if that is known.
func (q CounterQuery) start() (resetKey, afterID string, err error) {
	if q.After == "" {
		return q.ResetKey, "", nil
	}
	resetKey, afterID, _ = strings.Cut(q.After, "#")
	if !isResetKey(resetKey) || afterID == "" || q.ResetKey != "" && q.ResetKey != resetKey {
		err = ErrBadRequest.Errorf("after is %.64q; it must be the resetKey and counterId of a counter in this list, joined by #", q.After)
	}
	return resetKey, afterID, err
}
