package orderpull

import (
	"context"
	"errors"

	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/pkg/codegen"
)

// offer gives a listed record its task. The id names the record's version, so a
// version that is listed again costs the platform nothing.
func (w *worker) offer(ctx context.Context, record connector.Record, readAt rowstore.Millis) error {
	j, version := w.job.about(record.ID), w.version(record, readAt)
	switch {
	case record.Problem != nil && (record.ID == "" || !w.offered().Detail):
		// It cannot be fetched by itself, so a retry lists it again.
		if j.window = w.job.window; !w.timeOf(record).IsZero() {
			j.window = w.instant(w.timeOf(record))
		}
		spec := j.spec(w.run.Tenant, countKind, "malformed", version, record.ID)
		spec.Failed = record.Problem
		return w.run.Spawn(ctx, spec)
	case record.Problem != nil || *w.stream().Details:
		if !record.Modified.IsZero() {
			j.Listed = rowstore.At(record.Modified)
		}
		return w.spawnUnlessKnown(ctx, j.spec(w.run.Tenant, detailKind, version, record.ID))
	}
	row, err := w.store(ctx, record, readAt)
	if err != nil {
		return err
	}
	return w.spawnOrder(ctx, &row.Value)
}

// about is the job of one of a window's records.
func (j *job) about(id string) job {
	return job{Shop: j.Shop, Snapshot: j.Snapshot, Type: j.Type, Rerun: j.Rerun, OrderID: id, By: j.By}
}

func (w *worker) spawnOrder(ctx context.Context, o *storedOrder) error {
	return w.spawnUnlessKnown(ctx, w.job.about(o.OrderID).spec(w.run.Tenant, orderKind, o.Revision, o.OrderID))
}

// adopt gives tasks to those of the records that an earlier attempt has stored.
func (w *worker) adopt(ctx context.Context, ids []string) error {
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

func (w *worker) version(record connector.Record, readAt rowstore.Millis) string {
	if record.Modified.IsZero() {
		return digest(w.run.ID)
	}
	// A fresh record can change again under the same timestamp, in fields that its list
	// leaves out. The window that holds that time will fetch it once more.
	fresh := w.instant(record.Modified).To > before(readAt, *w.stream().Delay)
	return digest(record.Modified.UnixMilli(), record.Data, fresh)
}

// likelyKnown says whether to read a row before writing it. A refused write costs five
// times a read, and only a list by creation time seldom meets a record twice.
func (j *job) likelyKnown() bool { return j.By != connector.Created }

func (w *worker) spawnUnlessKnown(ctx context.Context, spec task.Spec) error {
	if w.job.likelyKnown() && w.job.Rerun == "" {
		if _, err := w.Tasks.Get(ctx, spec.Tenant, spec.ID); !errors.Is(err, codegen.ErrNotFound) {
			return err
		}
	}
	return w.run.Spawn(ctx, spec)
}
