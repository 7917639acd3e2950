package alert

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codegen/codegen/internal/observe/logging"
	"github.com/codegen/codegen/internal/testkit/logtest"
	"github.com/codegen/codegen/pkg/codegen"
)

// runQueue plays a scenario, closes the queue, and returns each attempt as
// "COUNT at TIME". The first failures attempts fail.
func runQueue(t *testing.T, failures int, scenario func(*Queue)) (attempts []string, log *logtest.Log) {
	t.Helper()
	log = new(logtest.Log)
	synctest.Test(t, func(*testing.T) {
		start := time.Now()
		queue := NewQueue(func(_ context.Context, alerts []codegen.Alert) error {
			attempts = append(attempts, fmt.Sprintf("%d at %v", len(alerts), time.Since(start)))
			if len(attempts) <= failures {
				return errors.New("refused")
			}
			return nil
		}, logging.New(log))
		scenario(queue)
		queue.Close()
	})
	return attempts, log
}

func TestBurstsAreMerged(t *testing.T) {
	got, _ := runQueue(t, 0, func(queue *Queue) {
		for range 30 {
			queue.Add(warning)
			time.Sleep(300 * time.Millisecond)
		}
		time.Sleep(time.Minute)
	})
	if want := []string{"1 at 0s", "13 at 4s", "13 at 8s", "3 at 12s"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRetriesBackOffAndEnd(t *testing.T) {
	got, log := runQueue(t, 10, func(queue *Queue) {
		queue.Add(warning)
		time.Sleep(time.Hour)
		queue.Add(warning)
		time.Sleep(time.Hour)
	})
	if len(got) != 11 || got[1] != "1 at 4s" || got[9] != "1 at 18m28s" || got[10] != "1 at 1h0m0s" ||
		len(log.Lines(t, "alerts dropped")) != 1 {
		t.Errorf("got %q and the log:\n%s", got, log)
	}
}

func TestCloseSendsWhatAwaitsARetry(t *testing.T) {
	got, log := runQueue(t, 1, func(queue *Queue) {
		queue.Add(warning)
		time.Sleep(time.Second)
		queue.Add(warning)
	})
	if want := []string{"1 at 0s", "2 at 1s"}; !slices.Equal(got, want) || len(log.Lines(t, "alerts dropped")) != 0 {
		t.Errorf("got %q, want %q; the log is:\n%s", got, want, log)
	}
}

func TestStalledWebhookBlocksNeitherAddNorClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, start := new(logtest.Log), time.Now()
		queue := NewQueue(func(ctx context.Context, _ []codegen.Alert) error {
			<-ctx.Done()
			return ctx.Err()
		}, logging.New(log))
		queue.Add(warning)
		synctest.Wait()
		for range queueCapacity + 2 {
			queue.Add(warning)
		}
		if dropped := len(log.Lines(t, "alerts dropped")); dropped != 2 || time.Since(start) != 0 {
			t.Errorf("%d alerts were dropped in %v, want 2 at once", dropped, time.Since(start))
		}
		queue.Close()
		last := log.Lines(t, "alerts dropped")[2]
		if last["count"] != float64(queueCapacity+1) || time.Since(start) != drainTimeout {
			t.Errorf("closing took %v and logged %v", time.Since(start), last)
		}
	})
}
