package orderpull

import (
	"cmp"
	"context"
	"time"

	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/task"
)

// A window with more than maxPages pages is split. Platforms refuse deep pages, and
// windows can be read in parallel, while the pages of one window cannot.
const maxPages = 50

// count gives a window its down task, or splits it in two if it is too long or too full.
func (w *worker) count(ctx context.Context) error {
	job, resolution := w.job, w.offered().Resolution
	if w.run.Restarts > 0 {
		job.Rerun = digest(w.run.ID, w.run.Restarts)
	}
	if job.length() <= 0 {
		return nil
	}
	if longest := w.longestWindow(); job.length() > longest {
		return w.split(ctx, job, longest)
	}

	// An earlier attempt may have died after adding one half of a split. Listing
	// that half twice does no harm.
	page, err := w.list(ctx, 1, 1)
	if err != nil || page.Total == 0 {
		return err
	}
	job.Total = page.Total
	if page.Total > maxPages*w.stream().PageSize && job.length() > resolution {
		return w.split(ctx, job, resolution)
	}
	return w.run.Spawn(ctx, w.childSpec(job, downKind))
}

// longestWindow is the lower of the stream's limit and the platform's, as a whole
// multiple of the platform's resolution.
func (w *worker) longestWindow() time.Duration {
	offered := w.offered()
	platformLimit := offered.LongestModified
	if w.job.By == connector.Created {
		platformLimit = offered.LongestCreated
	}
	longest := time.Duration(*w.stream().LongestWindow)
	if platformLimit != 0 {
		longest = min(longest, platformLimit)
	}
	return max(longest.Truncate(offered.Resolution), offered.Resolution)
}

// split cuts near the middle, a whole number of units from the start.
func (w *worker) split(ctx context.Context, job job, unit time.Duration) error {
	units := int64((job.length() + unit - 1) / unit)
	first, second := job, job
	first.To = job.From.Add(time.Duration(units/2) * unit)
	second.From = first.To
	first.Total, second.Total = 0, 0
	return cmp.Or(w.run.Spawn(ctx, w.childSpec(first, countKind)), w.run.Spawn(ctx, w.childSpec(second, countKind)))
}

// childSpec puts the parent's id into the child's, so that a span which another task
// listed before is listed again. It may hold more records now.
func (w *worker) childSpec(job job, kind string) task.Spec {
	return job.spec(w.run.Tenant, kind, job.By, job.From, job.To, digest(w.run.ID))
}

func (w *worker) list(ctx context.Context, number, size int) (connector.Page, error) {
	page, err := w.session.List(ctx, connector.Query{
		Type: w.job.Type, By: w.job.By, From: w.job.From.Time(), To: w.job.To.Time(),
		Page: number, Size: size, WantTotal: true,
	})
	return page, w.backOffIfThrottled(ctx, err)
}
