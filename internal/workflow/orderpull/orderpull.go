// Package orderpull fetches shops' orders without losing one, numbers each of
// them once, and reports shipments back to the shops.
//
// A shop has one stream for each type of record, such as orders or refunds. When
// a stream is due, a scan opens a window of time and moves the stream's cursor
// past it. A count task sizes the window, a down (download) task reads its pages,
// and each record then gets a task of its own.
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

// The kinds of task. The names are stored, and the API shows them.
const (
	// countKind sizes a window, and splits one that is too large.
	countKind = "count"
	// downKind reads a window's pages.
	downKind = "down"
	// detailKind fetches one record, and then numbers and delivers it.
	detailKind = "detail"
	// orderKind numbers and delivers a record that its list gave in full.
	orderKind  = "order"
	shipKind   = "ship"
	actionKind = "action"
)

const (
	retries        = 6
	keepDays       = 90
	cacheSize      = 1024
	parallelWrites = 8
)

// Service is the order-pull workflow. It is safe for concurrent use.
type Service struct {
	*task.Host
	Tasks *task.Engine

	generator numbering.Generator
	sender    webhook.Sender
	// billing is nil if the billing workflow is off.
	billing *billing.Intake
	sleep   func(context.Context, time.Duration) error

	snapshots *lru.Cache[[2]string, *compiledShop]
	limiters  *lru.Cache[[2]string, *limiter]
	tokens    *lru.Cache[string, map[string]string]
}

// New returns the workflow. With billingOn, a stream can feed its orders to billing.
func New(host *task.Host, generator numbering.Generator, sender webhook.Sender, billingOn bool) *Service {
	s := &Service{Host: host, generator: generator, sender: sender, sleep: sleep}
	if billingOn {
		s.billing = &billing.Intake{Host: host}
	}
	// lru.New fails only for a size below 1.
	s.snapshots, _ = lru.New[[2]string, *compiledShop](cacheSize)
	s.limiters, _ = lru.New[[2]string, *limiter](cacheSize)
	s.tokens, _ = lru.New[string, map[string]string](cacheSize)
	s.Tasks = &task.Engine{
		Host:     host,
		Workflow: string(workflowapi.OrderPull),
		Source:   task.Source{Queue: shopQueue, Take: s.openWindows},
		Kinds: map[string]task.Kind{
			countKind:  {Run: s.withWorker((*worker).count)},
			downKind:   {Run: s.withWorker((*worker).down)},
			detailKind: {Run: s.withWorker((*worker).detail)},
			orderKind:  {Run: s.withWorker((*worker).order)},
			shipKind:   {Run: s.withWorker((*worker).ship), Stopped: s.abandonSends},
			actionKind: {Run: s.withWorker((*worker).act)},
		},
		Retries:  retries,
		KeepDays: keepDays,
	}
	return s
}

// taskID joins the parts with slashes, leaving out empty ones.
func taskID(parts ...any) string {
	var texts []string
	for _, part := range parts {
		if text := fmt.Sprint(part); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "/")
}

// digest is a short hash of the values' JSON. Digests are stored in task ids and
// keys, so the JSON names and field order of what is hashed must not change.
func digest(values ...any) string {
	// This cannot fail: each value is a basic type, or was decoded from JSON.
	text, _ := json.Marshal(values, json.Deterministic(true))
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:8])
}
