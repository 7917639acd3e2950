package orderpull

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/workflow/connector"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
)

const shopQueue = "order-pull#shops"

// Cursor is how far a stream's windows reach. It only moves forward.
type Cursor struct {
	// At is the end of the last window. All earlier times are covered by stored tasks.
	At rowstore.Millis `json:"at"`
	// Mode is full after the first window, and incremental from the second.
	Mode string `json:"mode"`
	// TaskID is that of the last window, which was made at PullTime.
	TaskID    string          `json:"taskId"`
	PullTime  rowstore.Millis `json:"pullTime"`
	SweepTime rowstore.Millis `json:"sweepTime"`
}

// window is the span [From, To) of the records' creation or modification times.
type window struct {
	By   connector.By    `json:"by,omitzero"`
	From rowstore.Millis `json:"from,omitzero"`
	To   rowstore.Millis `json:"to,omitzero"`
}

func (w window) length() time.Duration { return time.Duration(w.To-w.From) * time.Millisecond }

// windowOf rounds both ends down to the platform's resolution. If the platform cannot
// list by the time that is asked for, the window uses the other one.
func windowOf(offered connector.Stream, by connector.By, from, to rowstore.Millis) window {
	if !offered.Modified {
		by = connector.Created
	} else if !offered.Created {
		by = connector.Modified
	}
	floor := func(at rowstore.Millis) rowstore.Millis { return rowstore.At(at.Time().Truncate(offered.Resolution)) }
	return window{by, floor(from), floor(to)}
}

func before(at rowstore.Millis, span strictjson.Duration) rowstore.Millis {
	return at.Add(-time.Duration(span))
}

// nextDue returns a time slightly before last + every. Otherwise a tick that came
// exactly on schedule could find nothing due yet, and a whole period would be skipped.
func nextDue(last rowstore.Millis, every strictjson.Duration) rowstore.Millis {
	return last.Add(time.Duration(every - min(every/10, minute/2)))
}

// Place implements [rowstore.Placed].
func (s *storedShop) Place() rowstore.Place {
	if s.Paused {
		return rowstore.Place{}
	}
	due := rowstore.Millis(math.MaxInt64)
	for name, stream := range s.Streams {
		due = min(due, nextDue(s.Cursors[name].PullTime, *stream.Every))
		if stream.Sweep != nil {
			due = min(due, nextDue(s.Cursors[name].SweepTime, stream.Sweep.Every))
		}
	}
	return rowstore.Place{Queue: shopQueue, Due: due}
}

// openWindows adds a task for each of a shop's windows that is due. It saves the
// cursors last, so that a crash cannot leave a span without a task.
func (s *Service) openWindows(ctx context.Context, key rowstore.Key) error {
	row, err := rowstore.Get[storedShop](ctx, s.Table, key)
	shop, now := &row.Value, s.Time()
	if err != nil || !row.Exists() || shop.Paused || shop.Place().Due > now {
		return err
	}
	compiled, err := s.snapshot(ctx, shop.Tenant, shop.Settings.Shop, shop.Snapshot)
	if err != nil {
		return err
	}
	for name, stream := range shop.Streams {
		offered, _ := compiled.connector.Stream(name)
		cursor := shop.Cursors[name]
		if nextDue(cursor.PullTime, *stream.Every) <= now {
			if err := s.advanceCursor(ctx, shop, name, offered, &cursor); err != nil {
				return err
			}
		}
		if sweep := stream.Sweep; sweep != nil && nextDue(cursor.SweepTime, sweep.Every) <= now {
			job := shop.job(name)
			job.window = windowOf(offered, connector.Modified, before(cursor.At, sweep.LookBack), cursor.At)
			if _, err := s.Tasks.Add(ctx, job.spec(shop.Tenant, countKind, "sweep", cursor.SweepTime)); err != nil {
				return err
			}
			cursor.SweepTime = now
		}
		shop.Cursors[name] = cursor
	}
	// After a conflict the next scan starts from the same cursors, and finds these tasks.
	if err := row.Save(ctx); !errors.Is(err, rowstore.ErrConflict) {
		return err
	}
	return nil
}

// advanceCursor adds the task for a stream's next window, and moves the cursor to
// the window's end. The caller saves the cursor.
func (s *Service) advanceCursor(
	ctx context.Context, shop *storedShop, name string, offered connector.Stream, cursor *Cursor,
) error {
	stream, next, now := shop.Streams[name], shop.job(name), s.Time()
	end, mode := before(now, *stream.Delay), "incremental"
	if cursor.At == 0 {
		mode = "full"
		next.window = windowOf(offered, connector.Created, before(end, *stream.History), end)
		cursor.SweepTime = now
	} else {
		next.window = windowOf(offered, connector.Modified, before(cursor.At, *stream.Overlap), end)
	}
	cursor.PullTime = now
	if next.To <= cursor.At {
		// The clock has stepped back, or the delay was raised.
		return nil
	}

	// The id depends only on where the window begins, so concurrent ticks add one
	// task between them. The ticks that lose take the window's end from that task.
	spec := next.spec(shop.Tenant, countKind, "after", cursor.At)
	added, err := s.Tasks.Add(ctx, spec)
	if err != nil {
		return err
	}
	if !added {
		existing, err := s.Tasks.Get(ctx, shop.Tenant, spec.ID)
		if err != nil {
			return err
		}
		next, err = task.Read[job](existing.Settings)
		if err != nil {
			return err
		}
	}
	cursor.At, cursor.Mode, cursor.TaskID = next.To, mode, spec.ID
	return nil
}
