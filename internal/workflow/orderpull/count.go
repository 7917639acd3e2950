package orderpull

import (
	"cmp"
	"context"
	"time"

	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/task"
)

// mostPages is where a window is split, since platforms refuse deep pages, and
// windows run side by side where pages cannot.
const mostPages = 50

// count gives a window its down task, or splits it in two.
func (w *worker) count(ctx context.Context) error {
	j, offered := w.job, w.offered()
	if w.run.Restarts > 0 {
		j.Rerun = digest(w.run.ID, w.run.Restarts)
	}
	longest := time.Duration(*w.stream().LongestWindow)
	limit := map[connector.By]time.Duration{connector.Created: offered.LongestCreated, connector.Modified: offered.LongestModified}[j.By]
	longest = max(min(longest, cmp.Or(limit, longest)).Truncate(offered.Resolution), offered.Resolution)
	switch {
	case j.length() <= 0:
		return nil
	case j.length() > longest:
		return w.split(ctx, j, longest)
	}

	// A split that was cut short leaves a half on record, which harms nothing.
	page, err := w.list(ctx, 1, 1)
	switch j.Total = page.Total; {
	case err != nil || page.Total == 0:
		return err
	case page.Total > mostPages*w.stream().PageSize && j.length() > offered.Resolution:
		return w.split(ctx, j, offered.Resolution)
	}
	return w.run.Spawn(ctx, w.child(j, downKind))
}

// split cuts near the middle, a whole number of units from the start.
func (w *worker) split(ctx context.Context, j job, unit time.Duration) error {
	units := int64((j.length() + unit - 1) / unit)
	first, second := j, j
	first.To = j.From.Add(time.Duration(units/2) * unit)
	first.Total, second.Total, second.From = 0, 0, first.To
	return cmp.Or(w.run.Spawn(ctx, w.child(first, countKind)), w.run.Spawn(ctx, w.child(second, countKind)))
}

// child is named after its parent, since a span that was listed before may hold more now.
func (w *worker) child(j job, kind string) task.Spec {
	return j.spec(w.run.Tenant, kind, j.By, j.From, j.To, digest(w.run.ID))
}

func (w *worker) list(ctx context.Context, number, size int) (connector.Page, error) {
	j := &w.job
	page, err := w.session.List(ctx, connector.Query{
		Type: j.Type, By: j.By, From: j.From.Time(), To: j.To.Time(), Page: number, Size: size, WantTotal: true,
	})
	return page, w.heed(ctx, err)
}
