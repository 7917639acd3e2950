package codegen

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
)

// Preview is a code that has not been issued.
type Preview struct {
	Code string `json:"code"`
	// Segments holds each segment's text.
	Segments []string `json:"segments"`
}

// Preview returns the code that this process would give the request now, even
// if the rule is disabled. It takes no number, and ignores the idempotency key.
// A random segment is drawn anew each time.
func (g *Generator) Preview(ctx context.Context, request Request) (Preview, error) {
	return g.preview(ctx, request, func(_ context.Context, c *catalog) (*save, error) {
		return c.liveByCode(request.RuleCode)
	})
}

// PreviewRule is [Generator.Preview] for a rule that has not been saved. It fails
// as saving would, with ErrMayRepeat too, but needs no name or code. A rule with
// the code of a saved one is taken as an edit of it.
func (g *Generator) PreviewRule(ctx context.Context, rule Rule, request Request) (Preview, error) {
	rule.RuleName = cmp.Or(rule.RuleName, "unnamed")
	return g.preview(ctx, request, func(ctx context.Context, c *catalog) (*save, error) {
		defaults := &Rule{TimeZone: g.timeZone}
		if current, err := c.liveByCode(rule.RuleCode); err == nil {
			defaults = &current.Rule
		}
		for i := 1; rule.RuleCode == ""; i++ {
			if code := fmt.Sprint("NEW", i); c.latest(code) == nil {
				rule.RuleCode = code
			}
		}
		rule.fillDefaults(defaults)
		draft := &save{Rule: rule}
		return draft, c.complete(ctx, draft)
	})
}

func (g *Generator) preview(
	ctx context.Context, request Request, find func(context.Context, *catalog) (*save, error),
) (Preview, error) {
	req, err := checkRequest(&request, 1, g.now())
	if err != nil {
		return Preview{}, AsError(err)
	}
	var preview Preview
	err = g.withCatalog(ctx, func(ctx context.Context, c *catalog) error {
		saved, err := find(ctx, c)
		if err != nil {
			return err
		}
		s, err := g.sourceOfSave(saved, &req)
		if err != nil {
			return err
		}
		number, err := s.peek(ctx, &req)
		if err != nil {
			return err
		}
		code := s.appendCode(nil, number, g.store.RandomBytes(allocator.NonceBytes))
		preview = Preview{string(code), s.segmentTexts(code)}
		return nil
	})
	return preview, err
}

// peek returns the next number without taking it.
func (s *source) peek(ctx context.Context, req *checkedRequest) (int64, error) {
	if next, inHand := s.supply.PeekInHand(req.now); inHand {
		return next, nil
	}
	next, err := s.nextInStore(ctx)
	if err == nil && next > s.last {
		err = s.exhausted(1)
	}
	return next, err
}

func (s *source) nextInStore(ctx context.Context) (int64, error) {
	state, err := s.supply.Counter.Read(ctx)
	if errors.Is(err, driver.ErrNoItem) {
		skipped, _ := s.margin()
		return s.layout.sequence.first + skipped, nil
	}
	return state.N + 1, err
}
