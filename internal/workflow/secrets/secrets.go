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
	// A secret's name cannot hold a colon, nor a tenant's a plus sign.
	return v.Prefix + "/tenant/" + strings.ReplaceAll(tenant, ":", "+") + "/" + name
}

// Read returns a secret without the space or byte order mark that a file adds.
func (v Vault) Read(ctx context.Context, tenant, name string) (string, error) {
	fullName := v.FullName(tenant, name)
	value, err := v.Fetch(ctx, fullName)
	if value = strings.TrimSpace(strings.TrimPrefix(value, "\uFEFF")); err == nil && value == "" {
		err = failure.Permanent.Errorf(failure.Credentials, "the secret %s does not exist or is empty; create it in Secrets Manager", fullName)
	}
	return value, err
}
