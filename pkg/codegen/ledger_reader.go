package codegen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/codegen/codegen/internal/format/limits"
	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// ledgerReader reads what one rule code has issued, under all its versions.
type ledgerReader struct {
	*engine
	name keyspace.Rule
	// saves holds version 1 first.
	saves    []*save
	compiled map[int64]*activeRule
}

// withLedger runs use on the ledger of a rule, which may have been deleted.
func (g *Generator) withLedger[T any](
	ctx context.Context, ruleCode string, use func(context.Context, *ledgerReader) (T, error),
) (result T, err error) {
	ctx, cancel := context.WithTimeout(ctx, manageTimeout)
	defer cancel()
	r := &ledgerReader{engine: g.engine, name: g.ruleNamed(ruleCode), compiled: map[int64]*activeRule{}}
	err = g.withCatalog(ctx, func(_ context.Context, c *catalog) (err error) {
		r.saves, err = c.versions(ruleCode)
		if r.saves == nil && err == nil {
			return ruleNotFound(g.tenant, ruleCode)
		}
		return err
	})
	if err == nil {
		result, err = use(ctx, r)
	}
	if err != nil {
		var none T
		return none, AsError(err)
	}
	return result, nil
}

func (r *ledgerReader) version(number int64) (rule *activeRule, err error) {
	if number > int64(len(r.saves)) {
		return nil, fmt.Errorf("the ledger of rule %s names version %d, which the store lacks", r.name, number)
	}
	if r.compiled[number] == nil {
		r.compiled[number], err = r.activate(r.name.Tenant, r.saves[number-1])
	}
	return r.compiled[number], err
}

func (r *ledgerReader) latest() (*activeRule, error) { return r.version(int64(len(r.saves))) }

// firstCounters is the size of the first query for counters, since a period or a
// page of the ledger may need only a few.
const firstCounters = 128

// storedCounter is a counter as it was read.
type storedCounter struct {
	driver.KeyedCounter
	resetKey, id string
}

func newStoredCounter(counter driver.KeyedCounter) storedCounter {
	_, resetKey, id := keyspace.SplitCounter(counter.Key)
	return storedCounter{counter, resetKey, id}
}

// counterSelection picks counters of one period: the one with an id, or else all
// those whose ids follow afterID.
type counterSelection struct {
	resetKey, id, afterID string
}

// counters yields the selected counters in the order of their ids.
func (r *ledgerReader) counters(
	ctx context.Context, selected counterSelection, firstLimit int,
) iter.Seq2[storedCounter, error] {
	return func(yield func(storedCounter, error) bool) {
		id := cmp.Or(selected.id, selected.afterID)
		if err := checkCounterName(selected.resetKey, id); err != nil {
			yield(storedCounter{}, err)
			return
		}
		key := r.name.Counter(selected.resetKey, id)
		if selected.id != "" {
			state, err := r.store.Counter(ctx, key)
			if !errors.Is(err, driver.ErrNoItem) {
				yield(storedCounter{driver.KeyedCounter{Key: key, Counter: state}, selected.resetKey, id}, err)
			}
			return
		}
		for keyed, err := range r.store.Counters(ctx, key, firstLimit) {
			counter := newStoredCounter(keyed)
			if err == nil && counter.resetKey != selected.resetKey || !yield(counter, err) {
				return
			}
		}
	}
}

func checkCounterName(resetKey, counterID string) error {
	var check validate.Checker
	check.That(isResetKey(resetKey),
		"resetKey is %.32q; it must be like GLOBAL, 2026, FY2026, 2026Q3, 202607, 2026W29, 20260715 or 2026071509",
		resetKey)
	// An id holds a code's fields, in which an escaped character takes three.
	check.Text("counterId", counterID, 0, 3*limits.CodeLength)
	check.That(len(counterID) < 1000, "counterId is too long")
	return check.First()
}

var errNoResetKey = ErrBadRequest.Errorf(
	"resetKey is required; the list of the rule's counters shows those that there are")
