package gateway

import (
	"encoding/json/v2"
	"fmt"

	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/lambda/iamrole"
	"github.com/codegen/codegen/pkg/codegen"
)

// parseRoleTenants reads the setting that binds roles to tenants. It refuses an
// ARN that no caller can have: after such a typo, the intended role would be
// unbound, and free to name any tenant.
func parseRoleTenants(text string) (map[iamrole.Role]string, error) {
	if text == "" {
		return nil, nil
	}
	var byARN map[string]*string
	if err := json.Unmarshal([]byte(text), &byARN); err != nil {
		return nil, fmt.Errorf("%s must be a JSON object from role ARNs to tenants: %w", envname.RoleTenants, err)
	}
	tenants := make(map[iamrole.Role]string, len(byARN))
	for arn, tenant := range byARN {
		if !iamrole.Valid(arn) {
			return nil, fmt.Errorf("%s: %q is not a role's ARN, such as arn:aws:iam::123456789012:role/Orders",
				envname.RoleTenants, arn)
		}
		if tenant == nil {
			return nil, fmt.Errorf(`%s: the tenant of %s is null; the default tenant is ""`, envname.RoleTenants, arn)
		}
		if err := codegen.CheckTenant(*tenant); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", envname.RoleTenants, arn, err)
		}
		bound := iamrole.Of(arn)
		if other, seen := tenants[bound]; seen && other != *tenant {
			return nil, fmt.Errorf("%s binds the role %s to two tenants", envname.RoleTenants, bound.Name)
		}
		tenants[bound] = *tenant
	}
	return tenants, nil
}
