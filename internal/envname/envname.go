// Package envname declares the environment variables that configure codegen.
package envname

// The settings of the Lambda functions.
const (
	// Table names the DynamoDB table.
	Table = "CODEGEN_TABLE"
	// TimeZone is the IANA zone given to new rules.
	TimeZone = "CODEGEN_TIME_ZONE"
	// Stage is the value of the metrics' one dimension. It is named in alerts,
	// by `codegen serve` as well.
	Stage = "CODEGEN_STAGE"
	// TenantClaim names the JWT claim that holds the caller's tenant. If it is
	// unset, every JWT caller is in the default tenant.
	TenantClaim = "CODEGEN_TENANT_CLAIM"
	// RoleTenants is a JSON object from IAM role ARNs to the tenant that each
	// is bound to. The empty name is the default tenant.
	RoleTenants = "CODEGEN_ROLE_TENANTS"
	// AlertSecret is the ARN of the Secrets Manager secret that holds the
	// webhook of functions/alert.
	AlertSecret = "CODEGEN_ALERT_SECRET"
)

// The settings of the workflows' functions, beside Stage, TenantClaim and RoleTenants.
const (
	// WorkflowTable names the DynamoDB table that the workflows share.
	WorkflowTable = "CODEGEN_WORKFLOW_TABLE"
	// GenerateFunction is the name or ARN of the function that issues codes.
	GenerateFunction = "CODEGEN_GENERATE_FUNCTION"
	// SecretPrefix begins the name of every secret that plans and shops can use.
	SecretPrefix = "CODEGEN_SECRET_PREFIX"
	// FirstRetry is the pause after a task's first failure, as a Go duration.
	FirstRetry = "CODEGEN_FIRST_RETRY"
	// BillingDelay is how old an order must be to be billed, as a Go duration.
	BillingDelay = "CODEGEN_BILLING_DELAY"
	// BillingOn is "true" for functions/orderpull where billing is deployed too.
	BillingOn = "CODEGEN_BILLING"
	// Local is "true" on the local stack, where a webhook or a shop may be
	// called over plain HTTP on loopback. No deployment sets it.
	Local = "CODEGEN_LOCAL"
)

// The settings of `codegen serve`.
const (
	// Token is the bearer token that callers must send.
	Token = "CODEGEN_TOKEN"
	// MarkDir is the directory for the embedded store's high-water mark.
	MarkDir = "CODEGEN_MARK_DIR"
	// AlertWebhook is where alerts go: a URL, or JSON with a url and a secret.
	AlertWebhook = "CODEGEN_ALERT_WEBHOOK"
)

// The settings of the verbs that call a service. They send Token too.
const (
	// Endpoint is the URL of the service.
	Endpoint = "CODEGEN_ENDPOINT"
	// Tenant is the tenant to act for.
	Tenant = "CODEGEN_TENANT"
)
