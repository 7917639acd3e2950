package stress

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

const (
	historyCallers = 6
	opsPerCaller   = 40
	// outageRefusals is small, as each unknown outcome doubles the checker's work.
	outageRefusals = 3
)

// history is what the callers of one strict rule saw.
type history struct {
	// ticks orders events, which the simulated clock may put at one instant.
	ticks    atomic.Int64
	refusals atomic.Int64
	running  sync.WaitGroup

	mu         sync.Mutex
	faults     *rand.Rand
	operations []porcupine.Operation
	unknown    int
	// wrong holds the replies that are wrong in any order.
	wrong []error
}

// recordHistory runs three generators on a faulty link to the store, in simulated time.
func recordHistory(t *testing.T, store codegen.Store, run int) (h *history) {
	streams := run * (historyCallers + 1)
	faults := newRandom(t, streams)
	synctest.Test(t, func(t *testing.T) {
		h = &history{faults: faults}
		newGenerator(t, store, nil, numbered("STRICT", codegen.Strict))
		link := faultstore.Store{Inner: store, Intercept: h.disturb}
		generators := []*codegen.Generator{
			newGenerator(t, link, nil), newGenerator(t, link, nil), newGenerator(t, link, nil),
		}
		for caller := range historyCallers {
			random := newRandom(t, streams+1+caller)
			h.running.Go(func() {
				for step := range opsPerCaller {
					generator := generators[random.IntN(len(generators))]
					h.perform(t.Context(), generator, caller, drawOp(random, step))
				}
			})
		}
		h.running.Wait()
		time.Sleep(time.Minute) // late writes and shared ones outlive their callers
	})
	return h
}

// drawOp picks among the few keys that other callers are using at this step.
func drawOp(random *rand.Rand, step int) counterOp {
	key := 1 + int64(step+random.IntN(3))%keyCount
	switch random.IntN(5) {
	case 0:
		return counterOp{key: key}
	case 1, 2:
		return counterOp{key, 1 + key%3}
	default:
		return counterOp{count: 1 + random.Int64N(3)}
	}
}

// disturb delays every call, and loses some calls and some replies. A third of
// the way in, no reply gets through until a few callers have been refused.
func (h *history) disturb(_ context.Context, call faultstore.Call) error {
	h.mu.Lock()
	fate, delay := h.faults.IntN(20), time.Duration(h.faults.IntN(5000))*time.Microsecond
	if len(h.operations) > historyCallers*opsPerCaller/3 && h.refusals.Load() < outageRefusals {
		fate %= 3
	}
	h.mu.Unlock()

	time.Sleep(delay)
	defer time.Sleep(delay)
	switch fate {
	case 0:
	case 1:
		_ = call.Apply()
	case 2:
		time.AfterFunc(100*delay, func() { _ = call.Apply() })
	default:
		return call.Apply()
	}
	return driver.ErrTransient
}

// perform records one operation. All the tries with one key count as one.
func (h *history) perform(ctx context.Context, generator *codegen.Generator, caller int, op counterOp) {
	operation := porcupine.Operation{ClientId: caller, Input: op, Call: h.ticks.Add(1)}
	first, err := op.send(ctx, generator)
	for began := time.Now(); errors.Is(err, codegen.ErrUnavailable); first, err = op.send(ctx, generator) {
		h.refusals.Add(1)
		if op.key == 0 || time.Since(began) > hangTimeout {
			break
		}
	}
	operation.Output, operation.Return = counterResult{first, err != nil}, h.ticks.Add(1)

	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil {
		operation.Return = math.MaxInt64
		h.unknown++
		if op.key != 0 || !errors.Is(err, codegen.ErrUnavailable) {
			h.wrong = append(h.wrong, err)
		}
	}
	h.operations = append(h.operations, operation)
}

func (op counterOp) send(ctx context.Context, generator *codegen.Generator) (first int64, err error) {
	request := codegen.Request{RuleCode: "STRICT"}
	if op.key != 0 {
		request.IdempotencyKey = fmt.Sprint(op.key)
	}
	if op.count == 0 {
		found, err := generator.Lookup(ctx, request.RuleCode, request.IdempotencyKey)
		if found == nil {
			return 0, err
		}
		return int64(numberIn(found.Codes[0])), nil
	}
	batch, err := generator.GenerateBatch(ctx, request, int(op.count))
	if err != nil {
		return 0, err
	}
	first = int64(numberIn(batch.Codes[0]))
	if int64(len(batch.Codes)) != op.count || int64(numberIn(batch.Codes[op.count-1])) != first+op.count-1 {
		return 0, fmt.Errorf("%+v got %v", op, batch.Codes)
	}
	return first, nil
}
