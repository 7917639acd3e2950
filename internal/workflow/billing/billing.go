// Package billing turns orders into numbered documents, exactly once.
//
// A scan gives each order that is old enough one task. The task works out every
// fee and checks its rule, freezes the result in the order's row, and only then
// numbers, stores and delivers each document. Each of those steps is safe to repeat.
package billing

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/codegen/codegen/internal/workflow/numbering"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/webhook"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

const (
	billKind  = "bill"
	retries   = 3
	cacheSize = 1024
)

// Service is the billing workflow. It is safe for concurrent use.
type Service struct {
	*task.Host
	Tasks *task.Engine

	generator numbering.Generator
	sender    webhook.Sender
	// pricers holds compiled plans, by SaveID.
	pricers *lru.Cache[string, *pricer]
	// checkedUntil holds the number requests that the generator accepted, each with
	// the time when it must be checked again.
	checkedUntil *lru.Cache[string, time.Time]
}

// New returns the workflow. An order is billed once it is older than delay.
func New(host *task.Host, generator numbering.Generator, sender webhook.Sender, delay time.Duration) *Service {
	s := &Service{Host: host, generator: generator, sender: sender}
	// lru.New fails only for a size below 1.
	s.pricers, _ = lru.New[string, *pricer](cacheSize)
	s.checkedUntil, _ = lru.New[string, time.Time](cacheSize)
	s.Tasks = &task.Engine{
		Host:     host,
		Workflow: string(workflowapi.Billing),
		Source:   task.Source{Queue: unbilledQueue, Delay: delay, Take: s.queueOrder},
		Kinds:    map[string]task.Kind{billKind: {Run: s.bill, Stopped: s.markStopped}},
		Retries:  retries,
	}
	return s
}
