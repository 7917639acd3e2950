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
	// At ends the last window. Every moment before it is in a stored task.
	At rowstore.Millis `json:"at"`
	// Mode is full after the first window, and incremental from the second.
	Mode string `json:"mode"`
	// TaskID is that of the last window, which was made at PullTime.
	TaskID    string          `json:"taskId"`
	PullTime  rowstore.Millis `json:"pullTime"`
	SweepTime rowstore.Millis `json:"sweepTime"`
}

// window is the span [From, To) of one of a record's times.
type window struct {
	By   connector.By    `json:"by,omitzero"`
	From rowstore.Millis `json:"from,omitzero"`
	To   rowstore.Millis `json:"to,omitzero"`
}

func (w window) length() time.Duration { return time.Duration(w.To-w.From) * time.Millisecond }

// windowOf rounds both ends down to what the platform can be asked, and falls
// back on the time that it can list by.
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

// next comes a little early, or a tick that is on time could just miss it.
func next(last rowstore.Millis, every strictjson.Duration) rowstore.Millis {
	return last.Add(time.Duration(every - min(every/10, minute/2)))
}

// Place implements [rowstore.Placed].
func (s *storedShop) Place() rowstore.Place {
	if s.Paused {
		return rowstore.Place{}
	}
	due := rowstore.Millis(math.MaxInt64)
	for name, stream := range s.Streams {
		if due = min(due, next(s.Cursors[name].PullTime, *stream.Every)); stream.Sweep != nil {
			due = min(due, next(s.Cursors[name].SweepTime, stream.Sweep.Every))
		}
	}
	return rowstore.Place{Queue: shopQueue, Due: due}
}

// take creates the windows that are due, and only then moves the cursors.
func (s *Service) take(ctx context.Context, key rowstore.Key) error {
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
		if next(cursor.PullTime, *stream.Every) <= now {
			if err := s.advance(ctx, shop, name, offered, &cursor); err != nil {
				return err
			}
		}
		if sweep := stream.Sweep; sweep != nil && next(cursor.SweepTime, sweep.Every) <= now {
			j := shop.job(name)
			j.window = windowOf(offered, connector.Modified, before(cursor.At, sweep.LookBack), cursor.At)
			if _, err := s.Tasks.Add(ctx, j.spec(shop.Tenant, countKind, "sweep", cursor.SweepTime)); err != nil {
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

func (s *Service) advance(ctx context.Context, shop *storedShop, name string, offered connector.Stream, cursor *Cursor) error {
	stream, j, now := shop.Streams[name], shop.job(name), s.Time()
	end, mode := before(now, *stream.Delay), "incremental"
	j.window = windowOf(offered, connector.Modified, before(cursor.At, *stream.Overlap), end)
	if cursor.At == 0 {
		j.window, mode, cursor.SweepTime = windowOf(offered, connector.Created, before(end, *stream.History), end), "full", now
	}
	// The clock may have stepped back, or the delay grown.
	if cursor.PullTime = now; j.To <= cursor.At {
		return nil
	}
	// The id names only where the window begins, so racing ticks agree on one, and on its end.
	spec := j.spec(shop.Tenant, countKind, "after", cursor.At)
	added, err := s.Tasks.Add(ctx, spec)
	if err == nil && !added {
		var stored task.Task
		if stored, err = s.Tasks.Get(ctx, shop.Tenant, spec.ID); err == nil {
			j, err = task.Read[job](stored.Settings)
		}
	}
	cursor.At, cursor.Mode, cursor.TaskID = j.To, mode, spec.ID
	return err
}
