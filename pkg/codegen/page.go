package codegen

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"iter"
	"time"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// page is a run of entries. Those that have left a counter are stored as pages,
// which may overlap, since two callers can fold at once.
type page struct {
	// Floor is the number before the first entry's.
	Floor   int64  `json:"floor"`
	Entries []byte `json:"entries"`
}

func pageOf(floor int64, entries [][]byte) page {
	return page{Floor: floor, Entries: bytes.Join(entries, nil)}
}

// placedEntry is an entry with the numbers that its place gives it.
type placedEntry struct {
	entry
	encoded []byte
	span
}

func (p page) entries() iter.Seq2[placedEntry, error] {
	return func(yield func(placedEntry, error) bool) {
		for rest, last := p.Entries, p.Floor; len(rest) > 0; {
			e, length, err := decodeEntry(rest)
			if !yield(placedEntry{e, rest[:length], span{last + 1, last + e.count}}, err) || err != nil {
				return
			}
			rest, last = rest[length:], last+e.count
		}
	}
}

// find returns the numbers of an entry.
func (p page) find(encoded []byte) (numbers span, found bool, err error) {
	for placed, err := range p.entries() {
		if err != nil || bytes.Equal(placed.encoded, encoded) {
			return placed.span, err == nil, err
		}
	}
	return span{}, false, nil
}

func (p page) last() (int64, error) {
	last := p.Floor
	for placed, err := range p.entries() {
		if err != nil {
			return 0, err
		}
		last = placed.Last
	}
	return last, nil
}

// pages yields a counter's stored pages that end above a number.
func (e *engine) pages(ctx context.Context, counter driver.Key, above int64, firstLimit int) iter.Seq2[page, error] {
	return func(yield func(page, error) bool) {
		for record, err := range e.records(ctx, pageKey(counter, above), firstLimit) {
			var stored page
			if err == nil {
				err = json.Unmarshal(record.Value, &stored)
			}
			if !yield(stored, err) || err != nil {
				return
			}
		}
	}
}

// fold moves all but the newest entries of a counter to a page. Any caller can
// do it again, so a failure is harmless until the counter is full.
func (c *counter) fold(ctx context.Context, state driver.Counter) error {
	moved := len(state.Recent) - c.engine.folding.keep
	joint, isJoint := c.engine.store.(driver.JointStore)
	if !isJoint {
		moved = min(moved, maxTrimmed)
	}
	old := pageOf(state.Floor, state.Recent[:moved])
	last, err := old.last()
	if err != nil {
		return err
	}
	value, err := json.Marshal(old)
	if err != nil {
		return err
	}
	// A page that is already there ends at the same number, and starts at a floor that the counter has had.
	record, trimming := driver.Record{Key: pageKey(c.key, last), Value: value}, driver.Trimming{Entries: moved, OldFloor: state.Floor, NewFloor: last}
	if isJoint {
		return ignoring(driver.ErrConditionFailed, joint.PutAndTrim(ctx, record, c.key, trimming))
	}
	if err := ignoring(driver.ErrConditionFailed, c.engine.store.Put(ctx, record)); err != nil {
		return err
	}
	// A throttled trim lets the counter fill, so it is sent again while that is quick.
	for began, tries := time.Now(), 1; ; tries++ {
		err = c.engine.store.Trim(ctx, c.key, trimming)
		if !errors.Is(err, driver.ErrTransient) || tries == 4 || time.Since(began) > 100*time.Millisecond {
			return ignoring(driver.ErrConditionFailed, err)
		}
	}
}

// folding says when entries move from a counter to the ledger.
type folding struct {
	// keep entries stay, so that a caller who is a few writes behind passes the fence.
	keep int
	// A writer folds when it leaves so many entries, and again at every step beyond.
	from, step int
	// itemBytes is the size to keep a counter below: one write unit.
	itemBytes int
}

// maxTrimmed is the most entries that a Trimming may drop.
const maxTrimmed = 64

var (
	defaultFolding = folding{keep: 8, from: 24, step: 16, itemBytes: 1024}
	roomyFolding   = folding{keep: 48, from: 48 + maxTrimmed, step: 48, itemBytes: 8 << 10}
)

// capacity is the most entries that the counter with this key may hold.
func (f folding) capacity(key driver.Key) int {
	// DynamoDB counts names, three numbers of 11 bytes, and a byte for each element.
	const overhead = 60
	fits := (f.itemBytes - overhead - len(key.Partition) - len(key.Sort)) / (maxEntryBytes + 1)
	return max(fits, f.from)
}

func (f folding) due(entries, capacity int) bool {
	return entries >= capacity || entries >= f.from && (entries-f.from)%f.step == 0
}

// canWait reports whether the next step comes before the counter is full.
func (f folding) canWait(entries, capacity int) bool { return entries+f.step < capacity }
