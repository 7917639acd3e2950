package codegen_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

func TestChurnLeavesARangeUsable(t *testing.T) {
	digits, wanted := sized(4, 3), sized(9500, 950)
	for seed := range sized[uint64](40, 4) {
		d, store := newDice(seed, 0), memstore.New()
		ruletest.Start(t, store).Create(ruletest.Rule("P", codegen.Leased, ruletest.Sequence(digits, codegen.Global)))
		processes := make([]*ruletest.Process, 1+d.below(30))
		life, largestBatch, issued := 1<<d.below(12), 1+d.below(2)*d.below(20), 0
		for {
			p := &processes[d.below(len(processes))]
			if *p == nil || d.below(life) == 0 {
				*p = ruletest.Start(t, store)
			} else if d.below(life) == 0 {
				(*p).Pass(2 * time.Minute)
			}
			count := 1 + d.below(largestBatch)
			_, err := (*p).GenerateBatch(t.Context(), requestP, count)
			if errors.Is(err, codegen.ErrExhausted) {
				break
			}
			(*p).Must(err)
			issued += count
		}
		if issued < wanted {
			t.Errorf("seed %d: only %d numbers were issued; want %d or more", seed, issued, wanted)
		}
	}
}

func TestAnOldBlockIsDropped(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	p.Create(leasedHundreds())
	p.Next("P", "P0001")
	p.Pass(59 * time.Second)
	p.Next("P", "P0002")
	p.Pass(2 * time.Second)
	p.Next("P", "P0101")
}

func TestABlockObeysALoweredMaximum(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	rule := p.Create(leasedHundreds())
	p.Next("P", "P0001")
	p.Edit(rule, func(r *codegen.Rule) { r.Segments[1] = ruletest.Ranged(4, 1, 1) })
	p.Refuses(requestP, codegen.ErrExhausted)
}

func TestConcurrentStrictCallersShareWritesToTheLastNumber(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := ruletest.Start(t, memstore.New())
		p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Ranged(2, 1, 50)))
		writes := 0
		p.Intercept(func(call faultstore.Call) error {
			if call.Method == "Add" {
				writes++
				time.Sleep(5 * time.Millisecond)
			}
			return call.Apply()
		})
		var codes sync.Map
		var callers sync.WaitGroup
		for range 64 {
			callers.Go(func() {
				code, err := p.Generate(t.Context(), requestP)
				_, repeated := codes.Swap(code, true)
				if err == nil && repeated || err != nil && !errors.Is(err, codegen.ErrExhausted) {
					t.Errorf("got %q, %v", code, err)
				}
			})
			// Each caller is waiting before the next starts, so the count of writes is exact.
			synctest.Wait()
		}
		callers.Wait()
		for number := 1; number <= 50; number++ {
			if _, issued := codes.Load(fmt.Sprintf("%02d", number)); !issued {
				t.Errorf("nobody got %d", number)
			}
		}
		if writes > 2 {
			t.Errorf("%d writes; want at most 2", writes)
		}
	})
}

func TestKeyedCallsSoonLeaseToo(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	p.Create(ruletest.Rule("P", codegen.Leased, ruletest.Sequence(4, codegen.Global)))
	adds := 0
	p.Intercept(func(call faultstore.Call) error {
		if call.Method == "Add" {
			adds++
		}
		return call.Apply()
	})
	for number := 1; number <= 9999; number++ {
		p.Gives(codegen.Request{RuleCode: "P", IdempotencyKey: fmt.Sprint(number)}, fmt.Sprintf("%04d", number))
	}
	if adds > 300 {
		t.Errorf("%d writes to the counter", adds)
	}
}

func TestNoStrictCallerWaitsPastItsTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := ruletest.Start(t, memstore.New())
		p.Create(ruletest.Rule("P", codegen.Strict, ruletest.Ranged(1, 1, 2)))
		p.Next("P", "1")
		p.Intercept(func(faultstore.Call) error {
			time.Sleep(time.Second)
			return driver.ErrTransient
		})
		began := time.Now()
		var callers sync.WaitGroup
		for range 64 {
			callers.Go(func() {
				_, err := p.Generate(t.Context(), requestP)
				if !errors.Is(err, codegen.ErrUnavailable) || time.Since(began) > 8*time.Second {
					t.Errorf("%v after %v", err, time.Since(began))
				}
			})
		}
		callers.Wait()
		time.Sleep(time.Minute)
	})
}
