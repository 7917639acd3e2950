// Package iamrole reads the ARNs of IAM roles. The CDK stack and the functions
// both use it, so that they agree on which role is bound to a tenant.
package iamrole

import "strings"

// Role identifies a role, and is comparable. It has no path, because the ARN of
// a role's session has none.
type Role struct {
	Partition, Account string
	// Name is in lower case, because IAM ignores the case of role names.
	Name string
}

// Of returns the role that an ARN belongs to, without checking its parts. It
// returns the zero Role unless the ARN has one of these forms:
//
//	arn:PARTITION:iam::ACCOUNT:role/PATH/NAME
//	arn:PARTITION:sts::ACCOUNT:assumed-role/NAME/SESSION
func Of(arn string) Role {
	parts := strings.SplitN(arn, ":", 6)
	if len(parts) != 6 || parts[0] != "arn" {
		return Role{}
	}
	partition, service, account := parts[1], parts[2], parts[4]
	kind, rest, _ := strings.Cut(parts[5], "/")
	var name string
	switch {
	case service == "iam" && kind == "role":
		name = rest[strings.LastIndexByte(rest, '/')+1:]
	case service == "sts" && kind == "assumed-role":
		// The caller chooses the session's name, so it proves nothing.
		name, _, _ = strings.Cut(rest, "/")
	default:
		return Role{}
	}
	return Role{partition, account, strings.ToLower(name)}
}

// Valid reports whether IAM could give a role this ARN. A session's ARN is not valid.
func Valid(arn string) bool {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyz"
	role := Of(arn)
	pathAndName, isRole := strings.CutPrefix(arn, "arn:"+role.Partition+":iam::"+role.Account+":role/")
	return isRole && isPrintableASCII(pathAndName) && strings.LastIndexByte(pathAndName, '/') != 0 &&
		strings.HasPrefix(role.Partition, "aws") && madeOf(role.Partition, letters+"-") &&
		len(role.Account) == 12 && madeOf(role.Account, digits) &&
		role.Name != "" && madeOf(role.Name, letters+digits+"_+=,.@-")
}

func madeOf(text, characters string) bool { return strings.Trim(text, characters) == "" }

func isPrintableASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '!' || r > '~' })
}
