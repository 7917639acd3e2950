package wire

// The request headers that the API reads, in net/http's canonical spelling.
const (
	HeaderTenant         = "Tenant-Id"
	HeaderIdempotencyKey = "Idempotency-Key"
)

// HeaderRequestID is the reply header that finds a failure in the log.
const HeaderRequestID = "X-Request-Id"

// HeaderVoided is "true" on a bare code that is replayed after it was voided.
const HeaderVoided = "X-Code-Voided"
