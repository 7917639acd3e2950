package gateway

import (
	"encoding/json/v2"
	"fmt"
	"strings"

	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/pkg/codegen"
)

// role is what a role's ARN shares with those of its sessions, which have no
// path. The name is in lower case, as IAM tells no roles apart by case.
type role struct{ partition, account, name string }

// roleOf returns the zero role unless arn is that of a role or of its session:
//
//	arn:PARTITION:iam::ACCOUNT:role/PATH/NAME
//	arn:PARTITION:sts::ACCOUNT:assumed-role/NAME/SESSION
func roleOf(arn string) role {
	parts := strings.SplitN(arn, ":", 6)
	if len(parts) != 6 || parts[0] != "arn" {
		return role{}
	}
	partition, service, account := parts[1], parts[2], parts[4]
	var name string
	switch kind, rest, _ := strings.Cut(parts[5], "/"); {
	case service == "iam" && kind == "role":
		name = rest[strings.LastIndexByte(rest, '/')+1:]
	case service == "sts" && kind == "assumed-role":
		// The caller chooses the session's name, so it proves nothing.
		name, _, _ = strings.Cut(rest, "/")
	default:
		return role{}
	}
	return role{partition, account, strings.ToLower(name)}
}

// parseRoleTenants refuses an ARN that can match no caller, since the role that
// was meant would be left free to name any tenant.
func parseRoleTenants(text string) (map[role]string, error) {
	if text == "" {
		return nil, nil
	}
	var byARN map[string]*string
	if err := json.Unmarshal([]byte(text), &byARN); err != nil {
		return nil, fmt.Errorf("%s must be a JSON object from role ARNs to tenants: %w", envname.RoleTenants, err)
	}
	tenants := make(map[role]string, len(byARN))
	for arn, tenant := range byARN {
		bound := roleOf(arn)
		if !bound.possible() || !strings.Contains(arn, ":iam::") {
			return nil, fmt.Errorf("%s: %q is not a role's ARN, such as arn:aws:iam::123456789012:role/Orders", envname.RoleTenants, arn)
		}
		if tenant == nil {
			return nil, fmt.Errorf(`%s: the tenant of %s is null; the default tenant is ""`, envname.RoleTenants, arn)
		}
		if err := codegen.CheckTenant(*tenant); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", envname.RoleTenants, arn, err)
		}
		if other, seen := tenants[bound]; seen && other != *tenant {
			return nil, fmt.Errorf("%s binds the role %s to two tenants", envname.RoleTenants, bound.name)
		}
		tenants[bound] = *tenant
	}
	return tenants, nil
}

func (r role) possible() bool {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyz"
	return strings.HasPrefix(r.partition, "aws") && madeOf(r.partition, letters+"-") &&
		len(r.account) == 12 && madeOf(r.account, digits) &&
		r.name != "" && madeOf(r.name, letters+digits+"_+=,.@-")
}

func madeOf(text, characters string) bool { return strings.Trim(text, characters) == "" }
