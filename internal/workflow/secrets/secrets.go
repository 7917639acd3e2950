// Package secrets finds the secrets that plans and shops refer to. A tenant can
// name only those under its own prefix.
package secrets

import (
	"context"
	"strings"

	"github.com/codegen/codegen/internal/network/failure"
)

// Vault reads secrets.
type Vault struct {
	// Prefix has no slash at its end.
	Prefix string
	// Fetch returns the secret with a full name, or "" if there is none.
	Fetch func(ctx context.Context, fullName string) (string, error)
}

// FullName is what the secret is called in Secrets Manager. The name must have
// passed inputrules.Secret.
func (v Vault) FullName(tenant, name string) string {
	if tenant == "" {
		return v.Prefix + "/default/" + name
	}
	// Secrets Manager allows no colon. No tenant has a plus sign, so names stay distinct.
	return v.Prefix + "/tenant/" + strings.ReplaceAll(tenant, ":", "+") + "/" + name
}

// Read returns a secret, without the surrounding space or byte order mark that it
// may have picked up from a file.
func (v Vault) Read(ctx context.Context, tenant, name string) (string, error) {
	fullName := v.FullName(tenant, name)
	value, err := v.Fetch(ctx, fullName)
	value = strings.TrimSpace(strings.TrimPrefix(value, "\uFEFF"))
	if err == nil && value == "" {
		err = failure.Permanent.Errorf(failure.Credentials,
			"the secret %s does not exist or is empty; create it in Secrets Manager", fullName)
	}
	return value, err
}
