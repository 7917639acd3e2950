package main

import (
	"context"
	"sync"
	"time"

	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// withLatency adds latency to each call, half on the way there, and applies any limit.
func withLatency(store codegen.Store, limit *itemLimit) codegen.Store {
	return faultstore.Store{Inner: store, Intercept: func(_ context.Context, call faultstore.Call) error {
		arrives := time.Now().Add(addedLatency / 2)
		time.Sleep(addedLatency / 2)
		// A sleep overshoots, so the way back makes up for it.
		back := addedLatency/2 - time.Since(arrives)
		defer time.Sleep(back)
		if limit != nil && call.Writes() && !limit.admits(call.Key) {
			return driver.ErrTransient
		}
		return call.Apply()
	}}
}

const (
	itemWritesPerSecond = 1000
	// itemBurst is small, so that the limit holds over any 50 ms and not only on average.
	itemBurst = 50 * time.Millisecond
)

// itemLimit throttles each item as DynamoDB does. A write is billed whether or
// not its condition holds; a throttled one is not.
type itemLimit struct {
	mu sync.Mutex
	// paidUntil is when each item's units will have been earned back.
	paidUntil map[driver.Key]time.Time
}

func (l *itemLimit) admits(key driver.Key) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	now, paid := time.Now(), l.paidUntil[key]
	if paid.Before(now) {
		paid = now
	}
	paid = paid.Add(time.Second / itemWritesPerSecond)
	if paid.Sub(now) > itemBurst {
		return false
	}
	if l.paidUntil == nil {
		l.paidUntil = map[driver.Key]time.Time{}
	}
	l.paidUntil[key] = paid
	return true
}
