package storeclient

import "context"

// Mutex is a lock that may be held across calls to the store. Those can take
// seconds, so a caller who is waiting for the lock can give up.
type Mutex chan struct{}

// NewMutex returns an unlocked Mutex.
func NewMutex() Mutex { return make(Mutex, 1) }

// Lock fails with an [*UnavailableError] if ctx ends first.
func (m Mutex) Lock(ctx context.Context) error {
	select {
	case m <- struct{}{}:
		return nil
	case <-ctx.Done():
		return Unavailable(ctx.Err())
	}
}

// TryLock takes the lock only if it is free.
func (m Mutex) TryLock() bool {
	select {
	case m <- struct{}{}:
		return true
	default:
		return false
	}
}

// Unlock frees the lock.
func (m Mutex) Unlock() { <-m }
