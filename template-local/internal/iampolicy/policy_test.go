package iampolicy_test

import (
	"strings"
	"testing"

	"github.com/codegen/codegen/template-local/internal/iampolicy"
)

func parse(statements ...string) (iampolicy.Policy, error) {
	return iampolicy.Parse([]byte(`{"Version":"2012-10-17","Statement":[{` + strings.Join(statements, "},{") + `}]}`))
}

func mustParse(t *testing.T, statements ...string) iampolicy.Policy {
	t.Helper()
	policy, err := parse(statements...)
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

func request(action string, keys ...string) iampolicy.Request {
	return iampolicy.Request{Action: "dynamodb:" + action, Resource: "table", LeadingKeys: keys}
}

func on(effect, action, operator, values string) string {
	return `"Effect":"` + effect + `","Action":"dynamodb:` + action + `","Resource":"table",` +
		`"Condition":{"` + operator + `":{"dynamodb:LeadingKeys":` + values + `}}`
}

func TestAllows(t *testing.T) {
	policy := mustParse(t,
		on("Allow", "Put*", "ForAllValues:StringLike", `["C#*","K.?"]`),
		on("Deny", "*", "ForAnyValue:StringLike", `"C#secret*"`),
		on("Allow", "getitem", "ForAnyValue:StringEquals", `"R#*"`),
		on("Allow", "Scan", "ForAllValues:StringEquals", `"R#a"`),
		on("Allow", "Query", "Null", `"false"`))
	for _, test := range []struct {
		request iampolicy.Request
		want    bool
	}{
		{request("PutItem", "C#a"), true},
		{request("PutItem", "C#a", "K.1"), true},
		{request("PutItem", "C#a", "R#a"), false},
		{request("PutItem", "c#a"), false},
		{request("PutItem", "R#C#a"), false},
		{request("PutItem", "K#1"), false},
		{request("PutItem", "K.12"), false},
		{request("PutItem", "C#secret"), false},
		{request("DeleteItem", "C#a"), false},
		{request("GetItem", "R#*", "other"), true},
		{request("GetItem", "R#a"), false},
		{request("GetItem"), false},
		{request("Scan"), true},
		{request("Query", "any"), true},
		{request("Query"), false},
		{iampolicy.Request{Action: "dynamodb:PutItem", Resource: "table2", LeadingKeys: []string{"C#a"}}, false},
	} {
		if got := policy.Allows(test.request); got != test.want {
			t.Errorf("%v: got %v, want %v", test.request, got, test.want)
		}
	}
}

func TestUnused(t *testing.T) {
	policy := mustParse(t,
		on("Allow", "PutItem", "ForAllValues:StringLike", `["C#*","K#*"]`),
		`"Effect":"Allow","Action":["dynamodb:GetItem","dynamodb:Scan","dynamodb:Get*","logs:PutLogEvents"],`+
			`"Resource":"table"`)
	unused := policy.Unused([]iampolicy.Request{request("PutItem", "C#a"), request("GetItem", "K#a")})
	want := []string{"K#*", "Scan", "Get*"}
	if len(unused) != len(want) {
		t.Fatalf("got %q, want the grants of %q", unused, want)
	}
	for i := range want {
		if !strings.Contains(unused[i], want[i]) {
			t.Errorf("got %q, want the grant of %s", unused[i], want[i])
		}
	}
}

func TestWhatIsNotEvaluatedIsRefused(t *testing.T) {
	for _, statement := range []string{
		`"Effect":"Allow","NotAction":"logs:*","Resource":"*"`,
		`"Effect":"Allow","Action":"dynamodb:GetItem","NotResource":"other"`,
		`"Effect":"Allow","Action":"dynamodb:GetItem","Resource":{"Ref":"Table"}`,
		`"Effect":"Allow","Action":"*","Resource":"*","Condition":{"Null":{"dynamodb:Attributes":"true"}}`,
		`"Action":"dynamodb:GetItem","Resource":"table"`,
		on("Allow", "GetItem", "StringLike", `"C#*"`),
		on("Allow", "GetItem", "ForAllValues:StringNotLike", `"C#*"`),
		on("Allow", "GetItem", "ForAllValues:StringLike", `"${aws:userid}"`),
		on("Allow", "GetItem", "Null", `"maybe"`),
	} {
		if _, err := parse(statement); err == nil {
			t.Errorf("accepted %s", statement)
		}
	}
}
