package codegen

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
)

// margin is skipped by each new counter of a period that began by Through, since
// a lost store may have had that counter.
type margin struct {
	Numbers int64  `json:"numbers"`
	Through string `json:"through"`
	By      string `json:"by"`
}

const marginReason = "the margin of a recovery from a backup"

// margin returns how many numbers the source's counter skips if it is new, and
// who asked for that.
func (s *source) margin() (numbers int64, by string) {
	for _, m := range s.rule.stamp.Margins {
		through, err := time.Parse(time.DateOnly, m.Through)
		// Reset keys of one kind sort by time.
		if err != nil || s.resetKey <= s.layout.resetKey(through.Add(23*time.Hour)) {
			numbers, by = numbers+m.Numbers, m.By
		}
	}
	return min(numbers, maxNumber+1-s.layout.sequence.first), by
}

// survey finds the store's last activity, and skips the margin on every counter.
func (r *recoverer) survey(ctx context.Context, identity string) error {
	skip := func(ctx context.Context, counter driver.KeyedCounter) error {
		return r.skipMargin(ctx, counter, identity)
	}
	return r.scan(ctx, r.store, func(scanned driver.Scanned) error {
		r.noteActivity(scanned)
		if r.Margin == 0 {
			return nil
		}
		return inParallel(ctx, scanned.Counters, &r.report.SkippedCounters, skip)
	})
}

func (r *recoverer) skipMargin(ctx context.Context, counter driver.KeyedCounter, identity string) error {
	note := r.note(marginReason)
	// With a key, a repeated recovery skips nothing more. This one ends in a line
	// break, which no caller's key can hold.
	note.Key = fmt.Sprintln("margin", identity, r.Margin, counter.Key.Sort)
	note.Base, note.Count = counter.N, min(r.Margin, maxNumber-counter.N)
	if note.Count == 0 {
		return driver.ErrConditionFailed
	}
	rule, _, _ := keyspace.SplitCounter(counter.Key)
	entry := allocator.Entry{Kind: allocator.Skipped}
	return r.allocator.Counter(counter.Key).Account(ctx, rule, entry, note, maxNumber)
}

func (r *recoverer) noteActivity(scanned driver.Scanned) {
	saw := func(at time.Time) {
		if at.After(r.report.LastActivity) {
			r.report.LastActivity = at.UTC()
		}
	}
	for _, counter := range scanned.Counters {
		for entry, err := range allocator.RecentEntries(counter.Counter) {
			if err == nil {
				saw(entry.At)
			}
		}
	}
	for _, record := range scanned.Records {
		switch {
		case strings.HasPrefix(record.Key.Partition, keyspace.Requests):
			request, err := allocator.DecodeRequest(record.Key, record.Value)
			if err == nil && request.Reason != marginReason {
				saw(time.UnixMilli(request.Time))
			}
		case strings.HasPrefix(record.Key.Partition, keyspace.Rules):
			if saved, err := decodeSave(record.Value); err == nil {
				saw(time.UnixMilli(int64(saved.Rule.UpdateTime)))
			}
		}
	}
}
