package assembly

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
)

// Policies returns every policy document of a role. It fails if anything else
// could widen or narrow what the role may do to a table.
func (t Template) Policies(role string) (documents [][]byte, err error) {
	if t.resources[role].Type != "AWS::IAM::Role" {
		return nil, fmt.Errorf("the role %s is not in the template", role)
	}
	var own struct {
		Policies                               []struct{ PolicyDocument jsontext.Value }
		ManagedPolicyArns, PermissionsBoundary any
	}
	if err := t.properties(role, &own); err != nil {
		return nil, err
	}
	var table struct{ ResourcePolicy any }
	for _, id := range t.ofType(tableType) {
		if err := t.properties(id, &table); err != nil {
			return nil, err
		}
	}
	if own.ManagedPolicyArns != nil || own.PermissionsBoundary != nil || table.ResourcePolicy != nil {
		return nil, fmt.Errorf(
			"role %s: ManagedPolicyArns, PermissionsBoundary and a table's ResourcePolicy are not read", role)
	}
	for _, inline := range own.Policies {
		documents = append(documents, inline.PolicyDocument)
	}

	for _, id := range t.ofType("AWS::IAM::Policy", "AWS::IAM::ManagedPolicy", "AWS::IAM::RolePolicy") {
		var policy struct {
			PolicyDocument jsontext.Value
			Roles          []string
			RoleName       string
		}
		if err := t.properties(id, &policy); err != nil {
			return nil, err
		}
		if policy.RoleName == role || slices.Contains(policy.Roles, role) {
			documents = append(documents, policy.PolicyDocument)
		}
	}
	return documents, nil
}
