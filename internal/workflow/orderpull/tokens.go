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

// tokenStore shares refreshed tokens among all workers. The row's name and its encryption
// key are both derived from the shop's credentials. So the table alone reveals no token,
// and a shop that gets new credentials starts with a new row.
type tokenStore struct {
	*Service
	key  rowstore.Key
	aead cipher.AEAD
}

// refreshFunc exchanges the current tokens for new ones.
type refreshFunc = func(context.Context, map[string]string) (map[string]string, error)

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
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &tokenStore{s, rowstore.KeyOf("tokens", tenant, hex.EncodeToString(derived[keyBytes:])), aead}, err
}

// Current may return stale tokens from the cache. That costs one refused call, after
// which Renew finds the new ones.
func (t *tokenStore) Current(ctx context.Context) (map[string]string, error) {
	if known, found := t.tokens.Get(t.key.Partition); found {
		return known, nil
	}
	_, current, err := t.read(ctx)
	return current, err
}

// read returns the row and its decrypted tokens, and caches the tokens.
func (t *tokenStore) read(ctx context.Context) (*rowstore.Row[tokenRow], map[string]string, error) {
	row, err := rowstore.Get[tokenRow](ctx, t.Table, t.key)
	if err != nil {
		return nil, nil, err
	}
	var tokens map[string]string
	if len(row.Value.Sealed) > 0 {
		plain, err := t.aead.Open(nil, nil, row.Value.Sealed, nil)
		if err != nil {
			return nil, nil, err
		}
		if err := json.Unmarshal(plain, &tokens); err != nil {
			return nil, nil, err
		}
	}
	t.tokens.Add(t.key.Partition, tokens)
	return row, tokens, nil
}

// Renew implements [connector.Tokens]. Only one worker refreshes; the others wait for its result.
func (t *tokenStore) Renew(
	ctx context.Context, stale map[string]string, refresh refreshFunc,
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
		err = row.Save(ctx)
		if err == nil {
			return t.refreshAndStore(ctx, row, current, refresh)
		}
		if !errors.Is(err, rowstore.ErrConflict) {
			return nil, err
		}
	}
	return nil, failure.Throttled.Errorf(failure.Credentials, "another worker is renewing the shop's token")
}

func (t *tokenStore) refreshAndStore(
	ctx context.Context, row *rowstore.Row[tokenRow], current map[string]string, refresh refreshFunc,
) (map[string]string, error) {
	// A refresh token works only once, so store the new one even if the attempt times out.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewalTime)
	defer cancel()
	renewed, refreshErr := refresh(ctx, current)
	var sealed []byte
	if refreshErr == nil {
		plain, err := json.Marshal(renewed)
		if err != nil {
			return nil, err
		}
		sealed = t.aead.Seal(nil, nil, plain, nil)
		t.tokens.Add(t.key.Partition, renewed)
	}
	for {
		err := row.Update(ctx, func(r *tokenRow) (bool, error) {
			r.RenewingUntil = 0
			if sealed != nil {
				r.Sealed = sealed
			}
			return true, nil
		})
		if refreshErr != nil {
			return nil, refreshErr
		}
		if err == nil || failure.Of(err).Class == failure.Permanent {
			return renewed, err
		}
		if t.sleep(ctx, pollPause) != nil {
			return renewed, err
		}
	}
}
