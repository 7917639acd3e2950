package task_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codegen/codegen/internal/testkit/memrows"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
)

const lag = time.Second

// lagging leaves a task out of the indexes for a while after each write.
type lagging struct {
	memrows.Table
	written sync.Map
}

func (l *lagging) Put(ctx context.Context, item rowstore.Item, oldTag string) error {
	if strings.HasPrefix(item.Key.Partition, "task#") {
		l.written.Store(item.Key, time.Now())
	}
	return l.Table.Put(ctx, item, oldTag)
}

func (l *lagging) Entries(ctx context.Context, within rowstore.Range) (shown []rowstore.Entry, _ bool, _ error) {
	entries, more, err := l.Table.Entries(ctx, within)
	for _, entry := range entries {
		if at, found := l.written.Load(entry.Key); !found || time.Since(at.(time.Time)) >= lag {
			shown = append(shown, entry)
		}
	}
	return shown, more, err
}

func TestALaggingIndexCostsNoTick(t *testing.T) {
	f := start(t, func(ctx context.Context, run *task.Run) error {
		if run.Parent == "" {
			return run.Spawn(ctx, task.Spec{ID: "child", Kind: "job"})
		} else if run.Restarts == 0 {
			return errRefused
		}
		return nil
	})
	synctest.Test(t, func(t *testing.T) {
		table := &lagging{}
		f.Host.Table, f.Host.Now, f.Host.IndexLag = table, time.Now, lag
		tick := func(source string, take func(context.Context) error, runs int64) {
			row := rowstore.New[waiting](table, rowstore.KeyOf(source))
			f.must(row.Save(t.Context()))
			f.engine.Source.Take = func(ctx context.Context, _ rowstore.Key) error {
				row.Value.Taken = true
				f.must(take(ctx))
				return row.Save(ctx)
			}
			f.must(f.Tick(t.Context(), task.New))
			if got := f.runs.Load(); got != runs {
				t.Fatalf("got %d runs after the tick that %s a task, want %d", got, source, runs)
			}
		}
		tick("adds", func(ctx context.Context) error {
			_, err := f.engine.Add(ctx, task.Spec{ID: "parent", Kind: "job", Group: "shop"})
			return err
		}, 2)
		tick("restarts", func(ctx context.Context) error {
			_, err := f.engine.Retry(ctx, "", "child", "")
			return err
		}, 3)

		began := time.Now()
		f.must(f.Tick(t.Context(), task.New))
		if time.Since(began) > 0 {
			t.Errorf("an idle tick took %v", time.Since(began))
		}
	})
}
