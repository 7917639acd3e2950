package task

import (
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// storedTask is a task's row.
type storedTask struct {
	Task
	Workflow string `json:"workflow"`
	Tenant   string `json:"tenant"`
	// Epoch counts the times that the task has been leased.
	Epoch int `json:"epoch"`
	// ExpiredLeases counts the consecutive leases that ended with no commit.
	ExpiredLeases int `json:"lapses,omitzero"`
	// ThrottledSince is when the current run of throttled attempts began.
	ThrottledSince rowstore.Millis `json:"throttledSince,omitzero"`
	// Unreported keeps a parked or closed task in its queue until the alert has
	// been raised and Kind.Stopped has run, so that a crash loses neither.
	Unreported bool `json:"unannounced,omitzero"`
	// FailedReports counts the times that Kind.Stopped has failed. The alert is
	// not raised again after the first.
	FailedReports int `json:"setbacks,omitzero"`
	// KeepDays is how long the row is kept once the task is done. 0 is for ever.
	KeepDays int `json:"keptFor,omitzero"`
}

// stop parks or closes the task. It stays queued, so that a worker reports the
// stop at the time due if nobody has by then.
func (t *storedTask) stop(state State, due rowstore.Millis) {
	t.State, t.Unreported, t.DueTime = state, true, due
	t.ExpiredLeases, t.FailedReports, t.ThrottledSince = 0, 0, 0
}

func taskKey(workflow, tenant, id string) rowstore.Key {
	return rowstore.KeyOf("task", workflow, tenant, id)
}

func laneName(workflow string, queue Queue, lane int) string {
	return fmt.Sprintf("tasks#%s#%s#%d", workflow, queue, lane)
}

// listName puts pending and running tasks in one list, so that taking a lease
// does not have to move the task between lists.
func listName(workflow, tenant string, state State) string {
	if state == Running {
		state = Pending
	}
	return "tasks#" + workflow + "#" + tenant + "#" + string(state)
}

// Place implements [rowstore.Placed].
func (t *storedTask) Place() rowstore.Place {
	label := Label{Tenant: t.Tenant, Group: t.Group, Kind: t.Kind}
	if t.State == Parked {
		label.Cause = t.LastError().Cause
	}
	place := rowstore.Place{
		List:    listName(t.Workflow, t.Tenant, t.State),
		Created: t.CreateTime,
		Due:     t.DueTime,
		Label:   label.encode(),
	}
	if t.State == Pending || t.State == Running || t.Unreported {
		place.Queue = laneName(t.Workflow, t.queue(), t.lane())
	}
	if t.State == Done && t.KeepDays > 0 {
		place.Expires = t.UpdateTime.Time().AddDate(0, 0, t.KeepDays)
	}
	return place
}

// queue returns Retries if what the task does next has failed before.
func (t *storedTask) queue() Queue {
	if t.FailedReports > 0 || t.Attempts > 0 && !t.Unreported {
		return Retries
	}
	return New
}

// lane keeps a group's tasks together, and spreads other tasks evenly.
func (t *storedTask) lane() int {
	hashed := t.ID
	if t.Group != "" {
		hashed = t.Tenant + "#" + t.Group
	}
	return int(crc32.ChecksumIEEE([]byte(hashed)) % Lanes)
}

// Label is what the indexes show of a task. Only a parked one has a Cause.
type Label struct {
	Tenant, Group, Kind string
	Cause               failure.Cause
}

func (l Label) encode() string {
	return strings.Join([]string{l.Tenant, l.Group, l.Kind, string(l.Cause)}, "\t")
}

func parseLabel(text string) Label {
	var parts [4]string
	copy(parts[:], strings.Split(text, "\t"))
	return Label{parts[0], parts[1], parts[2], failure.Cause(parts[3])}
}
