package gateway

import (
	"encoding/json/jsontext"

	"github.com/codegen/codegen/internal/lambda/iamrole"
	"github.com/codegen/codegen/pkg/codegen"
)

// authorizer is what the gateway has verified. It is empty on an open route.
type authorizer struct {
	IAM struct {
		UserARN string `json:"userArn"`
	} `json:"iam"`
	JWT struct {
		Claims claims `json:"claims"`
	} `json:"jwt"`
}

type claims map[string]jsontext.Value

// text is empty unless the claim is a string or a number.
func (c claims) text(name string) string {
	switch value := c[name]; value.Kind() {
	case '"':
		// The value was checked when the event was decoded.
		text, _ := jsontext.AppendUnquote(nil, value)
		return string(text)
	case '0':
		return string(value)
	default:
		return ""
	}
}

// subject falls back on the client, since a machine's token may have no sub.
func (c claims) subject() string {
	for _, name := range [...]string{"sub", "client_id", "azp", "iss"} {
		if text := c.text(name); text != "" {
			return text
		}
	}
	return ""
}

// tenancy decides which tenant a caller acts for.
type tenancy struct {
	claim string
	roles map[iamrole.Role]string
}

// identify returns who is calling, and for which tenant. named is the tenant-id
// header, which is obeyed only for an IAM caller whose role is bound to no tenant.
func (t *tenancy) identify(verified *authorizer, named string) (caller, tenant string, err error) {
	subject, arn := verified.JWT.Claims.subject(), verified.IAM.UserARN
	switch {
	case subject != "":
		caller = subject
		if tenant, err = t.ofToken(verified.JWT.Claims); err != nil {
			return "", "", err
		}
	case arn != "":
		caller, tenant = arn, t.ofPrincipal(arn, named)
	default:
		return "", "", codegen.ErrUnauthorized.Errorf(
			"the gateway verified no identity; the route needs an IAM or JWT authorizer")
	}
	if named != "" && named != tenant {
		return "", "", codegen.ErrForbidden.Errorf(
			"the tenant-id header %.80q is not the caller's tenant; leave the header out", named)
	}
	return caller, tenant, nil
}

func (t *tenancy) ofToken(token claims) (string, error) {
	if t.claim == "" {
		return "", nil
	}
	tenant := token.text(t.claim)
	// The gateway flattens a list to "[a b]", which is no tenant's name.
	if tenant == "" || codegen.CheckTenant(tenant) != nil {
		return "", codegen.ErrForbidden.Errorf(
			"the token's claim %q must hold the name of one tenant; ask its issuer for a token that does", t.claim)
	}
	return tenant, nil
}

func (t *tenancy) ofPrincipal(arn, named string) string {
	if len(t.roles) == 0 {
		return named
	}
	if tenant, bound := t.roles[iamrole.Of(arn)]; bound {
		return tenant
	}
	return named
}
