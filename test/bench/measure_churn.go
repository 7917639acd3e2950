package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

const churnRange = 9999

// churn is a way for containers to come and go.
type churn struct {
	containers int
	// life is how many codes a container issues before it is replaced.
	life int
	// wasteful delays each replacement until the container has just taken a new
	// lease, which loses the most numbers.
	wasteful bool
	// idleEvery is how many codes pass between idle spells that outlast a lease.
	idleEvery int
}

// measureChurn reports the least that any pattern gets out of a range before a
// caller is first told that it is used up.
func measureChurn(ctx context.Context) ([]row, error) {
	var patterns []churn
	for _, containers := range []int{1, 8, 100} {
		for _, life := range []int{1, 20, 100, 1000, churnRange} {
			patterns = append(patterns,
				churn{containers: containers, life: life},
				churn{containers: containers, life: life, wasteful: true},
				churn{containers: containers, life: churnRange, idleEvery: life})
		}
	}
	least := churnRange
	for _, pattern := range patterns {
		issued, err := pattern.exhaust(ctx)
		if err != nil {
			return nil, fmt.Errorf("%+v: %w", pattern, err)
		}
		least = min(least, issued)
	}
	return []row{{
		what: fmt.Sprintf("Leased: usable share of %d, worst of %d churn patterns", churnRange, len(patterns)),
		ours: 100 * float64(least) / churnRange, unit: "%", target: atLeast(95),
	}}, nil
}

func (c churn) exhaust(ctx context.Context) (issued int, err error) {
	store, now := memstore.New(), time.Now()
	clock := func() time.Time { return now }
	admin, err := newGenerator(store, clock)
	if err != nil {
		return 0, err
	}
	sequence := ruletest.Ranged(4, 1, churnRange)
	rule, err := admin.CreateRule(ctx, ruletest.Rule("CHURN", codegen.Leased, ruletest.Text("CH"), sequence))
	if err != nil {
		return 0, err
	}

	fleet, random := make([]*container, c.containers), rand.New(rand.NewPCG(1, 1))
	for ; issued <= churnRange; issued++ {
		if c.idleEvery > 0 && issued%c.idleEvery == 0 {
			now = now.Add(time.Hour)
		}
		slot := random.IntN(len(fleet))
		if old := fleet[slot]; old == nil || old.issued >= c.life && (old.justLeased || !c.wasteful) {
			fleet[slot] = &container{Store: store}
			if fleet[slot].generator, err = newGenerator(fleet[slot], clock); err != nil {
				return 0, err
			}
		}
		if err := fleet[slot].issue(ctx, rule.RuleCode); errors.Is(err, codegen.ErrExhausted) {
			return issued, nil
		} else if err != nil {
			return 0, err
		}
	}
	return 0, errors.New("more codes were issued than the range holds")
}

// container is one process. It wraps its generator's store, to see when a lease is taken.
type container struct {
	codegen.Store
	generator  *codegen.Generator
	issued     int
	justLeased bool
}

func (c *container) Add(ctx context.Context, key driver.Key, addition driver.Addition) (driver.Counter, error) {
	c.justLeased = true
	return c.Store.Add(ctx, key, addition)
}

func (c *container) issue(ctx context.Context, ruleCode string) error {
	c.issued, c.justLeased = c.issued+1, false
	_, err := c.generator.Generate(ctx, codegen.Request{RuleCode: ruleCode})
	return err
}
