package orderpull

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
)

// down walks a window's pages, one at a time.
func (w *worker) down(ctx context.Context) error {
	k, err := task.Read[walk](w.run.Checkpoint)
	if err != nil {
		return err
	}
	if err := w.adopt(ctx, k.Storing); err != nil {
		return err
	}
	// After a restart the settings may be others, the page size among them.
	if size := w.stream().PageSize; k.Size == 0 || k.Size > size {
		k = walk{Backward: w.job.By == connector.Modified, Size: size, Total: w.job.Total}
		if k.begin(); w.job.length() <= w.offered().Resolution {
			k.Census = &census{}
		}
	}
	err = w.walk(ctx, &k)
	return cmp.Or(w.run.Note(k), err)
}

func (w *worker) walk(ctx context.Context, k *walk) error {
	for {
		switch {
		case k.Page > 0:
			if err := w.readPage(ctx, k); err != nil {
				return err
			}
		case k.Skipped != nil:
			return k.rewind()
		case k.Census == nil || k.Census.complete():
			return nil
		default:
			if err := k.Census.again(k, w.stream().PageSize); err != nil {
				return err
			}
		}
		if k.Page == 0 {
			continue
		} else if w.run.OutOfTime() {
			return task.ErrUnfinished
		} else if err := w.run.Commit(ctx, k); err != nil {
			return err
		}
	}
}

func (w *worker) readPage(ctx context.Context, k *walk) error {
	readAt := w.Time()
	page, err := w.list(ctx, k.Page, k.Size)
	if err != nil {
		// These are no fault of the page, and would strike the next one too.
		failed := failure.Of(err)
		if failed.Class == failure.Throttled || failed.Cause == failure.Credentials || failed.Cause == failure.Settings || ctx.Err() != nil {
			return err
		}
		k.skip(failed.Within(fmt.Sprint("page ", k.Page)))
		return nil
	}

	if err := w.noteStoring(ctx, k, page); err != nil {
		return err
	}
	var times []rowstore.Millis
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelWrites)
	for _, record := range page.Records {
		if at := w.timeOf(record); !at.IsZero() {
			times = append(times, w.instant(at).From)
		}
		if !k.Census.hasMet(record) {
			group.Go(func() error { return w.offer(groupCtx, record, readAt) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if k.Storing = nil; k.Census != nil {
		if k.Census.meet(page); page.Total >= 0 && k.Census.complete() {
			k.Page, k.Skipped = 0, nil
			return nil
		}
		return k.passed(page)
	}
	for _, at := range k.straddlers(times) {
		j := w.job
		j.window, j.Total = w.instant(at.Time()), 0
		if err := w.run.Spawn(ctx, w.child(j, downKind)); err != nil {
			return err
		}
	}
	k.noteEdges(times)
	return k.passed(page)
}

// noteStoring lets the next worker find this one's records, which the shop may no longer list.
func (w *worker) noteStoring(ctx context.Context, k *walk, page connector.Page) error {
	var ids []string
	for _, record := range page.Records {
		if record.Problem == nil && !*w.stream().Details && !k.Census.hasMet(record) {
			ids = append(ids, record.ID)
		}
	}
	// A commit counts as progress, so a page that kills each worker must not repeat it.
	if slices.Sort(ids); len(ids) == 0 || slices.Equal(ids, k.Storing) {
		return nil
	}
	k.Storing = ids
	return w.run.Commit(ctx, k)
}

func (w *worker) timeOf(record connector.Record) time.Time {
	if w.job.By == connector.Created {
		return record.Created
	}
	return record.Modified
}

// instant is the shortest window that holds a time.
func (w *worker) instant(at time.Time) window {
	return windowOf(w.offered(), w.job.By, rowstore.At(at), rowstore.At(at.Add(w.offered().Resolution)))
}
