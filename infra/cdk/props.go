package cdk

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	_ "time/tzdata" // Accept the zones that the functions do, whatever this host has.

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscertificatemanager"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssecretsmanager"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/lambda/iamrole"
	"github.com/codegen/codegen/pkg/codegen"
)

// ServiceProps are the settings of a [Service]. Only TimeZone is required.
type ServiceProps struct {
	// TimeZone is the IANA zone given to new rules, where their day turns.
	TimeZone string
	// Stage tells this service's metrics and alerts from those of others in the
	// account. The default is the stack's name.
	Stage string

	// Disposable deletes the table and the logs with the stack.
	Disposable bool
	// ExistingTable is used in place of a new table. A restored table has old
	// counters, and would issue codes again.
	ExistingTable awsdynamodb.ITable
	// ExistingWorkflowTable is used in place of a new table for the workflows.
	ExistingWorkflowTable awsdynamodb.ITable

	// JWT makes every route take a token, in place of an IAM signature.
	JWT *JWT
	// RoleTenants binds IAM roles, by ARN, to one tenant each. Any other IAM
	// caller may name any tenant.
	RoleTenants map[string]string
	// CORSOrigins may call from a browser, such as https://admin.example.com.
	CORSOrigins []string
	Domain      *Domain
	// RequestsPerSecond throttles each route. The default is 1,000.
	RequestsPerSecond int

	// AlarmTopic is used in place of a new topic. Its policy, and that of its
	// key if it has one, must let CloudWatch publish.
	AlarmTopic awssns.ITopic
	// AlertSecret holds the DingTalk robot or webhook that gets counter alerts,
	// and hears of parked tasks.
	AlertSecret awssecretsmanager.ISecret
	// LogRetention defaults to one month.
	LogRetention awslogs.RetentionDays
}

// JWT describes the tokens that the API accepts.
type JWT struct {
	// Issuer is the https URL in the tokens' iss claim.
	Issuer string
	// Audience lists the accepted values of aud, or of client_id.
	Audience []string
	// GenerateScope opens the routes under /api/. The default is codegen/generate.
	GenerateScope string
	// ManageScope opens the routes under /base/. The default is codegen/manage.
	ManageScope string
	// TenantClaim names the claim that holds the caller's tenant. Without it,
	// every caller is in the default tenant.
	TenantClaim string
}

func (j *JWT) scopes() map[api.Right]string {
	return map[api.Right]string{
		api.RightGenerate: cmp.Or(j.GenerateScope, "codegen/generate"),
		api.RightManage:   cmp.Or(j.ManageScope, "codegen/manage"),
	}
}

// Domain is a custom host name for the API. Its DNS record is yours to add.
type Domain struct {
	Name string
	// Certificate must be in the stack's region.
	Certificate awscertificatemanager.ICertificate
}

// Lambda holds 4 KB of environment, of which the other settings need a part.
const maxRoleTenantsBytes = 3000

var (
	stagePattern   = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]{0,127}$`)
	originPattern  = regexp.MustCompile(`^https?://[a-z0-9.-]+(:\d+)?$`)
	issuerPattern  = regexp.MustCompile(`^https://\S+$`)
	domainPattern  = regexp.MustCompile(`^([a-z0-9-]+\.)+[a-z0-9-]+$`)
	oneWordPattern = regexp.MustCompile(`^\S+$`)
)

// Validate reports every mistake for which [NewService] would panic.
func (p *ServiceProps) Validate() error {
	var check validate.Checker
	check.That(p.TimeZone != "", "the time zone is required, since it decides when a day's numbers start again: "+
		"give an IANA name such as Asia/Shanghai or UTC")
	if p.TimeZone != "" && !isToken(p.TimeZone) {
		check.Add(codegen.CheckTimeZone(p.TimeZone))
	}
	check.That(p.Stage == "" || matches(stagePattern, p.Stage),
		"the stage is %q; it may have at most 128 ASCII letters, digits and hyphens", p.Stage)
	check.That(!p.Disposable || p.ExistingTable == nil && p.ExistingWorkflowTable == nil,
		"an existing table cannot be disposable; choose one of the two")
	check.That(p.RequestsPerSecond >= 0, "requests per second is %d; it must be positive", p.RequestsPerSecond)
	for _, origin := range p.CORSOrigins {
		check.That(origin == "*" || matches(originPattern, origin),
			"the CORS origin %q must be * or a scheme and host in lower case with no path, "+
				"such as https://admin.example.com", origin)
	}
	if p.Domain != nil {
		check.That(matches(domainPattern, p.Domain.Name),
			"the domain name %q must be a host in lower case, such as codes.example.com", p.Domain.Name)
		check.That(p.Domain.Certificate != nil, "the domain needs a certificate")
	}
	if p.JWT != nil {
		check.That(len(p.RoleTenants) == 0, "role tenants do not apply to JWT callers; name a tenant claim instead")
		checkJWT(&check, p.JWT)
	}
	checkRoleTenants(&check, p.RoleTenants)
	return check.All()
}

func checkJWT(check *validate.Checker, jwt *JWT) {
	check.That(matches(issuerPattern, jwt.Issuer), "the JWT issuer %q must be an https URL", jwt.Issuer)
	check.That(len(jwt.Audience) > 0 && !slices.Contains(jwt.Audience, ""),
		"the JWT audience is required, and no value of it may be empty")
	generate, manage := jwt.scopes()[api.RightGenerate], jwt.scopes()[api.RightManage]
	for _, scope := range []string{generate, manage} {
		check.That(matches(oneWordPattern, scope), "the JWT scope %q must be one word", scope)
	}
	check.That(generate != manage,
		"the JWT scopes to generate and to manage are both %q, which would let every caller edit rules", manage)
}

func checkRoleTenants(check *validate.Checker, roleTenants map[string]string) {
	tenants := map[iamrole.Role]string{}
	for _, role := range slices.Sorted(maps.Keys(roleTenants)) {
		check.That(iamrole.Valid(role) || isToken(role),
			"%q must be a role's ARN, such as arn:aws:iam::123456789012:role/orders", role)
		checkTenant(check, roleTenants[role])
		name := iamrole.Of(role)
		if name == (iamrole.Role{}) {
			continue // The whole ARN is a token, so its role is not known yet.
		}
		other, seen := tenants[name]
		check.That(!seen || other == roleTenants[role], "the role %s is bound to two tenants", role)
		tenants[name] = roleTenants[role]
	}
	// A CDK token is far shorter than the ARN that replaces it at deployment.
	const tokenGrowth = 100
	encoded := toJSON(roleTenants)
	size := len(encoded) + tokenGrowth*strings.Count(encoded, "${")
	check.That(size <= maxRoleTenantsBytes,
		"the role tenants take %d bytes, and a function's environment has room for %d; use a JWT tenant claim instead",
		size, maxRoleTenantsBytes)
}

func checkTenant(check *validate.Checker, name string) {
	if !isToken(name) {
		check.Add(codegen.CheckTenant(name))
	}
}

// matches also accepts a CDK token, whose value is only known at deployment.
func matches(pattern *regexp.Regexp, value string) bool {
	return pattern.MatchString(value) || isToken(value)
}

func isToken(value string) bool {
	return strings.Contains(value, "${") && *awscdk.Token_IsUnresolved(value)
}
