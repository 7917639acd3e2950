package connector

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/v2"
	"maps"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector/jsontemplate"
)

// Tokens keeps what a refresh returned, for all of a shop's workers. The maps
// are opaque and secret.
type Tokens interface {
	// Current is empty before the first refresh.
	Current(ctx context.Context) (map[string]string, error)
	// Renew runs refresh under a lock shared by all workers, and stores its result.
	// If the tokens already differ from stale, another worker has renewed them, and
	// Renew returns those instead.
	Renew(
		ctx context.Context,
		stale map[string]string,
		refresh func(ctx context.Context, current map[string]string) (map[string]string, error),
	) (map[string]string, error)
}

// originKey is stored among the tokens. Its value is a digest of the credentials
// and address that they were obtained with, and tokens with another origin are
// ignored. Otherwise stale tokens would override an operator's new credentials,
// and valid ones would be sent to a shop's new host.
const originKey = "$origin"

// TokenOrigin returns the address and credentials that the session's tokens are
// obtained with, or nil if the connector refreshes none. The result is secret.
func (s *Session) TokenOrigin() []byte {
	refresh := s.Connector.definition.Refresh
	if refresh == nil {
		return nil
	}
	// Count only the credentials that a refresh replaces. A rotated token cannot be
	// obtained again, so editing an unrelated credential must not discard it.
	seeds := maps.Clone(s.Credentials)
	maps.DeleteFunc(seeds, func(name, _ string) bool { return refresh.Result.Member(name) == nil })
	if len(seeds) == 0 {
		seeds = s.Credentials
	}
	text, _ := json.Marshal([]any{s.BaseURL, seeds}, json.Deterministic(true))
	return text
}

func (o *operation) origin() string {
	sum := sha256.Sum256(o.TokenOrigin())
	return hex.EncodeToString(sum[:])
}

// ownTokens returns the stored tokens, unless they have another origin.
func (o *operation) ownTokens() map[string]string {
	if len(o.tokens) == 0 || o.tokens[originKey] != o.origin() {
		return nil
	}
	return o.tokens
}

// credentials returns the shop's credentials, with refreshed tokens in place of the originals.
func (o *operation) credentials() map[string]string {
	all := overlay(o.Credentials, o.ownTokens())
	maps.DeleteFunc(all, func(name, value string) bool { return value == "" || name == originKey })
	return all
}

func (o *operation) canRenew() bool { return o.Connector.definition.Refresh != nil && o.Tokens != nil }

func (o *operation) loadTokens(ctx context.Context) error {
	if !o.canRenew() {
		return nil
	}
	tokens, err := o.Tokens.Current(ctx)
	if err != nil {
		return withDoubt(err, false)
	}
	o.tokens = tokens
	return nil
}

// renew replaces the operation's tokens. It reports whether it got them from the
// platform just now, as opposed to from another worker's earlier refresh.
func (o *operation) renew(ctx context.Context) (fresh bool, _ error) {
	refresh := func(ctx context.Context, current map[string]string) (map[string]string, error) {
		fresh = true
		refresher := &operation{Session: o.Session, clock: o.clock, tokens: current}
		return refresher.refresh(ctx)
	}
	renewed, err := o.Tokens.Renew(ctx, o.tokens, refresh)
	if err != nil {
		return false, withDoubt(err, false)
	}
	o.tokens = renewed
	return fresh, nil
}

func (o *operation) refresh(ctx context.Context) (map[string]string, error) {
	result, failed := o.send(ctx, o.Connector.definition.Refresh, nil)
	if failed != nil {
		if failed.Cause == failure.Refused || failed.Cause == failure.NotFound {
			failed.Cause, failed.Detail = failure.Credentials, nil
		}
		return nil, failed.Within("renewing the token")
	}
	// Keep any token that the reply leaves out, such as a refresh token that does not rotate.
	renewed := overlay(o.ownTokens(), map[string]string{originKey: o.origin()})
	for name, value := range result.All() {
		renewed[name.Str] = jsontemplate.Text(value)
	}
	return renewed, nil
}
