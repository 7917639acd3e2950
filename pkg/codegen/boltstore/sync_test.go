package boltstore

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// holdSyncs stops each commit once it is written and not yet synced. Each value sent
// on the channel is the result of one sync.
func holdSyncs(t *testing.T, store *Store) chan<- error {
	results := make(chan error)
	t.Cleanup(func() { close(results) })
	store.committer.sync = func() error { return <-results }
	return results
}

func countCommits(store *Store) *atomic.Int64 {
	var commits atomic.Int64
	sync := store.committer.sync
	store.committer.sync = func() error {
		commits.Add(1)
		return sync()
	}
	return &commits
}

// begin runs the call until it returns or blocks, within a synctest bubble.
func begin(call func() error) chan error {
	reply := make(chan error, 1)
	go func() { reply <- call() }()
	synctest.Wait()
	return reply
}

func beginPut(t *testing.T, store *Store, sort string) chan error {
	return begin(func() error { return store.Put(t.Context(), record(sort)) })
}

func beginPutAndAdd(t *testing.T, store *Store, sort, entry string) chan error {
	return begin(func() error {
		_, err := store.PutAndAdd(t.Context(), record(sort), counterKey, addition(entry))
		return err
	})
}

func TestAKeyedRequestTakesOneCommit(t *testing.T) {
	store := open(t, t.TempDir())
	generator, err := codegen.New(store, codegen.Options{TimeZone: "UTC"})
	expect(t, err, nil)
	_, err = generator.CreateRule(t.Context(), ruletest.Rule("P", codegen.Strict, ruletest.Sequence(4, codegen.Global)))
	expect(t, err, nil)
	_, err = generator.Generate(t.Context(), codegen.Request{RuleCode: "P"})
	expect(t, err, nil)

	commits := countCommits(store)
	for range 2 {
		for i := range 120 {
			request := codegen.Request{RuleCode: "P", IdempotencyKey: strconv.Itoa(i)}
			code, err := generator.Generate(t.Context(), request)
			if want := fmt.Sprintf("%04d", i+2); err != nil || code != want {
				t.Fatalf("key %d gave %q, %v; want %s", i, code, err, want)
			}
		}
	}
	if got := commits.Load(); got != 121 {
		t.Errorf("got %d commits, want one for each key, one for the compaction, and none for a replay", got)
	}
}

func TestCommitsAreSynced(t *testing.T) {
	store, err := Open(t.TempDir())
	expect(t, err, nil)
	expect(t, store.Close(), nil)
	// Only a call to the system can notice that the file has been closed.
	expectMessage(t, store.committer.sync(), "sync")
}

func TestNoReplyBeforeItsSync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, store := t.Context(), open(t, t.TempDir())
		deleted := record("deleted")
		expect(t, store.Put(ctx, deleted), nil)
		syncs := holdSyncs(t, store)

		type call struct {
			name  string
			want  error
			reply chan error
		}
		// These queue behind a first commit, and so share the second.
		first := beginPut(t, store, "first")
		calls := []call{
			{"Put", nil, beginPut(t, store, "a")},
			{"Put refused within the batch", driver.ErrConditionFailed, beginPut(t, store, "a")},
			{"Delete", nil, begin(func() error { return store.Delete(ctx, deleted.Key, deleted.Value) })},
			{"CreateCounter", nil, begin(func() error {
				return store.CreateCounter(ctx, counterKey, driver.Counter{})
			})},
			{"Add", nil, begin(func() error { _, err := store.Add(ctx, counterKey, addition("a")); return err })},
			{"Trim", nil, begin(func() error {
				return store.Trim(ctx, counterKey, driver.Trimming{Entries: 1, NewFloor: 1})
			})},
			{"PutAndAdd", nil, beginPutAndAdd(t, store, "b", "b")},
			{"PutAndAdd refused within the batch", driver.ErrConditionFailed, beginPutAndAdd(t, store, "b", "c")},
			{"PutAndAdd of the entry that was refused", nil, beginPutAndAdd(t, store, "c", "c")},
			{"PutAndTrim", nil, begin(func() error {
				trimming := driver.Trimming{Entries: 1, OldFloor: 1, NewFloor: 2}
				return store.PutAndTrim(ctx, record("d"), counterKey, trimming)
			})},
		}
		syncs <- nil
		expect(t, <-first, nil)
		synctest.Wait()

		// The second commit is now in the journal, and not synced. Reads do not see it.
		calls = append(calls, call{"Put refused after the batch", driver.ErrConditionFailed, beginPut(t, store, "a")})
		expectItems(t, store, items{deleted.Key: "record value", record("first").Key: "record value"})
		for _, c := range calls {
			if len(c.reply) > 0 {
				t.Errorf("%s was answered before the sync", c.name)
			}
		}
		syncs <- nil
		for _, c := range calls {
			if err := <-c.reply; !errors.Is(err, c.want) {
				t.Errorf("%s: got %v, want %v", c.name, err, c.want)
			}
		}
	})
}

func TestWaitingWritesShareCommits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := open(t, t.TempDir())
		syncs, commits := holdSyncs(t, store), countCommits(store)
		var replies []chan error
		for i := range 1 + maxBatch + 10 {
			replies = append(replies, beginPut(t, store, strconv.Itoa(i)))
		}
		// The clock stands still here, so the first write waited for no timer.
		if got := commits.Load(); got != 1 {
			t.Fatalf("%d commits began, want 1", got)
		}
		for range 3 {
			syncs <- nil
		}
		for _, reply := range replies {
			expect(t, <-reply, nil)
		}
		expect(t, store.Put(t.Context(), record("0")), driver.ErrConditionFailed)
		if got := commits.Load(); got != 3 {
			t.Fatalf("got %d commits, want 3, and none for a failed condition", got)
		}
	})
}

func TestCancelledCallsReturnAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := open(t, t.TempDir())
		syncs := holdSyncs(t, store)
		ctx, cancel := context.WithCancel(t.Context())
		replies := []chan error{
			begin(func() error { return store.Put(ctx, record("a")) }),
			begin(func() error { return store.Put(ctx, record("queued")) }),
		}
		cancel()
		for _, reply := range replies {
			err := <-reply
			expect(t, err, driver.ErrTransient)
			expect(t, err, context.Canceled)
		}
		syncs <- nil
		synctest.Wait()
		_, err := store.Get(t.Context(), recordKey)
		expect(t, err, nil)
		_, err = store.Get(t.Context(), record("queued").Key)
		expect(t, err, driver.ErrNoItem)
	})
}

func TestReadsAwaitAnAbandonedPutAndAdd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := open(t, t.TempDir())
		expect(t, store.CreateCounter(t.Context(), counterKey, driver.Counter{}), nil)
		stalled := make(chan struct{})
		store.committer.sync = func() error {
			<-stalled
			return nil
		}
		ctx, cancel := context.WithCancel(t.Context())
		abandoned := begin(func() error {
			_, err := store.PutAndAdd(ctx, record("a"), counterKey, addition("a"))
			return err
		})
		cancel()
		expect(t, <-abandoned, driver.ErrTransient)

		retry := begin(func() error { _, err := store.Get(t.Context(), record("a").Key); return err })
		close(stalled)
		expect(t, <-retry, nil)
	})
}

func TestCloseFinishesAcceptedWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := open(t, t.TempDir())
		syncs := holdSyncs(t, store)
		replies := []chan error{beginPut(t, store, "a"), beginPut(t, store, "b"), begin(store.Close)}
		expect(t, store.Put(t.Context(), record("late")), errClosed)
		syncs <- nil
		syncs <- nil
		for _, reply := range replies {
			expect(t, <-reply, nil)
		}
	})
}
