package connector

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/network/outbound"
	"github.com/codegen/codegen/internal/workflow/connector/jsontemplate"
)

// Session calls one shop, and is safe for concurrent use.
//
// Every error is a [*failure.Error], except one from Admit. A failure is in doubt
// if the call may have taken effect, which only happens with Ship and Act.
type Session struct {
	Connector           *Connector
	BaseURL             string
	Params, Credentials map[string]string
	// Local allows plain HTTP to a loopback host.
	Local bool
	// Tokens is needed if the connector refreshes any.
	Tokens Tokens
	// Admit, if set, is the rate limit. It is called once for each request but a
	// token refresh, and its error is returned unchanged.
	Admit func(context.Context) error
	// Observe, if set, sees each request and its reply, with secrets hidden.
	Observe func(Exchange)
}

// operation is the state of one call of a Session's method.
type operation struct {
	*Session
	clock clock
	// writes is set if the operation changes something on the platform.
	writes bool
	// tokens is the latest that Session.Tokens returned.
	tokens map[string]string
}

func (s *Session) begin() (*operation, error) {
	clock, err := s.Connector.clock(s.Params)
	if err != nil {
		return nil, settingsError("%v", err)
	}
	return &operation{Session: s, clock: clock}, nil
}

// settingsError is for a call that the connector or the shop's settings do not allow.
func settingsError(format string, args ...any) *failure.Error {
	return failure.Permanent.Errorf(failure.Settings, format, args...)
}

// withDoubt returns a copy of err's failure, with InDoubt set as given.
func withDoubt(err error, inDoubt bool) *failure.Error {
	failed := *failure.Of(err)
	failed.InDoubt = inDoubt
	return &failed
}

// run makes a call's requests in turn, and returns the result of the last.
func (o *operation) run(ctx context.Context, first *call, own values) (result gjson.Result, err error) {
	steps := first.steps()
	// Admit every step before sending any, so that the rate limit cannot stop a call halfway.
	for range steps {
		if err := o.admit(ctx); err != nil {
			return result, err
		}
	}
	if err := o.loadTokens(ctx); err != nil {
		return result, err
	}
	for i, step := range steps {
		result, err = o.sendRenewing(ctx, step, own)
		if err != nil {
			if i > 0 && o.writes { // an earlier step has taken effect
				return result, withDoubt(err, true)
			}
			return result, err
		}
		if result.Exists() {
			own["previous"] = jsontext.Value(result.Raw)
		} else {
			delete(own, "previous")
		}
	}
	return result, nil
}

func (o *operation) admit(ctx context.Context) error {
	if o.Admit == nil {
		return nil
	}
	return o.Admit(ctx)
}

// errNoToken marks a request that was not sent, because the shop has yet to get its first token.
var errNoToken = errors.New("there is no token yet")

// sendRenewing sends one step. If the token is missing or has expired, it renews
// the token and sends the step again.
func (o *operation) sendRenewing(ctx context.Context, step *call, own values) (gjson.Result, error) {
	result, failed := o.send(ctx, step, own)
	// Renewing may only pick up a token that another worker got earlier, and that
	// one may have expired too. Allow a second round for that case.
	for range 2 {
		needsToken := failed != nil && (errors.Is(failed, errExpired) || errors.Is(failed, errNoToken))
		if !needsToken || !o.canRenew() {
			break
		}
		fresh, err := o.renew(ctx)
		if err != nil {
			return result, err
		}
		// A request that lacked a token was never sent, so its admission is still unused.
		if errors.Is(failed, errExpired) {
			if err := o.admit(ctx); err != nil {
				return result, err
			}
		}
		result, failed = o.send(ctx, step, own)
		if fresh {
			break
		}
	}
	if failed != nil {
		return result, withDoubt(failed, failed.InDoubt && o.writes)
	}
	return result, nil
}

func (o *operation) send(ctx context.Context, step *call, own values) (gjson.Result, *failure.Error) {
	if err := ctx.Err(); err != nil {
		return gjson.Result{}, withDoubt(err, false)
	}
	base, err := o.Connector.baseURL(o.BaseURL, o.Local)
	if step.Request.URL != "" {
		base, err = parseAddress(step.Request.URL, o.Local)
	}
	if err != nil {
		return gjson.Result{}, settingsError("the address cannot be used: %v", err)
	}
	now := time.Now()
	shared := values{
		"params":      o.Params,
		"credentials": o.credentials(),
		"now":         o.clock.format(now),
		"nowUnix":     now.Unix(),
	}
	scope := o.Connector.scope(o.clock, overlay(own, shared))
	m, err := step.Request.render(base, scope)
	if err != nil {
		return gjson.Result{}, o.unsendable(err)
	}
	request, err := m.httpRequest(ctx)
	if err != nil {
		return gjson.Result{}, o.unsendable(err)
	}
	reply, err := outbound.Do(request, maxReplyBytes)
	secrets := []string{m.signature}
	secrets = slices.AppendSeq(secrets, maps.Values(o.Credentials))
	secrets = slices.AppendSeq(secrets, maps.Values(o.tokens))
	if o.Observe != nil {
		o.Observe(exchange(m, reply, secrets, step == o.Connector.definition.Refresh))
	}
	if err != nil {
		failed := *failure.Of(err)
		failed.Reason = "the platform " + failed.Reason
		return gjson.Result{}, &failed
	}
	return o.Connector.readReply(step, reply, scope, secrets)
}

// unsendable returns the failure for a request that could not be rendered. A
// missing credential that a refresh would supply is marked with errNoToken.
func (o *operation) unsendable(err error) *failure.Error {
	if problem, ok := errors.AsType[*jsontemplate.Error](err); ok && problem.Missing {
		if name, isCredential := strings.CutPrefix(string(problem.Path), "credentials."); isCredential {
			failed := failure.Permanent.Errorf(failure.Credentials, "the shop's credentials lack %s", name)
			if refresh := o.Connector.definition.Refresh; refresh != nil && refresh.Result.Member(name) != nil {
				failed.Detail = errNoToken
			}
			return failed
		}
	}
	return settingsError("the request cannot be made: %v", err)
}
