package allocator

import (
	"sync/atomic"
	"time"
)

// Loan is the front of a block, lent out so that a number can be taken with one
// atomic add and no lock. Any other use of the block ends the loan, and takes
// back the numbers that are left.
type Loan struct {
	// given is the last number taken. Once it reaches last, the loan gives no more.
	given atomic.Int64
	last  int64
}

// Take returns the next number, unless the loan is used up or has ended.
func (l *Loan) Take() (number int64, ok bool) {
	number = l.given.Add(1)
	return number, number <= l.last
}

// Lend puts the block's first numbers into a new loan, and reports whether it had
// any. The borrower gets them, with the time at which they expire, and returns
// the last one that it wants.
func (s *Supply) Lend(loan *Loan, now time.Time, borrow func(offered Span, expires time.Time) (last int64)) bool {
	b := &s.Counter.block
	b.lock()
	defer b.mu.Unlock()
	if !b.serves(s.demand(1, now)) {
		return false
	}
	offered := Span{b.free[0].First, min(b.free[0].Last, s.Last)}
	loan.given.Store(offered.First - 1)
	loan.last = borrow(offered, b.expires)
	b.loan = loan
	return true
}

// endLoan removes from the block the numbers that the loan has given.
func (b *block) endLoan() {
	lastGiven := min(b.loan.given.Swap(b.loan.last), b.loan.last)
	var buffer [1]Span
	b.take(buffer[:0], lastGiven-b.free[0].First+1)
	b.loan = nil
}
