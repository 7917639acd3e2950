// Package task runs the work of both workflows. One stored row holds all of a
// task: its place in a queue, its failures and its final state. Workers find
// work only in those rows, so a scheduled tick that is missed or repeated does
// no harm.
package task

import (
	"encoding/json/jsontext"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// State is where a task stands.
type State string

// The states of a task.
const (
	Pending State = "pending"
	Running State = "running"
	Done    State = "done"
	// Parked waits for a person to retry or close it.
	Parked State = "parked"
	Closed State = "closed"
)

// Queue names a set of tasks that has its own schedule. Retries are kept apart so
// that failing work never delays new work.
type Queue string

// The queues.
const (
	New     Queue = "new"
	Retries Queue = "retries"
)

// Lanes is the number of partitions in a queue. They are worked on in parallel.
const Lanes = 8

const keptErrors = 10

// Task is a piece of work, as the API shows it. It must hold no credentials and
// no buyer's details.
type Task struct {
	// ID is derived from the work, so the same work is never queued twice.
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Parent string `json:"parent,omitzero"`
	// Group names tasks that share a rate limit, and so a lane.
	Group string `json:"group,omitzero"`
	// Settings is the task's input, fixed when the task was added.
	Settings   jsontext.Value `json:"settings,omitzero"`
	Checkpoint jsontext.Value `json:"checkpoint,omitzero"`

	State State `json:"state"`
	// Attempts counts the failures since the task was made or restarted.
	Attempts int `json:"attempts"`
	// Restarts counts the times that it was retried after it had stopped.
	Restarts int `json:"restarts"`
	// DueTime is when a pending task is next tried, or a running one's lease ends.
	DueTime rowstore.Millis `json:"dueTime,omitzero"`
	// Errors holds the latest failures, oldest first.
	Errors []Error `json:"errors"`

	CreateTime rowstore.Millis `json:"createTime"`
	UpdateTime rowstore.Millis `json:"updateTime"`
	// Updater is who last retried or closed it, and Remark is why it was closed.
	Updater string `json:"updater,omitzero"`
	Remark  string `json:"remark,omitzero"`
}

// Error is one failure of a task.
type Error struct {
	Time   rowstore.Millis `json:"time"`
	Cause  failure.Cause   `json:"cause"`
	Reason string          `json:"reason"`
}

// LastError is zero if the task has never failed.
func (t *Task) LastError() Error {
	if len(t.Errors) == 0 {
		return Error{}
	}
	return t.Errors[len(t.Errors)-1]
}

func (t *Task) recordFailure(now rowstore.Millis, failed *failure.Error) {
	t.Errors = append(t.Errors, Error{now, failed.Cause, failed.Reason})
	t.Errors = t.Errors[max(len(t.Errors)-keptErrors, 0):]
}

// Alert reports a task that has been parked.
type Alert struct {
	Workflow string        `json:"workflow"`
	Tenant   string        `json:"tenant"`
	TaskID   string        `json:"taskId"`
	Cause    failure.Cause `json:"cause"`
	Reason   string        `json:"reason"`
}
