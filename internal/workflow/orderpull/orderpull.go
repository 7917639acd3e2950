// Package orderpull fetches shops' orders without losing one, numbers each of
// them once, and tells the shops of shipments.
//
// A scan creates a window for each stream that is due, and moves its cursor. A
// count task sizes the window, a down task walks its pages, and each record gets
// a task of its own.
package orderpull

import (
	"context"
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/codegen/codegen/internal/workflow/billing"
	"github.com/codegen/codegen/internal/workflow/numbering"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/webhook"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// The kinds of task.
const (
	countKind  = "count"
	downKind   = "down"
	detailKind = "detail"
	// orderKind passes on a record that its list gave whole.
	orderKind  = "order"
	shipKind   = "ship"
	actionKind = "action"
)

const (
	retries  = 6
	keepDays = 90
	// cached bounds each cache.
	cached         = 1024
	parallelWrites = 8
)

// Service is the order-pull workflow. It is safe for concurrent use.
type Service struct {
	*task.Host
	Tasks *task.Engine

	generator numbering.Generator
	sender    webhook.Sender
	// billing is nil where that workflow is off.
	billing *billing.Intake
	sleep   func(context.Context, time.Duration) error

	snapshots *lru.Cache[[2]string, *settings]
	limiters  *lru.Cache[[2]string, *limiter]
	tokens    *lru.Cache[string, map[string]string]
}

// New returns the workflow. With billingOn, a stream can feed its orders to billing.
func New(host *task.Host, generator numbering.Generator, sender webhook.Sender, billingOn bool) *Service {
	s := &Service{Host: host, generator: generator, sender: sender, sleep: sleep}
	if billingOn {
		s.billing = &billing.Intake{Host: host}
	}
	// Only a size below 1 is refused.
	s.snapshots, _ = lru.New[[2]string, *settings](cached)
	s.limiters, _ = lru.New[[2]string, *limiter](cached)
	s.tokens, _ = lru.New[string, map[string]string](cached)
	s.Tasks = &task.Engine{
		Host:     host,
		Workflow: string(workflowapi.OrderPull),
		Source:   task.Source{Queue: shopQueue, Take: s.take},
		Kinds: map[string]task.Kind{
			countKind:  {Run: s.as((*worker).count)},
			downKind:   {Run: s.as((*worker).down)},
			detailKind: {Run: s.as((*worker).detail)},
			orderKind:  {Run: s.as((*worker).order)},
			shipKind:   {Run: s.as((*worker).ship), Stopped: s.abandonSends},
			actionKind: {Run: s.as((*worker).act)},
		},
		Retries:  retries,
		KeepDays: keepDays,
	}
	return s
}

// taskID leaves out empty parts.
func taskID(parts ...any) string {
	var texts []string
	for _, part := range parts {
		if text := fmt.Sprint(part); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "/")
}

// digest names some values by their JSON.
func digest(values ...any) string {
	// Every value has been decoded from JSON, or is plain.
	text, _ := json.Marshal(values, json.Deterministic(true))
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:8])
}
