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

// Session calls one shop, and is safe for concurrent use. Each error, but for
// Admit's, is a [*failure.Error]. Only those of Ship and Act are ever in doubt.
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

// operation is one use of a Session.
type operation struct {
	*Session
	clock  clock
	writes bool
	tokens map[string]string
}

func (s *Session) begin() (*operation, error) {
	clock, err := s.Connector.clock(s.Params)
	if err != nil {
		return nil, unfit("%v", err)
	}
	return &operation{Session: s, clock: clock}, nil
}

func unfit(format string, args ...any) *failure.Error {
	return failure.Permanent.Errorf(failure.Settings, format, args...)
}

func withDoubt(err error, inDoubt bool) *failure.Error {
	failed := *failure.Of(err)
	failed.InDoubt = inDoubt
	return &failed
}

// run makes a call's requests in turn, and returns the result of the last.
func (o *operation) run(ctx context.Context, first *call, own values) (result gjson.Result, err error) {
	steps := first.steps()
	// All are admitted first, so that the rate limit cannot leave a call half made.
	for range steps {
		if err := o.admit(ctx); err != nil {
			return result, err
		}
	}
	if err := o.loadTokens(ctx); err != nil {
		return result, err
	}
	for i, step := range steps {
		if result, err = o.sendRenewing(ctx, step, own); err != nil {
			if i > 0 && o.writes {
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

// errNoToken marks a request that was not sent, for want of a first token.
var errNoToken = errors.New("there is no token yet")

func (o *operation) sendRenewing(ctx context.Context, step *call, own values) (gjson.Result, error) {
	result, failed := o.send(ctx, step, own)
	// The tokens that another worker left may have expired in their turn.
	for range 2 {
		if failed == nil || !o.canRenew() || !errors.Is(failed, errExpired) && !errors.Is(failed, errNoToken) {
			break
		}
		fresh, err := o.renew(ctx)
		if err != nil {
			return result, err
		}
		if errors.Is(failed, errExpired) {
			if err := o.admit(ctx); err != nil {
				return result, err
			}
		}
		if result, failed = o.send(ctx, step, own); fresh {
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
		return gjson.Result{}, unfit("the address cannot be used: %v", err)
	}
	now := time.Now()
	shared := values{"params": o.Params, "credentials": o.credentials(), "now": o.clock.format(now), "nowUnix": now.Unix()}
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
	secrets := slices.AppendSeq(slices.AppendSeq([]string{m.signature}, maps.Values(o.Credentials)), maps.Values(o.tokens))
	if o.Observe != nil {
		o.Observe(exchange(m, reply, secrets, step == o.Connector.definition.Refresh))
	}
	if err != nil {
		failed := *failure.Of(err)
		failed.Reason = "the platform " + failed.Reason
		return gjson.Result{}, &failed
	}
	return o.Connector.read(step, reply, scope, secrets)
}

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
	return unfit("the request cannot be made: %v", err)
}
