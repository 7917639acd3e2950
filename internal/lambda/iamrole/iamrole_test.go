package iamrole_test

import (
	"testing"

	"github.com/codegen/codegen/internal/lambda/iamrole"
)

func TestARNs(t *testing.T) {
	const account = "123456789012"
	const iam = "arn:aws:iam::" + account
	orders := iamrole.Role{Partition: "aws", Account: account, Name: "orders"}
	for _, c := range []struct {
		arn   string
		role  iamrole.Role
		valid bool
	}{
		{iam + ":role/Orders", orders, true},
		{iam + ":role/team/a:b/orders", orders, true},
		{
			"arn:aws-cn:iam::" + account + ":role/a",
			iamrole.Role{Partition: "aws-cn", Account: account, Name: "a"},
			true,
		},
		{"arn:aws:sts::" + account + ":assumed-role/Orders/admin", orders, false},
		{"arn:aws:iam:us-east-1:" + account + ":role/orders", orders, false},
		{iam + ":role//orders", orders, false},
		{iam + ":role/my team/orders", orders, false},
		{iam + ":role/*", iamrole.Role{Partition: "aws", Account: account, Name: "*"}, false},
		{iam + ":role/", iamrole.Role{Partition: "aws", Account: account}, false},
		{"arn:aws:iam::123:role/orders", iamrole.Role{Partition: "aws", Account: "123", Name: "orders"}, false},
		{iam + ":user/orders", iamrole.Role{}, false},
		{"orders", iamrole.Role{}, false},
	} {
		role, valid := iamrole.Of(c.arn), iamrole.Valid(c.arn)
		if role != c.role || valid != c.valid {
			t.Errorf("%s: got %+v and %t, want %+v and %t", c.arn, role, valid, c.role, c.valid)
		}
	}
}
