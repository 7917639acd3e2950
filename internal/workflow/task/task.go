// Package task runs the work of both workflows. A task's row is its queue entry,
// history, retry record and exception at once. Work comes only from stored
// rows, so a missed or doubled tick is harmless.
package task

import (
	"encoding/json/jsontext"
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/pkg/codegen"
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

// Queue is served by a schedule of its own, so that failing work never holds up new work.
type Queue string

// The queues.
const (
	New     Queue = "new"
	Retries Queue = "retries"
)

// Lanes is how many parts of a queue can be worked on at once.
const Lanes = 8

const keptErrors = 10

// Task is a piece of work, as people see it. It holds no credential and no
// buyer's details.
type Task struct {
	// ID follows from the work, so the same work is never queued twice.
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Parent string `json:"parent,omitzero"`
	// Group names tasks that share a rate limit, and so a lane.
	Group string `json:"group,omitzero"`
	// Settings are as they stood when the task was made.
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

func (t *Task) record(now rowstore.Millis, failed *failure.Error) {
	t.Errors = append(t.Errors[max(len(t.Errors)-keptErrors+1, 0):], Error{now, failed.Cause, failed.Reason})
}

// stored is a task's row.
type stored struct {
	Task
	Workflow string `json:"workflow"`
	Tenant   string `json:"tenant"`
	// Epoch counts the leases.
	Epoch int `json:"epoch"`
	// Lapses counts the leases in a row that ended with no commit.
	Lapses         int             `json:"lapses,omitzero"`
	ThrottledSince rowstore.Millis `json:"throttledSince,omitzero"`
	// Unannounced keeps a parked or closed task queued until its kind has been
	// told and any alert raised, so that a crash loses neither.
	Unannounced bool `json:"unannounced,omitzero"`
	// Setbacks counts the announcements that raised the alert, but failed to tell the kind.
	Setbacks int `json:"setbacks,omitzero"`
	// KeptFor is how long the row outlives its success, in days. 0 is for ever.
	KeptFor int `json:"keptFor,omitzero"`
}

func taskKey(workflow, tenant, id string) rowstore.Key {
	return rowstore.Alone("task", workflow, tenant, id)
}

func laneName(workflow string, queue Queue, lane int) string {
	return fmt.Sprintf("tasks#%s#%s#%d", workflow, queue, lane)
}

// listName gives pending and running one list, which spares a lease an index write.
func listName(workflow, tenant string, state State) string {
	if state == Running {
		state = Pending
	}
	return "tasks#" + workflow + "#" + tenant + "#" + string(state)
}

// Place implements [rowstore.Placed].
func (s *stored) Place() rowstore.Place {
	place := rowstore.Place{List: listName(s.Workflow, s.Tenant, s.State), Created: s.CreateTime, Due: s.DueTime}
	label := Label{Tenant: s.Tenant, Group: s.Group, Kind: s.Kind}
	if s.State == Parked {
		label.Cause = s.LastError().Cause
	}
	place.Label = strings.Join([]string{label.Tenant, label.Group, label.Kind, string(label.Cause)}, "\t")

	if s.State == Pending || s.State == Running || s.Unannounced {
		queue, spread := New, s.ID
		if s.Attempts > 0 && !s.Unannounced || s.Setbacks > 0 {
			queue = Retries
		}
		if s.Group != "" {
			spread = s.Tenant + "#" + s.Group
		}
		place.Queue = laneName(s.Workflow, queue, int(crc32.ChecksumIEEE([]byte(spread))%Lanes))
	}
	if s.State == Done && s.KeptFor > 0 {
		place.Expires = s.UpdateTime.Time().AddDate(0, 0, s.KeptFor)
	}
	return place
}

// Label is what the indexes show of a task. Only a parked one has a Cause.
type Label struct {
	Tenant, Group, Kind string
	Cause               failure.Cause
}

func parseLabel(text string) (label Label) {
	var parts [4]string
	copy(parts[:], strings.Split(text, "\t"))
	return Label{parts[0], parts[1], parts[2], failure.Cause(parts[3])}
}

// Alert tells of a task that has been parked.
type Alert struct {
	Workflow string        `json:"workflow"`
	Tenant   string        `json:"tenant"`
	TaskID   string        `json:"taskId"`
	Cause    failure.Cause `json:"cause"`
	Reason   string        `json:"reason"`
}

func notFound(id string) error { return codegen.ErrNotFound.Errorf("no task has the id %.200q", id) }

// The time limits of a step. A worker cannot outlive its lease, since its
// function ends first.
const (
	// timeBox is how long a step goes on taking work.
	timeBox = 20 * time.Second
	// AttemptTimeout bounds one attempt at a task.
	AttemptTimeout = 40 * time.Second
	// StepTimeout is the timeout that a workflow's function needs.
	StepTimeout = timeBox + AttemptTimeout + 15*time.Second
	// Lease is how long a task that was taken stays out of other workers' reach.
	Lease = StepTimeout + 15*time.Second
)
