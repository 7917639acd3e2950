// Package webhook delivers the workflows' documents and orders, signed.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/network/outbound"
	"github.com/codegen/codegen/internal/workflow/inputrules"
	"github.com/codegen/codegen/internal/workflow/secrets"
)

// The headers of a delivery, beside wire.HeaderIdempotencyKey.
const (
	HeaderTimestamp = "X-Codegen-Timestamp"
	HeaderSignature = "X-Codegen-Signature"
)

// drainedBytes is how much of a reply is read, so that the connection can be reused.
const drainedBytes = 16 << 10

// Target is where deliveries go.
type Target struct {
	URL string `json:"url"`
	// Secret names the secret that signs them.
	Secret string `json:"secret"`
}

// Sender delivers to targets.
type Sender struct {
	Vault secrets.Vault
	// Local allows plain HTTP on loopback.
	Local bool
}

// Check refuses a target that could never be delivered to. A nil one is fine.
func (s Sender) Check(ctx context.Context, tenant string, target *Target) error {
	if target == nil {
		return nil
	}
	if _, err := outbound.ParseURL(target.URL, s.Local); err != nil {
		return validate.Errorf("webhook.url %v", err)
	}
	if err := inputrules.Secret.Check("webhook.secret", target.Secret); err != nil {
		return err
	}
	_, err := s.Vault.Read(ctx, tenant, target.Secret)
	return err
}

// Send makes one attempt to post a message as JSON.
func (s Sender) Send(ctx context.Context, tenant string, target *Target, key string, message any) error {
	body, err := json.Marshal(message, json.Deterministic(true))
	if err != nil {
		return err
	}
	secret, err := s.Vault.Read(ctx, tenant, target.Secret)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.URL, bytes.NewReader(body))
	if err != nil {
		return failure.Permanent.Errorf(failure.Settings, "the webhook's URL is malformed")
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	request.Header.Set("Content-Type", "application/json")
	// The key may hold text that a header cannot, so escape it. Escape + as well,
	// since some decoders read it as a space.
	request.Header.Set(wire.HeaderIdempotencyKey, strings.ReplaceAll(url.PathEscape(key), "+", "%2B"))
	request.Header.Set(HeaderTimestamp, timestamp)
	request.Header.Set(HeaderSignature, Signature(secret, timestamp, body))
	reply, err := outbound.Do(request, drainedBytes)
	if err != nil {
		return failure.Of(err).Within("the webhook")
	}
	if failed := reply.Failure(); failed != nil {
		return failed.Within("the webhook")
	}
	return nil
}

// Signature is the value of [HeaderSignature].
func Signature(secret, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(timestamp + "."))
	mac.Write(body)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}
