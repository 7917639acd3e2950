package orderpull

import (
	"context"
	"errors"

	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/pkg/codegen"
)

// queueRecord gives a listed record its task. The task's id includes the record's version,
// so listing the same version again adds no task, and costs no call to the platform.
func (w *worker) queueRecord(ctx context.Context, record connector.Record, readAt rowstore.Millis) error {
	job, version := w.job.forRecord(record.ID), w.version(record, readAt)
	switch {
	case record.Problem != nil && (record.ID == "" || !w.offered().Detail):
		// The record is malformed and cannot be fetched separately. Park a task that
		// lists it again when it is retried.
		job.window = w.job.window
		if at := w.timeOf(record); !at.IsZero() {
			job.window = w.instant(at)
		}
		spec := job.spec(w.run.Tenant, countKind, "malformed", version, record.ID)
		spec.Failed = record.Problem
		return w.run.Spawn(ctx, spec)
	case record.Problem != nil || *w.stream().Details:
		if !record.Modified.IsZero() {
			job.Listed = rowstore.At(record.Modified)
		}
		return w.spawnUnlessKnown(ctx, job.spec(w.run.Tenant, detailKind, version, record.ID))
	}
	row, err := w.store(ctx, record, readAt)
	if err != nil {
		return err
	}
	return w.spawnOrder(ctx, &row.Value)
}

// forRecord returns the job for one of the window's records.
func (j *job) forRecord(id string) job {
	return job{Shop: j.Shop, Snapshot: j.Snapshot, Type: j.Type, Rerun: j.Rerun, OrderID: id, By: j.By}
}

func (w *worker) spawnOrder(ctx context.Context, o *storedOrder) error {
	return w.spawnUnlessKnown(ctx, w.job.forRecord(o.OrderID).spec(w.run.Tenant, orderKind, o.Revision, o.OrderID))
}

// queueStored gives a task to each of the records that an earlier attempt stored.
func (w *worker) queueStored(ctx context.Context, ids []string) error {
	for _, id := range ids {
		row, err := rowstore.Get[storedOrder](ctx, w.Table, orderKey(w.run.Tenant, w.job.Shop, w.job.Type, id))
		if err == nil && row.Exists() {
			err = w.spawnOrder(ctx, &row.Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// version identifies the state of a record that a list showed. A record with no
// modified time counts as new in each task that lists it.
func (w *worker) version(record connector.Record, readAt rowstore.Millis) string {
	if record.Modified.IsZero() {
		return digest(w.run.ID)
	}
	// A very recent record can change again under the same timestamp, in fields that the
	// list leaves out. Give it a version of its own, so that a later window fetches it again.
	fresh := w.instant(record.Modified).To > before(readAt, *w.stream().Delay)
	return digest(record.Modified.UnixMilli(), record.Data, fresh)
}

// likelyKnown reports whether a row probably exists, and so should be read before it is
// written: a refused write costs five times as much as a read. Only a list by creation
// time mostly shows new records.
func (j *job) likelyKnown() bool { return j.By != connector.Created }

func (w *worker) spawnUnlessKnown(ctx context.Context, spec task.Spec) error {
	if w.job.likelyKnown() && w.job.Rerun == "" {
		if _, err := w.Tasks.Get(ctx, spec.Tenant, spec.ID); !errors.Is(err, codegen.ErrNotFound) {
			return err
		}
	}
	return w.run.Spawn(ctx, spec)
}
