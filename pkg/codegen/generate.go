package codegen

import (
	"cmp"
	"context"
	"errors"

	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// Generate returns the next code of a rule.
//
// A refusal, such as ErrRuleDisabled, ErrExhausted or ErrCodeTooLong, takes no
// number. After ErrUnavailable a number may have been taken: a retry with the
// same idempotency key gets it, and with no key only the ledger shows it.
//
// Only a [Batch] says whether a code is a replay, or has been voided.
func (g *Generator) Generate(ctx context.Context, request Request) (string, error) {
	plain, noKey := request.BizDate == "" && len(request.BizParams) == 0, request.hasNoKey()
	if plain && noKey {
		if path, number := g.takeFast(request.RuleCode); path != nil {
			return path.stencil.code(number), nil
		}
	}
	var text [64]byte
	if !plain && noKey {
		if s, number := g.takeCached(&request); s != nil {
			return string(s.appendCode(text[:0], number, s.newSeed())), nil
		}
	}
	code, err := g.appendIssued(ctx, text[:0], &request)
	return string(code), err
}

// AppendCode appends the next code of a rule to dst. It is [Generator.Generate]
// for a request with no key, date or fields. While leased numbers are in hand it
// does not allocate.
func (g *Generator) AppendCode(ctx context.Context, dst []byte, ruleCode string) ([]byte, error) {
	if path, number := g.takeFast(ruleCode); path != nil {
		return path.stencil.appendCode(dst, number), nil
	}
	return g.appendIssued(ctx, dst, &Request{RuleCode: ruleCode})
}

// GenerateBatch returns count codes, 1 to [MaxBatch], or none at all. Their
// numbers ascend, and are consecutive under [Strict]. Errors are as for
// [Generator.Generate].
func (g *Generator) GenerateBatch(ctx context.Context, request Request, count int) (Batch, error) {
	result, err := g.issue(ctx, &request, count, nil)
	if err != nil {
		return Batch{}, AsError(err)
	}
	if result.replayed {
		return g.replayedBatch(ctx, g.ruleNamed(request.RuleCode), result)
	}
	return result.batch(), nil
}

// issued is a result before it is printed.
type issued struct {
	frame   *frame
	numbers []allocator.Span
	// seed decides the random segments.
	seed     []byte
	replayed bool
}

func (g *Generator) appendIssued(ctx context.Context, dst []byte, request *Request) ([]byte, error) {
	var buffer [1]allocator.Span
	result, err := g.issue(ctx, request, 1, buffer[:0])
	if err != nil {
		return dst, AsError(err)
	}
	return result.frame.appendCode(dst, result.numbers[0].First, result.seed), nil
}

// issue takes a request's numbers. Callers who want a single code pass a buffer
// for them, which saves an allocation. Only such a call opens a fast path.
func (g *Generator) issue(ctx context.Context, request *Request, count int, buffer []allocator.Span) (issued, error) {
	req, err := checkRequest(request, count, g.now())
	if err != nil {
		return issued{}, err
	}
	read, err := g.currentRule(ctx, request.RuleCode, req.now)
	if err != nil {
		return issued{}, err
	}
	if read.rule.leases() && req.key == "" {
		s, err := read.rule.cachedSource(&req)
		if err != nil {
			return issued{}, err
		}
		if numbers, inHand := s.supply.TakeInHand(buffer, req.count, req.now, read.storeDown); inHand {
			if buffer != nil && len(req.params) == 0 && s.layout.needsOnlyClock(&req) {
				g.openFastPath(request.RuleCode, read, s, req.now)
			}
			return issued{frame: s.frame, numbers: numbers, seed: s.newSeed()}, nil
		}
	}

	ctx, cancel := context.WithTimeout(ctx, storeclient.RequestTimeout)
	defer cancel()
	// If the store is back and can give numbers, it can also say whether the rule still holds.
	if read.storeDown {
		if read, err = g.loadRule(ctx, request.RuleCode); err != nil {
			return issued{}, err
		}
	}
	for rule := read.rule; ; {
		result, err := g.issueFromStore(ctx, rule, req)
		outdated, isOutdated := errors.AsType[*outdatedError](err)
		if !isOutdated {
			return result, err
		}
		if rule, err = g.successor(ctx, rule, outdated); err != nil {
			return issued{}, err
		}
	}
}

func (e *engine) issueFromStore(ctx context.Context, rule *activeRule, req checkedRequest) (issued, error) {
	if err := rule.checkStore(ctx); err != nil {
		return issued{}, err
	}
	strict := !rule.leases()
	if strict {
		req.key = cmp.Or(req.key, req.retryKey)
	}
	// The ledger must be able to print every strict code again.
	if req.key != "" || strict && !rule.layout.printsFromEntry(&req) {
		return e.issueRecorded(ctx, rule, &req)
	}
	s, err := rule.cachedSource(&req)
	if err != nil {
		return issued{}, err
	}
	result := issued{frame: s.frame, numbers: make([]allocator.Span, 1), seed: s.newSeed()}
	if strict {
		result.numbers[0], err = s.supply.TakeStrict(ctx, req.count, req.now)
	} else {
		result.numbers, err = s.supply.TakeLeased(ctx, req.count, req.now)
	}
	return result, s.finish(ctx, err, req.count)
}
