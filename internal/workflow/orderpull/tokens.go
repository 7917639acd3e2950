package orderpull

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/v2"
	"errors"
	"maps"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/network/outbound"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

const (
	// renewalTime covers a refresh and the write of its result.
	renewalTime = outbound.Timeout + 4*time.Second
	pollPause   = 100 * time.Millisecond
	keyBytes    = 32
)

// tokenStore keeps refreshed tokens for all workers. Their row is named and
// sealed by keys derived from the credentials that they descend from: the table
// alone reveals none, and a shop that is authorized again starts afresh.
type tokenStore struct {
	*Service
	key  rowstore.Key
	seal cipher.AEAD
}

type tokenRow struct {
	Sealed []byte `json:"sealed"`
	// RenewingUntil keeps other workers from spending the same refresh token.
	RenewingUntil rowstore.Millis `json:"renewingUntil,omitzero"`
}

func (s *Service) tokenStore(tenant string, origin []byte) (*tokenStore, error) {
	derived, err := hkdf.Key(sha256.New, origin, []byte(tenant), "tokens", 2*keyBytes)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived[:keyBytes])
	if err != nil {
		return nil, err
	}
	seal, err := cipher.NewGCMWithRandomNonce(block)
	return &tokenStore{s, rowstore.Alone("tokens", tenant, hex.EncodeToString(derived[keyBytes:])), seal}, err
}

// Current may be stale, which costs one refused call before Renew mends it.
func (t *tokenStore) Current(ctx context.Context) (map[string]string, error) {
	if known, found := t.tokens.Get(t.key.Partition); found {
		return known, nil
	}
	_, current, err := t.read(ctx)
	return current, err
}

func (t *tokenStore) read(ctx context.Context) (row *rowstore.Row[tokenRow], tokens map[string]string, err error) {
	if row, err = rowstore.Get[tokenRow](ctx, t.Table, t.key); err == nil && len(row.Value.Sealed) > 0 {
		var plain []byte
		if plain, err = t.seal.Open(nil, nil, row.Value.Sealed, nil); err == nil {
			err = json.Unmarshal(plain, &tokens)
		}
	}
	if err == nil {
		t.tokens.Add(t.key.Partition, tokens)
	}
	return row, tokens, err
}

// Renew implements connector.Tokens.
func (t *tokenStore) Renew(ctx context.Context, stale map[string]string,
	refresh func(context.Context, map[string]string) (map[string]string, error),
) (map[string]string, error) {
	for range renewalTime / pollPause {
		row, current, err := t.read(ctx)
		if err != nil || !maps.Equal(current, stale) {
			return current, err
		}
		if row.Value.RenewingUntil > t.Time() {
			if err := t.sleep(ctx, pollPause); err != nil {
				return nil, err
			}
			continue
		}
		row.Value.RenewingUntil = t.Time().Add(renewalTime)
		if err := row.Save(ctx); err == nil {
			return t.renew(ctx, row, current, refresh)
		} else if !errors.Is(err, rowstore.ErrConflict) {
			return nil, err
		}
	}
	return nil, failure.Throttled.Errorf(failure.Credentials, "another worker is renewing the shop's token")
}

func (t *tokenStore) renew(ctx context.Context, row *rowstore.Row[tokenRow], current map[string]string,
	refresh func(context.Context, map[string]string) (map[string]string, error),
) (map[string]string, error) {
	// Once a refresh token is spent, its successor must be kept, even if the attempt has run out.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewalTime)
	defer cancel()
	renewed, refreshErr := refresh(ctx, current)
	var sealed []byte
	if refreshErr == nil {
		plain, err := json.Marshal(renewed)
		if err != nil {
			return nil, err
		}
		sealed = t.seal.Seal(nil, nil, plain, nil)
		t.tokens.Add(t.key.Partition, renewed)
	}
	for {
		err := row.Update(ctx, func(r *tokenRow) (bool, error) {
			if r.RenewingUntil = 0; sealed != nil {
				r.Sealed = sealed
			}
			return true, nil
		})
		if refreshErr != nil {
			return nil, refreshErr
		} else if err == nil || failure.Of(err).Class == failure.Permanent || t.sleep(ctx, pollPause) != nil {
			return renewed, err
		}
	}
}
