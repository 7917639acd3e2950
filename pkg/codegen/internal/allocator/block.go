package allocator

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

const (
	// blockLife keeps the codes of different processes roughly in order.
	blockLife = time.Minute
	// blockExtension is how long an expired block serves on when no new one can be had.
	blockExtension = 5 * time.Second
)

// block holds the numbers that a process has leased from one counter.
type block struct {
	// leasing is held while the store is asked for more.
	leasing storeclient.Mutex
	// recordsFail keeps keyed requests away from the block, until one of them succeeds.
	recordsFail atomic.Bool

	mu sync.Mutex
	// free is in ascending order.
	free []Span
	// used counts the numbers issued since the block was last dropped. It sizes the next lease.
	used int64
	// The numbers serve from earliest until expires.
	earliest, expires time.Time
	// save is the log position of the rule save that the numbers were leased under.
	save int64
	// loan, if set, is taking numbers from the front of free.
	loan *Loan
}

// demand says how many numbers a caller wants, and which will do.
type demand struct {
	count int64
	last  int64
	save  int64
	now   time.Time
	// anyAge lets an expired block serve, as the store is down.
	anyAge bool
}

// lock also ends the loan, so that free is exact while the lock is held.
func (b *block) lock() {
	b.mu.Lock()
	if b.loan != nil {
		b.endLoan()
	}
}

// takeAll appends the numbers to dst, if the block is current and has them all.
func (b *block) takeAll(dst []Span, d *demand) ([]Span, bool) {
	b.lock()
	defer b.mu.Unlock()
	if !b.serves(d) {
		return dst, false
	}
	return b.take(dst, d.count), true
}

// peek returns the number that takeAll would start with.
func (b *block) peek(d *demand) (next int64, inHand bool) {
	b.lock()
	defer b.mu.Unlock()
	if !b.serves(d) {
		return 0, false
	}
	return b.free[0].First, true
}

// takeAvailable takes as many of the numbers as the block has.
func (b *block) takeAvailable(d *demand) (taken []Span, missing, used int64) {
	b.lock()
	defer b.mu.Unlock()
	count := min(d.count, b.usable(d))
	if b.save == d.save {
		used = b.used + count
	}
	return b.take(nil, count), d.count - count, used
}

// noteLostToRecord is for a request record that may or may not have been stored,
// whose numbers therefore cannot be given back. It keeps keyed requests away from
// the block, so that retries do not drain it.
func (b *block) noteLostToRecord() {
	b.recordsFail.Store(true)
	b.lock()
	defer b.mu.Unlock()
	b.used = 0
}

// noteTakenFromCounter counts as used the numbers that a keyed request took from
// the counter itself, and reports whether the block is empty.
func (b *block) noteTakenFromCounter(d *demand) (used int64, empty bool) {
	b.recordsFail.Store(false)
	b.lock()
	defer b.mu.Unlock()
	if b.save > d.save {
		return 0, false
	}
	if b.save < d.save || b.expired(d.now) {
		b.drop(d.save)
		b.expireAt(d.now.Add(blockLife))
	}
	b.used += d.count
	return b.used, len(b.free) == 0
}

// needsReplacing reports whether the block has expired with numbers left. It then
// extends the block, so that others go on taking those while the caller asks for
// a new one. A block of an earlier save, or an expired and empty one, is dropped.
func (b *block) needsReplacing(d *demand) bool {
	b.lock()
	defer b.mu.Unlock()
	expired := b.save == d.save && b.expired(d.now)
	if b.save < d.save || expired && len(b.free) == 0 {
		b.drop(d.save)
		return false
	}
	if expired {
		b.expireAt(d.now.Add(blockExtension))
	}
	return expired
}

// fill adds a lease, of which the caller keeps the first d.count numbers. With
// replace, what the block held is dropped.
func (b *block) fill(lease Span, d *demand, replace bool) {
	b.lock()
	defer b.mu.Unlock()
	if b.save != d.save {
		return
	}
	if replace {
		b.drop(b.save)
	}
	if d.count < lease.Size() {
		b.free = append(b.free, Span{lease.First + d.count, lease.Last})
	}
	b.used += d.count
	b.expireAt(d.now.Add(blockLife))
}

// giveBack returns numbers that surely were not issued.
func (b *block) giveBack(numbers []Span, save int64) {
	b.lock()
	defer b.mu.Unlock()
	if b.save != save {
		return
	}
	for _, returned := range numbers {
		at := slices.IndexFunc(b.free, func(s Span) bool { return s.First > returned.First })
		if at < 0 {
			at = len(b.free)
		}
		b.free = slices.Insert(b.free, at, returned)
		b.used = max(b.used-returned.Size(), 0)
	}
}

// The methods below need the lock.

func (b *block) serves(d *demand) bool {
	return (d.anyAge || !b.expired(d.now)) && b.usable(d) >= d.count
}

func (b *block) drop(save int64) { b.free, b.used, b.save = nil, 0, max(b.save, save) }

func (b *block) expireAt(expires time.Time) {
	b.earliest, b.expires = expires.Add(-blockLife-storeclient.RequestTimeout), expires
}

// expired also holds once the clock has stepped back to before the lease.
func (b *block) expired(now time.Time) bool { return !now.Before(b.expires) || now.Before(b.earliest) }

// usable is 0 for a request under another save, whose proof may not cover these numbers.
func (b *block) usable(d *demand) (count int64) {
	if b.save != d.save {
		return 0
	}
	for _, free := range b.free {
		count += max(min(free.Last, d.last)-free.First+1, 0)
	}
	return count
}

func (b *block) take(dst []Span, count int64) []Span {
	b.used += count
	for count > 0 {
		free := &b.free[0]
		size := min(count, free.Size())
		dst = append(dst, Span{free.First, free.First + size - 1})
		count, free.First = count-size, free.First+size
		if free.Size() == 0 {
			b.free = slices.Delete(b.free, 0, 1)
		}
	}
	return dst
}
