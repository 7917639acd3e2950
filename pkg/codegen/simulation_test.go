package codegen_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first schedule to simulate")
	schedules = flag.Uint64("schedules", 3000, "how many schedules to simulate")
)

// sized returns how much work a test does: less with -short.
func sized[T any](full, short T) T {
	if testing.Short() {
		return short
	}
	return full
}

// seeds returns one part in so many of the schedules, and a twentieth of that with -short.
func seeds(part uint64) (first, end uint64) {
	return *firstSeed, *firstSeed + max(*schedules/sized(part, 20*part), 1)
}

// dice is a seeded source that goroutines can share.
type dice struct {
	mu     sync.Mutex
	source *rand.Rand
}

func newDice(seed, stream uint64) *dice { return &dice{source: rand.New(rand.NewPCG(seed, stream))} }

func (d *dice) below(n int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.source.IntN(n)
}

func (d *dice) percent(p int) bool { return d.below(100) < p }

// sleep draws nanoseconds, so that two goroutines hardly ever wake together.
func (d *dice) sleep(longest time.Duration) { time.Sleep(time.Duration(1 + d.below(int(longest)))) }

func (d *dice) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(d.below(256))
	}
	return len(p), nil
}

// world is one schedule: a few processes, a faulty network and a store, in
// simulated time.
type world struct {
	seed  uint64
	store codegen.Store
	// joint lets processes use the store's joint writes.
	joint bool
	// Shares of store calls, in percent.
	lose, delay, throttle, crash int
	keep, compactFrom            int

	started   atomic.Uint64
	processes []atomic.Pointer[process]
	inFlight  sync.WaitGroup
}

type process struct {
	*codegen.Generator
	crashed atomic.Bool
}

var errCrashed = errors.New("the process crashed")

func (w *world) start(faulty bool) *process {
	p, d := &process{}, newDice(w.seed, 1000+w.started.Add(1))
	store := w.store
	if faulty {
		link := faultstore.Store{Inner: w.store, Intercept: func(_ context.Context, call faultstore.Call) error {
			return w.carry(p, d, call)
		}}
		store = link
		if w.joint {
			store = link.Joint()
		}
	}
	p.Generator, _ = codegen.New(store, codegen.Options{TimeZone: "UTC", Logger: slog.New(slog.DiscardHandler)})
	p.Shrink(w.keep, w.compactFrom, d)
	return p
}

func (w *world) carry(p *process, d *dice, call faultstore.Call) error {
	if d.percent(w.crash) {
		p.crashed.Store(true)
	}
	if p.crashed.Load() {
		return errCrashed
	}
	d.sleep(5 * time.Millisecond)
	switch {
	case d.percent(w.throttle):
		return driver.ErrTransient
	case call.Writes() && call.Method != "PutAndAdd" && d.percent(w.delay):
		w.inFlight.Go(func() {
			d.sleep(time.Millisecond << d.below(11))
			_ = call.Apply() // nobody waits for this reply
		})
		return driver.ErrTransient
	}
	err := call.Apply()
	d.sleep(time.Millisecond << d.below(6))
	if d.percent(w.lose) {
		return driver.ErrTransient
	}
	return err
}

// call runs on some process, and reports whether the caller learnt the outcome.
func (w *world) call(d *dice, do func(*process) error) (answered bool, err error) {
	slot := &w.processes[d.below(len(w.processes))]
	p := slot.Load()
	if p == nil || p.crashed.Load() {
		p = w.start(true)
		slot.Store(p)
	}
	err = do(p)
	return !p.crashed.Load() && !errors.Is(err, codegen.ErrUnavailable), err
}

// outcome is what one caller learnt of one request.
type outcome struct {
	request codegen.Request
	count   int
	batch   codegen.Batch
	// err is ErrUnavailable if the caller had no key, and gave up.
	err error
}

func (w *world) request(d *dice, request codegen.Request, count int) outcome {
	for {
		var batch codegen.Batch
		answered, err := w.call(d, func(p *process) (err error) {
			batch, err = p.GenerateBatch(context.Background(), request, count)
			return err
		})
		if answered {
			return outcome{request, count, batch, err}
		}
		if request.IdempotencyKey == "" {
			return outcome{request, count, batch, codegen.ErrUnavailable}
		}
		d.sleep(50 * time.Millisecond)
	}
}

// simulate runs one schedule, and returns the first broken promise.
func simulate(seed uint64, store codegen.Store, joint bool) error {
	d := newDice(seed, 0)
	w := &world{
		seed: seed, store: store, joint: joint, processes: make([]atomic.Pointer[process], 1+d.below(4)),
		lose: d.below(30), delay: d.below(25), throttle: d.below(15), crash: d.below(4), keep: 1 + d.below(3),
	}
	w.compactFrom = w.keep + 1 + d.below(4)
	time.Sleep(12 * time.Hour) // simulated time starts at midnight

	plan := plan{
		strategy: ruletest.Strategies[d.below(3)/2], last: 9999, unkeyed: 40 * d.below(2), switches: d.percent(15),
	}
	if d.percent(35) {
		plan.last = codegen.Int(5 + d.below(40))
	}
	draft := ruletest.Rule("N", plan.strategy, ruletest.Ranged(4, 1, plan.last))
	rule, err := w.start(false).CreateRule(context.Background(), draft)
	if err != nil {
		return err
	}

	var callers sync.WaitGroup
	outcomes := make([][]outcome, 2+d.below(6))
	for caller := range outcomes {
		callers.Go(func() {
			d := newDice(seed, uint64(1+caller))
			for turn := range 2 + d.below(8) {
				d.sleep(time.Millisecond << d.below(8))
				request, count := plan.draw(d, caller, turn)
				outcomes[caller] = append(outcomes[caller], w.request(d, request, count))
			}
		})
	}
	var editErr error
	callers.Go(func() {
		d.sleep(500 * time.Millisecond)
		for answered := false; !answered; {
			answered, editErr = w.call(d, func(p *process) error {
				_, err := p.UpdateRule(context.Background(), rule.ID, plan.edit)
				return err
			})
		}
	})
	callers.Wait()
	time.Sleep(time.Minute)
	w.inFlight.Wait()
	return errors.Join(editErr, plan.check(w.start(false), slices.Concat(outcomes...)))
}

type plan struct {
	strategy codegen.Strategy
	last     codegen.Int
	// unkeyed is a share of requests, in percent.
	unkeyed  int
	switches bool
}

func (p plan) draw(d *dice, caller, turn int) (request codegen.Request, count int) {
	request, count = codegen.Request{RuleCode: "N"}, 1+d.below(2)*d.below(5)
	switch {
	case d.percent(p.unkeyed):
		if d.percent(25) {
			request.BizDate = "2026-07-15"
		}
	case d.percent(35):
		request.IdempotencyKey, count = fmt.Sprint("raced-", turn), 1+turn%3
	default:
		request.IdempotencyKey = fmt.Sprint(caller, "-", turn)
	}
	return request, count
}

// edit lifts the limit, so that keys that were refused can be served after all.
func (p plan) edit(rule *codegen.Rule) error {
	rule.Segments[0] = ruletest.Ranged(4, 1, 9999)
	if p.switches {
		rule.SeqStrategy = ruletest.Strategies[1-slices.Index(ruletest.Strategies, p.strategy)]
	}
	return nil
}

func (p plan) check(observer *process, outcomes []outcome) error {
	ctx := context.Background()
	probe, err := observer.GenerateBatch(ctx, codegen.Request{RuleCode: "N"}, 1)
	if err != nil {
		return err
	}
	taken, strict := probe.Sequences[0]-1, p.strategy == codegen.Strict && !p.switches
	owners, abandoned := map[codegen.Int]string{}, 0
	for i, o := range outcomes {
		owner := o.request.IdempotencyKey
		switch {
		case errors.Is(o.err, codegen.ErrUnavailable):
			abandoned += o.count
		case errors.Is(o.err, codegen.ErrExhausted) && taken+codegen.Int(o.count) > p.last:
		case o.err != nil:
			return fmt.Errorf("%+v failed: %w", o.request, o.err)
		case len(o.batch.Codes) != o.count,
			strict && int(o.batch.Sequences[o.count-1]-o.batch.Sequences[0]) != o.count-1:
			return fmt.Errorf("a batch of %d is %v", o.count, o.batch.Codes)
		case owner == "":
			owner = fmt.Sprint("call ", i)
		default:
			again, err := observer.GenerateBatch(ctx, o.request, o.count)
			if err != nil || !slices.Equal(again.Codes, o.batch.Codes) {
				return errors.Join(fmt.Errorf("key %s gave %v, then %v", owner, o.batch.Codes, again.Codes), err)
			}
		}
		if o.err != nil {
			continue
		}
		for _, number := range o.batch.Sequences {
			if other, seen := owners[number]; seen && other != owner || number > taken {
				return fmt.Errorf("number %d of %d went to %q and to %q", number, taken, other, owner)
			}
			owners[number] = owner
		}
	}
	audit, err := observer.Audit(ctx, "N", "GLOBAL", "")
	if err != nil || audit.Issued+audit.Leased != audit.Last || audit.Last <= taken {
		return errors.Join(fmt.Errorf("the audit of %d numbers shows %+v", taken+1, audit), err)
	}
	if missing := int(taken) - len(owners); strict && missing > abandoned {
		return fmt.Errorf("%d of %d numbers reached no caller, and callers without a key gave up on only %d",
			missing, taken, abandoned)
	}
	return nil
}

func TestSimulatedSchedules(t *testing.T) {
	t.Parallel()
	for seed, end := seeds(1); seed < end; seed++ {
		synctest.Test(t, func(t *testing.T) {
			if err := simulate(seed, memstore.New(), false); err != nil {
				t.Fatalf("-seed %d -schedules 1: %v", seed, err)
			}
		})
	}
}

func TestSimulatedSchedulesWithJointWrites(t *testing.T) {
	t.Parallel()
	for seed, end := seeds(2); seed < end; seed++ {
		synctest.Test(t, func(t *testing.T) {
			if err := simulate(seed, memstore.New(), true); err != nil {
				t.Fatalf("-seed %d -schedules 1: %v", seed, err)
			}
		})
	}
}
