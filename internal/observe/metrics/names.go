// Package metrics names the service's CloudWatch metrics, and writes them into
// log lines in the embedded metric format.
package metrics

const (
	// Namespace holds every metric of the service.
	Namespace = "Codegen"
	// Dimension is the only one, since CloudWatch bills each of its values.
	Dimension = "Stage"
)

// Each metric is a count: use its Sum. It has no data while nothing happens.
const (
	// Requests counts gateway events and direct invocations, whatever the outcome.
	Requests = "Requests"
	// CodesIssued leaves out the codes that a repeated key returns again.
	CodesIssued = "CodesIssued"
	// UnavailableErrors counts the requests that ended in CODE_GEN_UNAVAILABLE.
	UnavailableErrors = "UnavailableErrors"
	// InternalErrors counts the requests that ended in INTERNAL.
	InternalErrors = "InternalErrors"
	// CounterWarnings counts the counters that passed their rule's warnAt.
	CounterWarnings = "CounterWarnings"
	// CountersExhausted counts the counters that ran out.
	CountersExhausted = "CountersExhausted"
	// TasksParked counts the workflows' tasks that were left for a person.
	TasksParked = "TasksParked"
	// FailedAlertDeliveries counts the attempts that did not reach the webhook.
	FailedAlertDeliveries = "FailedAlertDeliveries"
)
