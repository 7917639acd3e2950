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
	// Renew runs refresh under a lock shared by all workers, unless the tokens
	// already differ from stale.
	Renew(ctx context.Context, stale map[string]string,
		refresh func(ctx context.Context, current map[string]string) (map[string]string, error)) (map[string]string, error)
}

// originKey holds a digest of the credentials and address that the tokens descend
// from. Without it, dead tokens would hide the credentials that an operator puts
// in their place, and live ones would follow a shop to another host.
const originKey = "$origin"

// TokenOrigin returns what the session's tokens descend from, or nil if the
// connector refreshes none. It is secret.
func (s *Session) TokenOrigin() []byte {
	refresh := s.Connector.definition.Refresh
	if refresh == nil {
		return nil
	}
	// A rotated token cannot be had again, so it outlives a change to any credential
	// but those that it replaces.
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

func (o *operation) ownTokens() map[string]string {
	if len(o.tokens) == 0 || o.tokens[originKey] != o.origin() {
		return nil
	}
	return o.tokens
}

// credentials returns the shop's, with refreshed ones in their place.
func (o *operation) credentials() map[string]string {
	all := overlay(o.Credentials, o.ownTokens())
	maps.DeleteFunc(all, func(name, value string) bool { return value == "" || name == originKey })
	return all
}

func (o *operation) canRenew() bool { return o.Connector.definition.Refresh != nil && o.Tokens != nil }

func (o *operation) loadTokens(ctx context.Context) (err error) {
	if !o.canRenew() {
		return nil
	}
	if o.tokens, err = o.Tokens.Current(ctx); err != nil {
		return withDoubt(err, false)
	}
	return nil
}

// renew reports whether the tokens are fresh, and not ones that another worker got earlier.
func (o *operation) renew(ctx context.Context) (fresh bool, _ error) {
	renewed, err := o.Tokens.Renew(ctx, o.tokens, func(ctx context.Context, current map[string]string) (map[string]string, error) {
		fresh = true
		refresher := &operation{Session: o.Session, clock: o.clock, tokens: current}
		return refresher.refresh(ctx)
	})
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
	// A token that the reply leaves out, as one that does not rotate, is kept.
	renewed := overlay(o.ownTokens(), map[string]string{originKey: o.origin()})
	for name, value := range result.All() {
		renewed[name.Str] = jsontemplate.Text(value)
	}
	return renewed, nil
}
