// Package numbering is how the workflows call the generator: by invoking its
// function, as any other caller would.
package numbering

import (
	"context"
	"encoding/json/v2"
	"errors"
	"regexp"

	"github.com/aws/aws-lambda-go/lambda/messages"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/pkg/codegen"
)

// Generator invokes the generate function. The function's own failure is a
// [messages.InvokeResponse_Error].
type Generator func(ctx context.Context, payload []byte) ([]byte, error)

// Issue returns the code of the request's idempotency key, taking a number only
// the first time.
func (g Generator) Issue(ctx context.Context, tenant string, request codegen.Request) (string, error) {
	batch, err := call[codegen.Batch](ctx, g, "generate", tenant, request)
	if err != nil {
		return "", err
	}
	if len(batch.Codes) == 0 {
		return "", errors.New("the generator's reply has no code")
	}
	if len(batch.Voided) > 0 {
		return "", failure.Permanent.Errorf(failure.Numbering, "the number %s has been voided", batch.Codes[0])
	}
	return batch.Codes[0], nil
}

// Lookup returns "" if the request's key has no code.
func (g Generator) Lookup(ctx context.Context, tenant string, request codegen.Request) (string, error) {
	batch, err := call[codegen.Batch](ctx, g, "lookup", tenant, codegen.Request{RuleCode: request.RuleCode, IdempotencyKey: request.IdempotencyKey})
	if err != nil || len(batch.Codes) == 0 {
		return "", err
	}
	return batch.Codes[0], nil
}

// Check fails where Issue surely would, and takes no number.
func (g Generator) Check(ctx context.Context, tenant string, request codegen.Request) error {
	checked, err := g.check(ctx, tenant, request)
	if err == nil && checked.Refusal != "" {
		return refusal(checked.Refusal)
	}
	return err
}

// CheckRule fails unless the rule exists, and prints only the given fields.
func (g Generator) CheckRule(ctx context.Context, tenant, ruleCode string, fields map[string]string) error {
	checked, err := g.check(ctx, tenant, codegen.Request{RuleCode: ruleCode})
	if err != nil {
		return err
	}
	for _, segment := range checked.Rule.Segments {
		if field, prints := segment.(codegen.BizField); prints && fields[field.Field] == "" {
			return failure.Permanent.Errorf(failure.Numbering, "rule %s prints the field %s; add it to bizParams", ruleCode, field.Field)
		}
	}
	return nil
}

func (g Generator) check(ctx context.Context, tenant string, request codegen.Request) (codegen.Checked, error) {
	checked, err := call[codegen.Checked](ctx, g, "check", tenant, request)
	if err == nil && checked.Rule.AllowRepeats {
		// A receiver would take the second use of a number for a repeated call.
		err = failure.Permanent.Errorf(failure.Numbering, "rule %s has allowRepeats, so its codes cannot name documents", request.RuleCode)
	}
	return checked, err
}

func call[T any](ctx context.Context, invoke Generator, action, tenant string, request codegen.Request) (result T, _ error) {
	payload, err := json.Marshal(struct {
		Action   string `json:"action"`
		TenantID string `json:"tenantId"`
		codegen.Request
	}{action, tenant, request})
	if err != nil {
		return result, err
	}
	if payload, err = invoke(ctx, payload); err != nil {
		return result, judge(err, request.RuleCode)
	}
	err = json.Unmarshal(payload, &result)
	return result, err
}

func judge(err error, ruleCode string) error {
	if known, ok := errors.AsType[*failure.Error](err); ok {
		return known
	}
	if thrown, ok := errors.AsType[messages.InvokeResponse_Error](err); ok {
		for code := range codegen.ErrInternal {
			if thrown.Type == "" || thrown.Type != code.Name() {
				continue
			} else if code == codegen.ErrRuleNotFound {
				return failure.Permanent.Errorf(failure.Numbering, "no rule has the ruleCode %q; create it first", ruleCode)
			}
			return refusal(thrown.Message)
		}
	}
	return &failure.Error{Class: failure.Transient, Cause: failure.Numbering, Reason: "the generator is unavailable", Detail: err}
}

var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// refusal drops what the generator quotes, which may come from an order.
func refusal(message string) error {
	return failure.Permanent.Errorf(failure.Numbering, "%s", quoted.ReplaceAllString(message, `"..."`))
}
