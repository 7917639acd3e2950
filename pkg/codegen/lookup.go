package codegen

import (
	"context"

	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// Lookup returns what an idempotency key was given, or nil if it has no number.
// It takes none. The rule may have been deleted.
func (g *Generator) Lookup(ctx context.Context, ruleCode, idempotencyKey string) (*Batch, error) {
	ctx, cancel := context.WithTimeout(ctx, storeclient.RequestTimeout)
	defer cancel()
	result, err := g.lookup(ctx, ruleCode, idempotencyKey)
	if err != nil {
		return nil, AsError(err)
	}
	if result.numbers == nil {
		return nil, nil
	}
	batch, err := g.replayedBatch(ctx, g.ruleNamed(ruleCode), result)
	if err != nil {
		return nil, err
	}
	return &batch, nil
}

func (g *Generator) lookup(ctx context.Context, ruleCode, key string) (issued, error) {
	if err := checkKey("idempotencyKey", key); err != nil {
		return issued{}, err
	}
	read, err := g.currentRule(ctx, ruleCode, g.now())
	if err == nil {
		err = read.rule.checkStore(ctx)
	}
	if err != nil {
		return issued{}, err
	}
	record, err := g.allocator.FindRequest(ctx, read.rule.name, key)
	if err != nil || record == nil || record.Key != key {
		return issued{}, err
	}
	s, err := g.sourceOfRecord(ctx, read.rule, &record.Request)
	if err != nil {
		return issued{}, err
	}
	result := issued{frame: s.frame, numbers: record.Leased, seed: record.Nonce, replayed: true}
	if record.Leased == nil {
		numbers, applied, err := s.supply.Counter.Resolve(ctx, s.supply.AllocationOf(&record.Request))
		if !applied {
			return issued{}, storeclient.Ignoring(allocator.ErrNoRoom, err)
		}
		result.numbers = []allocator.Span{numbers}
	}
	return result, nil
}
