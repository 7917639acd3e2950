package codegen

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// book reads what one rule code has issued, under all its versions.
type book struct {
	*engine
	name ruleName
	// saves holds version 1 first.
	saves    []*save
	compiled map[int64]*activeRule
}

// withBook runs use on the book of a rule, which may have been deleted.
func withBook[T any](ctx context.Context, g *Generator, ruleCode string, use func(context.Context, *book) (T, error)) (result T, err error) {
	ctx, cancel := context.WithTimeout(ctx, manageBudget)
	defer cancel()
	b := &book{engine: g.engine, name: ruleName{g.tenant, foldRuleCode(ruleCode)}, compiled: map[int64]*activeRule{}}
	err = g.withCatalog(ctx, func(_ context.Context, c *catalog) (err error) {
		if b.saves, err = c.versions(ruleCode); b.saves == nil && err == nil {
			err = ruleNotFound(g.tenant, ruleCode)
		}
		return err
	})
	if err == nil {
		result, err = use(ctx, b)
	}
	if err != nil {
		var none T
		return none, AsError(err)
	}
	return result, nil
}

func (b *book) version(number int64) (rule *activeRule, err error) {
	if number > int64(len(b.saves)) {
		return nil, fmt.Errorf("the ledger of rule %s names version %d, which the store lacks", b.name, number)
	}
	if b.compiled[number] == nil {
		b.compiled[number], err = b.activate(b.name.tenant, b.saves[number-1])
	}
	return b.compiled[number], err
}

func (b *book) latest() (*activeRule, error) { return b.version(int64(len(b.saves))) }

// Queries for counters grow from the one size to the other, since a period or a
// page of the ledger may need only a few.
const firstCounters, mostCounters = 128, 32_768

// storedCounter is a counter as it was read.
type storedCounter struct {
	driver.KeyedCounter
	resetKey, id string
}

// countersIn yields the counters of a period, or of all if resetKey is empty,
// in the order of their keys. A counterID picks one.
func (b *book) countersIn(ctx context.Context, resetKey, counterID, afterID string, firstLimit int) iter.Seq2[storedCounter, error] {
	return func(yield func(storedCounter, error) bool) {
		if err := checkCounterName(resetKey, counterID+afterID); err != nil {
			yield(storedCounter{}, err)
			return
		}
		key := b.name.counterKey(resetKey, counterID+afterID)
		if counterID != "" {
			if state, err := b.readCounter(ctx, key); !errors.Is(err, driver.ErrNoItem) {
				yield(storedCounter{driver.KeyedCounter{key, state}, resetKey, counterID}, err)
			}
			return
		}
		query := driver.Query{Partition: key.Partition, After: key.Sort, Limit: firstLimit}
		for more := true; more; query.Limit = min(4*query.Limit, mostCounters) {
			var counters []storedCounter
			var err error
			if counters, more, err = b.queryCounters(ctx, query); err != nil {
				yield(storedCounter{}, err)
				return
			}
			for _, counter := range counters {
				if resetKey != "" && counter.resetKey != resetKey || !yield(counter, nil) {
					return
				}
				query.After = counter.Key.Sort
			}
		}
	}
}

func (e *engine) queryCounters(ctx context.Context, query driver.Query) (counters []storedCounter, more bool, err error) {
	var keyed []driver.KeyedCounter
	err = e.retry(ctx, func() (err error) {
		keyed, more, err = e.store.Counters(ctx, query)
		return err
	})
	counters = make([]storedCounter, len(keyed))
	for i, counter := range keyed {
		resetKey, id, _ := strings.Cut(counter.Key.Sort, "#")
		counters[i] = storedCounter{counter, resetKey, id}
	}
	return counters, more, err
}

func checkCounterName(resetKey, counterID string) error {
	var check checker
	check.that(resetKey == "" || isResetKey(resetKey), "resetKey is %.32q; it must be like GLOBAL, 2026, FY2026, 2026Q3, 202607, 2026W29, 20260715 or 2026071509", resetKey)
	check.text("counterId", counterID, 0, 3*maxCodeLength)
	check.that(len(counterID) < 1000, "counterId is too long")
	return check.err
}

var errNoResetKey = ErrBadRequest.Errorf("resetKey is required; the list of the rule's counters shows those that there are")

// missingEntry stands for numbers that the ledger lacks. It is never stored.
const missingEntry entryKind = 0

// entries yields a counter's entries in order, from the one that holds a
// number. Numbers that have none come as a missingEntry.
func (e *engine) entries(ctx context.Context, counter driver.KeyedCounter, from int64) iter.Seq2[placedEntry, error] {
	return func(yield func(placedEntry, error) bool) {
		w := &entryWalk{next: max(from, counter.Start+1), last: counter.N, yield: yield}
		if w.next <= counter.Floor {
			for stored, err := range e.pages(ctx, counter.Key, w.next-1, 100) {
				if err != nil {
					yield(placedEntry{}, err)
					return
				}
				// Pages from here on were folded after the counter was read.
				if stored.Floor >= counter.Floor {
					break
				}
				if !w.read(stored) {
					return
				}
			}
		}
		_ = w.read(pageOf(counter.Floor, counter.Recent)) && w.missingTo(counter.N)
	}
}

// entryWalk yields the entries from next to last once each, though pages
// overlap. Its methods report whether to go on.
type entryWalk struct {
	next, last int64
	yield      func(placedEntry, error) bool
}

func (w *entryWalk) read(p page) bool {
	for placed, err := range p.entries() {
		if err != nil {
			w.yield(placed, err)
			return false
		}
		if placed.Last < w.next || placed.First > w.last {
			continue
		}
		if !w.missingTo(placed.First-1) || !w.yield(placed, nil) {
			return false
		}
		w.next = placed.Last + 1
	}
	return true
}

func (w *entryWalk) missingTo(last int64) bool {
	gap := span{w.next, last}
	w.next = max(w.next, last+1)
	return gap.size() <= 0 || w.yield(placedEntry{span: gap}, nil)
}
