package cdk_test

import (
	"encoding/json/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/codegen/codegen/infra/cdk"
	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

var allRoutes = slices.Concat(api.Routes(), workflowapi.Billing.Routes(), workflowapi.OrderPull.Routes())

// routes fails unless the template has these routes and no other.
func (m *template) routes(t *testing.T, wanted []api.Route) map[*api.Route]resource {
	t.Helper()
	byKey := map[string]resource{}
	for _, route := range m.all("ApiGatewayV2::Route") {
		byKey[route.text("RouteKey")] = route
	}
	if len(byKey) != len(wanted) {
		t.Fatalf("the template has %d routes, want %d", len(byKey), len(wanted))
	}
	routes := map[*api.Route]resource{}
	for _, route := range wanted {
		found, has := byKey[route.Method+" "+route.Path]
		if !has {
			t.Fatalf("the template lacks %s %s", route.Method, route.Path)
		}
		routes[&route] = found
	}
	return routes
}

func (m *template) integration(route resource) resource {
	return m.Resources[strings.Trim(strings.TrimPrefix(route.text("Target"), "integrations/"), "<>")]
}

func TestEachRouteNeedsASignatureAndReachesItsFunction(t *testing.T) {
	prod := synthesize(t, defaults)
	packages := map[api.Right]string{api.RightGenerate: lambdabuild.Generate, api.RightManage: lambdabuild.Rules}
	for route, found := range prod.routes(t, api.Routes()) {
		expect(t, found, map[string]string{"AuthorizationType": "AWS_IAM"})
		function, _ := prod.function(t, packages[route.Right])
		expect(t, prod.integration(found), map[string]string{
			"IntegrationUri": "<" + function + ">", "PayloadFormatVersion": "2.0",
		})
	}
	gateway, _ := prod.only(t, "ApiGatewayV2::Api", "")
	url := flat(prod.Outputs["Url"].Value)
	if url != "https://<"+gateway+">.execute-api.<AWS::Region>.<AWS::URLSuffix>" {
		t.Errorf("the output Url is %s", url)
	}
	permissions := prod.all("Lambda::Permission")
	if len(permissions) != len(packages) {
		t.Errorf("%d permissions to invoke, want one for each function", len(permissions))
	}
	for _, permission := range permissions {
		expectWithin(t, permission.text("SourceArn"), ":<"+gateway+">/")
	}
}

func TestEachGrantOpensOnlyItsRoutes(t *testing.T) {
	policies := map[api.Right]string{api.RightGenerate: "GeneratePolicy", api.RightManage: "ManagePolicy"}
	for right, name := range policies {
		_, policy := synthesize(t, defaults).only(t, "IAM::ManagedPolicy", name)
		expectOpen(t, policy, right, api.Routes())
		_, policy = synthesize(t, withWorkflows).only(t, "IAM::ManagedPolicy", name)
		expectOpen(t, policy, right, allRoutes)

		// IAM's limit on a managed policy, with the longest names that the ARNs can hold.
		document := strings.NewReplacer(
			"<AWS::Partition>", "aws-us-gov", "<AWS::Region>", "cn-northwest-1", "<AWS::AccountId>", "123456789012",
		).Replace(policy.text("PolicyDocument"))
		if size := len(regexp.MustCompile(`<ServiceApi\w+>`).ReplaceAllString(document, "a1b2c3d4e5")); size > 6144 {
			t.Errorf("%s has %d characters", name, size)
		}
	}
}

func expectOpen(t *testing.T, policy resource, right api.Right, routes []api.Route) {
	t.Helper()
	document := policy.text("PolicyDocument")
	if strings.Contains(document, "*") {
		t.Errorf("the policy to %s has a wildcard: %s", right, document)
	}
	for _, route := range allRoutes {
		deployed := slices.ContainsFunc(routes, func(r api.Route) bool { return r.Path == route.Path })
		open := strings.Contains(document, "/$default/"+route.Method+route.Path+`"`)
		if open != (deployed && route.Right == right) {
			t.Errorf("the policy to %s opens %s: %t", right, route.Path, open)
		}
	}
}

func TestEachRouteNeedsItsScope(t *testing.T) {
	jwt := synthesize(t, withJWTBilling)
	id, authorizer := jwt.only(t, "ApiGatewayV2::Authorizer", "")
	expect(t, authorizer, map[string]string{
		"JwtConfiguration": `{"Audience":["erp","shop"],"Issuer":"https://login.example.com"}`,
	})
	for route, found := range jwt.routes(t, append(api.Routes(), workflowapi.Billing.Routes()...)) {
		expect(t, found, map[string]string{
			"AuthorizationType":   "JWT",
			"AuthorizerId":        "<" + id + ">",
			"AuthorizationScopes": `["codegen/` + string(route.Right) + `"]`,
		})
	}
	for _, pkg := range []string{lambdabuild.Generate, lambdabuild.Rules, lambdabuild.Billing} {
		_, function := jwt.function(t, pkg)
		expectWithin(t, function.text("Environment"), `"`+envname.TenantClaim+`":"org"`)
	}
}

func TestAnIAMGrantIsRefusedUnderJWT(t *testing.T) {
	shop := awscdk.NewStack(newApp(t, nil), new("Shop"), nil)
	service := cdk.NewService(shop, "Codes", cdk.ServiceProps{
		TimeZone: zone, JWT: &cdk.JWT{Issuer: "https://login.example.com", Audience: []string{"erp"}},
	})
	admin := awsiam.NewUser(shop, new("Admin"), nil)
	expectWithin(t, panicOf(func() { service.GrantManage(admin) }), "give the caller a scope")
}

func TestTheStageIsThrottledAndLogged(t *testing.T) {
	dev := synthesize(t, withIAM)
	_, stage := dev.only(t, "ApiGatewayV2::Stage", "")
	expect(t, stage, map[string]string{
		"StageName":            "$default",
		"AutoDeploy":           "true",
		"DefaultRouteSettings": `{"ThrottlingBurstLimit":50,"ThrottlingRateLimit":50}`,
	})
	logs, _ := dev.only(t, "Logs::LogGroup", "ServiceAccessLogs")
	accessLog := stage.Properties["AccessLogSettings"].(map[string]any)
	var line map[string]string
	if err := json.Unmarshal([]byte(flat(accessLog["Format"])), &line); err != nil {
		t.Fatal(err)
	}
	if flat(accessLog["DestinationArn"]) != "<"+logs+">" || line["requestId"] != "$context.requestId" {
		t.Errorf("the access log is %s", flat(accessLog))
	}

	_, filter := dev.only(t, "Logs::MetricFilter", "")
	expect(t, filter, map[string]string{"LogGroupName": "<" + logs + ">", "FilterPattern": `{ $.status = "429" }`})
	expectWithin(t, filter.text("MetricTransformations"), `"Value":"$.stage"`)
	if line["status"] != "$context.status" || line["stage"] != "dev" {
		t.Errorf("the metric filter would not find its fields in %v", line)
	}
}

func TestCORS(t *testing.T) {
	_, closed := synthesize(t, defaults).only(t, "ApiGatewayV2::Api", "")
	expect(t, closed, map[string]string{"CorsConfiguration": "null"})

	_, open := synthesize(t, withJWT).only(t, "ApiGatewayV2::Api", "")
	cors := open.text("CorsConfiguration")
	expectWithin(t, cors,
		`"AllowOrigins":["https://admin.example.com"]`, `"ExposeHeaders":["x-request-id","x-code-voided"]`,
		`"tenant-id"`, `"idempotency-key"`, `"authorization"`, `"content-type"`,
		`"x-amz-date"`, `"x-amz-security-token"`, `"x-amz-content-sha256"`)
	for _, route := range allRoutes {
		expectWithin(t, cors, `"`+route.Method+`"`)
	}
}

func TestCustomDomain(t *testing.T) {
	jwt := synthesize(t, withJWT)
	id, domain := jwt.only(t, "ApiGatewayV2::DomainName", "")
	expectWithin(t, domain.text("DomainNameConfigurations"), certificateArn, "TLS_1_2")
	_, mapping := jwt.only(t, "ApiGatewayV2::ApiMapping", "")
	expect(t, mapping, map[string]string{"DomainName": "<" + id + ">", "Stage": "$default", "ApiMappingKey": "null"})
	url, target := flat(jwt.Outputs["Url"].Value), flat(jwt.Outputs["DomainTarget"].Value)
	if url != "https://codes.example.com" || target != "<"+id+">" {
		t.Errorf("the outputs are Url %s and DomainTarget %s", url, target)
	}
}
