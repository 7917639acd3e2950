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

// down reads a window's pages one at a time, and gives each record a task.
func (w *worker) down(ctx context.Context) error {
	pages, err := task.Read[pager](w.run.Checkpoint)
	if err != nil {
		return err
	}
	if err := w.queueStored(ctx, pages.Storing); err != nil {
		return err
	}
	// Start from the beginning on the first attempt, or if the page size has been lowered.
	if size := w.stream().PageSize; pages.Size == 0 || pages.Size > size {
		pages = pager{Backward: w.job.By == connector.Modified, Size: size, Total: w.job.Total}
		pages.begin()
		if w.job.length() <= w.offered().Resolution {
			pages.Recount = &recount{}
		}
	}
	err = w.readPages(ctx, &pages)
	return cmp.Or(w.run.SetCheckpoint(pages), err)
}

// readPages runs until the window is done, something fails, or the step is out of time.
func (w *worker) readPages(ctx context.Context, pages *pager) error {
	for {
		switch {
		case pages.Page > 0:
			if err := w.readPage(ctx, pages); err != nil {
				return err
			}
		case pages.Skipped != nil:
			return pages.rewind()
		case pages.Recount == nil || pages.Recount.complete():
			return nil
		default:
			if err := pages.Recount.nextPass(pages, w.stream().PageSize); err != nil {
				return err
			}
		}
		if pages.Page == 0 {
			continue
		}
		if w.run.OutOfTime() {
			return task.ErrUnfinished
		}
		if err := w.run.Commit(ctx, pages); err != nil {
			return err
		}
	}
}

func (w *worker) readPage(ctx context.Context, pages *pager) error {
	readAt := w.Time()
	page, err := w.list(ctx, pages.Page, pages.Size)
	if err != nil {
		failed := failure.Of(err)
		// Skipping is pointless if the next page would fail in the same way.
		affectsEveryPage := failed.Class == failure.Throttled ||
			failed.Cause == failure.Credentials || failed.Cause == failure.Settings
		if affectsEveryPage || ctx.Err() != nil {
			return err
		}
		pages.skip(failed.Within(fmt.Sprint("page ", pages.Page)))
		return nil
	}

	if err := w.commitStoring(ctx, pages, page); err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelWrites)
	for _, record := range page.Records {
		if !pages.Recount.hasSeen(record) {
			group.Go(func() error { return w.queueRecord(groupCtx, record, readAt) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	pages.Storing = nil

	if pages.Recount == nil {
		if err := w.recountSharedEdges(ctx, pages, page); err != nil {
			return err
		}
		return pages.advance(page)
	}
	pages.Recount.add(page)
	if page.Total >= 0 && pages.Recount.complete() {
		pages.Page, pages.Skipped = 0, nil
		return nil
	}
	return pages.advance(page)
}

// recountSharedEdges adds a down task for each instant whose records span two pages,
// since paging may have missed one of them.
func (w *worker) recountSharedEdges(ctx context.Context, pages *pager, page connector.Page) error {
	var times []rowstore.Millis
	for _, record := range page.Records {
		if at := w.timeOf(record); !at.IsZero() {
			times = append(times, w.instant(at).From)
		}
	}
	for _, at := range pages.sharedEdges(times) {
		job := w.job
		job.window, job.Total = w.instant(at.Time()), 0
		if err := w.run.Spawn(ctx, w.childSpec(job, downKind)); err != nil {
			return err
		}
	}
	pages.addEdges(times)
	return nil
}

// commitStoring saves the ids of the records that are about to be stored. If this worker
// dies, the next one can then give them tasks, even if the shop no longer lists them.
func (w *worker) commitStoring(ctx context.Context, pages *pager, page connector.Page) error {
	var ids []string
	for _, record := range page.Records {
		if record.Problem == nil && !*w.stream().Details && !pages.Recount.hasSeen(record) {
			ids = append(ids, record.ID)
		}
	}
	slices.Sort(ids)
	// Do not commit the same ids twice. A commit counts as progress, so a page that
	// kills every worker would never get its task parked.
	if len(ids) == 0 || slices.Equal(ids, pages.Storing) {
		return nil
	}
	pages.Storing = ids
	return w.run.Commit(ctx, pages)
}

// timeOf returns the record's time that the window is listed by.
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
