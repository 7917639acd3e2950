package stress

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

// numberSet records which numbers of a rule were received. It has a fixed size, so
// that it adds nothing to the heap's growth.
type numberSet struct {
	rule     codegen.Rule
	seen     []atomic.Uint64
	received atomic.Int64
}

func (c *numberSet) add(codes ...string) error {
	for _, code := range codes {
		number := numberIn(code)
		if !strings.HasPrefix(code, c.rule.RuleCode) || number < 1 || number/64 >= len(c.seen) {
			return fmt.Errorf("%s is out of range", code)
		}
		if bit := uint64(1) << (number % 64); c.seen[number/64].Or(bit)&bit != 0 {
			return fmt.Errorf("%s was issued twice", code)
		}
	}
	c.received.Add(int64(len(codes)))
	return nil
}

// take asks for a batch, and then for single codes: many where they cost no write.
func (c *numberSet) take(ctx context.Context, generator *codegen.Generator, random *rand.Rand) error {
	request, singles := codegen.Request{RuleCode: c.rule.RuleCode}, 1
	if c.rule.SeqStrategy == codegen.Leased {
		singles = 1000
	}
	batch, err := generator.GenerateBatch(ctx, request, 1+random.IntN(2000))
	for ; singles > 0 && err == nil; singles-- {
		var code string
		code, err = generator.Generate(ctx, request)
		batch.Codes = append(batch.Codes, code)
	}
	if err != nil {
		return err
	}
	return c.add(batch.Codes...)
}

func TestTenMillionCodesNeverRepeatInFlatMemory(t *testing.T) {
	alone(t, func() { issueTenMillion(t) })
}

func issueTenMillion(t *testing.T) {
	const perRule, callers = 5_000_000 / shrink, 12
	runtime.MemProfileRate = 4 << 10 // for pebbleHeap
	store, err := boltstore.Open(t.TempDir())
	check(t, err)
	t.Cleanup(func() { check(t, store.Close()) })
	strict := &numberSet{rule: numbered("STRICT", codegen.Strict), seen: make([]atomic.Uint64, 2*perRule/64)}
	leased := &numberSet{rule: numbered("LEASED", codegen.Leased), seen: make([]atomic.Uint64, 2*perRule/64)}
	generators := []*codegen.Generator{
		newGenerator(t, store, nil, strict.rule, leased.rule), newGenerator(t, store, nil), newGenerator(t, store, nil),
	}
	issueUpTo := func(goal int64) {
		issuing, ctx := errgroup.WithContext(t.Context())
		for caller := range callers {
			c, random := []*numberSet{strict, leased}[caller%2], newRandom(t, caller)
			issuing.Go(func() (err error) {
				for err == nil && c.received.Load() < goal {
					err = c.take(ctx, generators[caller%len(generators)], random)
				}
				return err
			})
		}
		check(t, issuing.Wait())
	}

	issueUpTo(perRule / 10)
	before := liveHeap()
	issueUpTo(perRule)
	wantFlatHeap(t, before)
	// The cache takes up to 40 MiB, and each write buffer 8.
	if held := pebbleHeap(); held > 64<<20 {
		t.Errorf("Pebble holds %d MiB", held>>20)
	}

	target := serve(t, generators[0])
	if tally := audit(t, target, "STRICT", "GLOBAL"); int64(tally.Last) != strict.received.Load() {
		t.Errorf("callers received %d strict codes; the audit has %+v", strict.received.Load(), tally)
	}
	if tally := audit(t, target, "LEASED", "GLOBAL"); int64(tally.Leased) < leased.received.Load() {
		t.Errorf("callers received %d leased codes; the audit has %+v", leased.received.Load(), tally)
	}
	// Whatever the other generators hold must count in the heap.
	runtime.KeepAlive(generators)
}
