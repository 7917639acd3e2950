package gateway_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/lambda/gateway"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/gatewaytest"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	whoami    = `{"ruleCode":"WHOAMI"}`
	sessionOf = "arn:aws:sts::123456789012:assumed-role/"
	forbidden = "403"
)

// withTenants gives each tenant a rule whose codes start with its name.
func withTenants(t *testing.T, options gateway.Options) fixture {
	t.Helper()
	f := newFixture(t, options)
	for _, tenant := range []string{"", "acme", "globex", "7"} {
		rule := fmt.Sprintf(`{"ruleName":"n","ruleCode":"WHOAMI","segments":[`+
			`{"type":"PREFIX","value":"%s/"},{"type":"SEQUENCE","resetBy":"GLOBAL"}]}`, tenant)
		f.as(nil).Do(t, apitest.CreateRule, rule, "tenant-id: "+tenant).Data[int](t)
	}
	return f
}

func (f fixture) wantTenant(t *testing.T, identity *gatewaytest.Identity, header, want string) {
	t.Helper()
	reply := f.as(identity).Do(t, apitest.Generate, whoami, "tenant-id: "+header)
	if want == forbidden {
		reply.WantError(t, 403, codegen.ErrForbidden)
		f.as(identity).Do(t, apitest.ListRules, "", "tenant-id: "+header).WantError(t, 403, codegen.ErrForbidden)
	} else if !strings.HasPrefix(reply.Body, want+"/") {
		t.Errorf("got %d %s, want a code of the tenant %q", reply.Status, reply.Body, want)
	}
}

func TestNoRouteIsOpen(t *testing.T) {
	f := newFixture(t, gateway.Options{})
	identities := []*gatewaytest.Identity{
		{},
		gatewaytest.IAM(""),
		gatewaytest.JWT(nil),
		{Lambda: map[string]any{"sub": "ann"}},
	}
	for _, identity := range identities {
		for _, route := range api.Routes() {
			reply := f.as(identity).Do(t, route.Method+" "+route.Path, `{"ruleCode":"ORDER_CODE"}`,
				"Authorization: Bearer unverified")
			reply.WantError(t, 401, codegen.ErrUnauthorized, "authorizer")
		}
	}
	f.wantResult(t, strings.Replace(sampleEvent(t, "generate.json"), `"authorizer"`, `"other"`, 1), `"statusCode":401`)
}

func TestAuthorsAreTheVerifiedCallers(t *testing.T) {
	f := newFixture(t, gateway.Options{})
	rule := f.as(gatewaytest.IAM(sessionOf+"Admin/ann")).NewRule(t, 4)
	for want, claims := range map[string]map[string]string{
		"bob":     {"sub": "bob", "client_id": "console"},
		"machine": {"client_id": "machine", "iss": "https://issuer.invalid"},
	} {
		editor := f.as(gatewaytest.JWT(claims))
		editor.Do(t, apitest.UpdateRule, fmt.Sprintf(`{"id":%d,"remark":%q}`, rule.ID, want)).Data[bool](t)
		if creator, updater := editor.Authors(t, rule); creator != sessionOf+"Admin/ann" || updater != want {
			t.Errorf("got %q and %q, want the session's ARN and %q", creator, updater, want)
		}
	}
}

func TestTenantOfAToken(t *testing.T) {
	configured, unset := withTenants(t, gateway.Options{TenantClaim: "custom:org"}), withTenants(t, gateway.Options{})
	token := func(tenant string) *gatewaytest.Identity {
		return gatewaytest.JWT(map[string]string{"sub": "ann", "custom:org": tenant})
	}
	for name, test := range map[string]struct {
		fixture      fixture
		identity     *gatewaytest.Identity
		header, want string
	}{
		"from the claim":          {configured, token("acme"), "", "acme"},
		"header agrees":           {configured, token("acme"), "acme", "acme"},
		"header disagrees":        {configured, token("acme"), "globex", forbidden},
		"header in another case":  {configured, token("acme"), "ACME", forbidden},
		"header repeated":         {configured, token("acme"), "acme,globex", forbidden},
		"claim empty":             {configured, token(""), "", forbidden},
		"claim empty, and header": {configured, token(""), "acme", forbidden},
		"claim missing": {
			configured,
			gatewaytest.JWT(map[string]string{"sub": "ann", "CUSTOM:ORG": "acme"}),
			"",
			forbidden,
		},
		"claim is a list":         {configured, token("[acme globex]"), "", forbidden},
		"no claim is set":         {unset, token("acme"), "", ""},
		"none is set, and header": {unset, token("acme"), "acme", forbidden},
	} {
		t.Run(name, func(t *testing.T) { test.fixture.wantTenant(t, test.identity, test.header, test.want) })
	}

	// The gateway makes strings of all claims, but a stand-in for it may not.
	for value, want := range map[string]string{
		`7`:        `"body":"7/`,
		`null`:     `"statusCode":403`,
		`["acme"]`: `"statusCode":403`,
	} {
		configured.wantResult(t, fmt.Sprintf(`{"version":"2.0","rawPath":%q,"body":%q,
			"requestContext":{"stage":"$default","http":{"method":"POST"},
			"authorizer":{"jwt":{"claims":{"sub":"ann","exp":1,"custom:org":%s},"scopes":null}}}}`,
			wire.GeneratePath, whoami, value), want)
	}
}

func TestTenantOfAPrincipal(t *testing.T) {
	f := withTenants(t, gateway.Options{TenantClaim: "org", RoleTenants: `{
		"arn:aws:iam::123456789012:role/teams/Orders/Acme": "acme",
		"arn:aws:iam::123456789012:role/Home": ""}`})
	for name, test := range map[string]struct{ arn, header, want string }{
		"unbound":                  {sessionOf + "Platform/s", "globex", "globex"},
		"unbound, with no header":  {sessionOf + "Platform/s", "", ""},
		"bound":                    {sessionOf + "Acme/s", "", "acme"},
		"header agrees":            {sessionOf + "Acme/s", "acme", "acme"},
		"header disagrees":         {sessionOf + "Acme/s", "globex", forbidden},
		"bound in another case":    {sessionOf + "ACME/s", "globex", forbidden},
		"bound to the default":     {sessionOf + "Home/s", "", ""},
		"leaving the default":      {sessionOf + "Home/s", "acme", forbidden},
		"session named as a role":  {sessionOf + "Acme/Home", "", "acme"},
		"unbound, session as role": {sessionOf + "Platform/Acme", "", ""},
		"part of the path":         {sessionOf + "Orders/Acme", "", ""},
		"a longer name":            {sessionOf + "Acme2/s", "", ""},
		"another account":          {"arn:aws:sts::210987654321:assumed-role/Acme/s", "", ""},
		"another partition":        {"arn:aws-cn:sts::123456789012:assumed-role/Acme/s", "", ""},
		"a user of that name":      {"arn:aws:iam::123456789012:user/Acme", "", ""},
		"a federated user":         {"arn:aws:sts::123456789012:federated-user/Acme", "", ""},
	} {
		t.Run(name, func(t *testing.T) { f.wantTenant(t, gatewaytest.IAM(test.arn), test.header, test.want) })
	}
}

func TestBindingsThatCannotHoldStopTheFunction(t *testing.T) {
	generator, err := codegen.New(memstore.New(), codegen.Options{})
	if err != nil {
		t.Fatal(err)
	}
	const role = "arn:aws:iam::123456789012:role/"
	for setting, mention := range map[string]string{
		`["` + role + `A"]`:                              "JSON object",
		`{"Acme":"acme"}`:                                "not a role's ARN",
		`{"` + role + `*":"acme"}`:                       "not a role's ARN",
		`{"` + role + `A ":"acme"}`:                      "not a role's ARN",
		`{"` + sessionOf + `A/s":"acme"}`:                "not a role's ARN",
		`{"arn:aws:iam::*:role/A":"acme"}`:               "not a role's ARN",
		`{"arn:aws:iam::123456789012:user/A":"acme"}`:    "not a role's ARN",
		`{"` + role + `A":null}`:                         "null",
		`{"` + role + `A":"a#b"}`:                        "tenant id",
		`{"` + role + `A":"acme","` + role + `p/a":"b"}`: "two tenants",
	} {
		_, err := gateway.New(api.New(generator, slog.Default()), gateway.Options{RoleTenants: setting})
		if err == nil || !strings.Contains(err.Error(), mention) ||
			!strings.Contains(err.Error(), "CODEGEN_ROLE_TENANTS") {
			t.Errorf("%s: got %v, want a mention of %q", setting, err, mention)
		}
	}
}
