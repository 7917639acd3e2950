package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

const (
	addedLatency = 5 * time.Millisecond
	contendedFor = 2 * time.Second
)

func measureContention(ctx context.Context) ([]row, error) {
	rows, err := withMeteredTable(ctx, func(table meteredTable) ([]row, error) {
		store := withLatency(table.direct, nil)
		ours, oursErr := contendedRate(16, separateGenerators(ctx, store, strictTraffic))
		theirs, theirsErr := contendedRate(16, readThenWrite(ctx, store, 1))
		return []row{{
			what: "DynamoDB + 5 ms, strict, 16 generators (baseline: read, conditional write)",
			ours: ours, unit: "/s", baseline: theirs, target: atLeast(3),
		}}, errors.Join(oursErr, theirsErr)
	})
	if err != nil {
		return nil, err
	}

	memory := memstore.New()
	if _, err := withRules(ctx, memory); err != nil {
		return nil, err
	}
	for _, callers := range []int{16, 64} {
		limited := func() codegen.Store { return withLatency(memory, &itemLimit{}) }
		ours, oursErr := contendedRate(callers, separateGenerators(ctx, limited(), keyedTraffic))
		twoPhases, twoErr := contendedRate(callers, readThenWrite(ctx, limited(), 2))
		onePhase, oneErr := contendedRate(callers, readThenWrite(ctx, limited(), 1))
		if err := errors.Join(oursErr, twoErr, oneErr); err != nil {
			return nil, err
		}
		what := fmt.Sprintf("Simulated, strict with a key, %d generators", callers)
		rows = append(rows,
			row{what: what, ours: ours, unit: "/s", target: atLeast(800)},
			row{
				what: what + " (baseline: read, transaction)",
				ours: ours, unit: "/s", baseline: twoPhases, target: atLeast(8),
			},
			row{
				what: what + " (baseline: the same, as quick as one write)",
				ours: ours, unit: "/s", baseline: onePhase,
			})
	}

	generator, err := newGenerator(withLatency(memory, &itemLimit{}), nil)
	if err != nil {
		return nil, err
	}
	shared, err := contendedRate(64, func() (func() error, error) { return strictTraffic.on(ctx, generator), nil })
	return append(rows, row{
		what: "Simulated, strict, 64 callers in one process (baseline: the item's limit)",
		ours: shared, unit: "/s", baseline: itemWritesPerSecond, target: atLeast(3),
	}), err
}

// contendedRate counts the numbers that callers get within a fixed time, after a warm-up.
func contendedRate(callers int, newCaller func() (take func() error, err error)) (perSecond float64, err error) {
	var taken atomic.Int64
	var over atomic.Bool
	var running sync.WaitGroup
	failures := make([]error, callers)
	for i := range callers {
		running.Go(func() {
			take, err := newCaller()
			for err == nil && !over.Load() {
				if err = take(); err == nil {
					taken.Add(1)
				} else if errors.Is(err, errLostRace) {
					err = nil
				}
			}
			failures[i] = err
		})
	}
	time.Sleep(contendedFor / 4)
	before, began := taken.Load(), time.Now()
	time.Sleep(contendedFor)
	perSecond = float64(taken.Load()-before) / time.Since(began).Seconds()
	over.Store(true)
	running.Wait()
	return perSecond, errors.Join(failures...)
}

// separateGenerators share nothing but the store, as Lambda's containers do. A
// 503 is retried, with its key.
func separateGenerators(ctx context.Context, store codegen.Store, kind traffic) func() (func() error, error) {
	return func() (func() error, error) {
		generator, err := newGenerator(store, nil)
		return func() error {
			for request := kind.request(); ; {
				if _, err := generator.Generate(ctx, request); !errors.Is(err, codegen.ErrUnavailable) {
					return err
				}
			}
		}, err
	}
}

var errLostRace = errors.New("another caller wrote first")

// readThenWrite is optimistic locking, with the allocator's own backoff. A
// transaction has two phases: DynamoDB writes each item to prepare and again to
// commit, and cancels any other transaction that meets it in between.
func readThenWrite(ctx context.Context, store codegen.Store, phases int64) func() (func() error, error) {
	key := driver.Key{Partition: "baseline", Sort: fmt.Sprint(rand.Int())}
	write := func(step int64) error {
		return store.Put(ctx, driver.Record{Key: key, Revision: step, Value: strconv.AppendInt(nil, step, 10)})
	}
	return func() (func() error, error) {
		losses := 0
		return func() error {
			value, err := store.Get(ctx, key)
			if err != nil && !errors.Is(err, driver.ErrNoItem) {
				return err
			}
			step, _ := strconv.ParseInt(string(value), 10, 64) // 0 if absent
			committed := step - step%phases
			err = write(committed + 1)
			if errors.Is(err, driver.ErrConditionFailed) || errors.Is(err, driver.ErrTransient) {
				losses++
				time.Sleep(rand.N(min(2*time.Millisecond<<min(losses, 10), 200*time.Millisecond)))
				return errLostRace
			}
			losses = 0
			for phases == 2 {
				if err = write(committed + 2); !errors.Is(err, driver.ErrTransient) {
					break
				}
			}
			return err
		}, nil
	}
}
