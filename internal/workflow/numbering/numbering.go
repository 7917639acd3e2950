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
	batch, err := g.call[codegen.Batch](ctx, "generate", tenant, request)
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
	keyOnly := codegen.Request{RuleCode: request.RuleCode, IdempotencyKey: request.IdempotencyKey}
	batch, err := g.call[codegen.Batch](ctx, "lookup", tenant, keyOnly)
	if err != nil || len(batch.Codes) == 0 {
		return "", err
	}
	return batch.Codes[0], nil
}

// Check returns the error that Issue would be sure to give. It takes no number.
func (g Generator) Check(ctx context.Context, tenant string, request codegen.Request) error {
	checked, err := g.check(ctx, tenant, request)
	if err == nil && checked.Refusal != "" {
		return refusal(checked.Refusal)
	}
	return err
}

// CheckRule fails if the rule does not exist, or prints a field that is not in fields.
func (g Generator) CheckRule(ctx context.Context, tenant, ruleCode string, fields map[string]string) error {
	checked, err := g.check(ctx, tenant, codegen.Request{RuleCode: ruleCode})
	if err != nil {
		return err
	}
	for _, segment := range checked.Rule.Segments {
		if field, prints := segment.(codegen.BizField); prints && fields[field.Field] == "" {
			return failure.Permanent.Errorf(failure.Numbering,
				"rule %s prints the field %s; add it to bizParams", ruleCode, field.Field)
		}
	}
	return nil
}

func (g Generator) check(ctx context.Context, tenant string, request codegen.Request) (codegen.Checked, error) {
	checked, err := g.call[codegen.Checked](ctx, "check", tenant, request)
	if err == nil && checked.Rule.AllowRepeats {
		// A receiver would take the second use of a number for a repeated call.
		err = failure.Permanent.Errorf(failure.Numbering,
			"rule %s has allowRepeats, so its codes cannot name documents", request.RuleCode)
	}
	return checked, err
}

func (g Generator) call[T any](
	ctx context.Context, action, tenant string, request codegen.Request,
) (result T, _ error) {
	payload, err := json.Marshal(struct {
		Action   string `json:"action"`
		TenantID string `json:"tenantId"`
		codegen.Request
	}{action, tenant, request})
	if err != nil {
		return result, err
	}
	reply, err := g(ctx, payload)
	if err != nil {
		return result, classify(err, request.RuleCode)
	}
	err = json.Unmarshal(reply, &result)
	return result, err
}

// classify turns a failed invocation into a [failure.Error]. A refusal by the
// generator is permanent, and anything else is taken for an outage.
func classify(err error, ruleCode string) error {
	if known, ok := errors.AsType[*failure.Error](err); ok {
		return known
	}
	if thrown, ok := errors.AsType[messages.InvokeResponse_Error](err); ok {
		if thrown.Type == codegen.ErrRuleNotFound.Name() {
			return failure.Permanent.Errorf(failure.Numbering, "no rule has the ruleCode %q; create it first", ruleCode)
		}
		if isRefusal(thrown.Type) {
			return refusal(thrown.Message)
		}
	}
	return &failure.Error{
		Class: failure.Transient, Cause: failure.Numbering, Reason: "the generator is unavailable", Detail: err,
	}
}

// isRefusal reports whether a Lambda errorType names one of the codes below
// ErrInternal, which blame the request and not the service.
func isRefusal(errorType string) bool {
	for code := range codegen.ErrInternal {
		if errorType != "" && errorType == code.Name() {
			return true
		}
	}
	return false
}

var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// refusal hides the quoted values in the generator's message, since they may come
// from an order and the reason is stored and logged.
func refusal(message string) error {
	return failure.Permanent.Errorf(failure.Numbering, "%s", quoted.ReplaceAllString(message, `"..."`))
}
