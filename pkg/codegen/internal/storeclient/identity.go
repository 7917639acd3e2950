package storeclient

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// identityLife is less than it takes to delete a table and restore another
// under its name.
const identityLife = time.Minute

// knownIdentity is what a process knows of which store it is talking to.
type knownIdentity struct {
	// lastAnswer is when the store last answered any call, in nanoseconds.
	lastAnswer atomic.Int64
	// doubts counts the silences and failures during which the store could have
	// been replaced.
	doubts atomic.Int64

	mu      sync.Mutex
	value   string
	askedAt time.Time
	// doubtsSettled is the count of doubts when value was read. A higher count
	// means that value must be read again before it is trusted.
	doubtsSettled int64
}

func (i *knownIdentity) noteAnswer(now time.Time) {
	i.doubtAfterSilence(now)
	i.lastAnswer.Store(now.UnixNano())
}

func (i *knownIdentity) doubtAfterSilence(now time.Time) {
	if time.Duration(now.UnixNano()-i.lastAnswer.Load()).Abs() > identityLife {
		i.doubts.Add(1)
	}
}

// DoubtIdentity makes the next call of [Client.Identity] ask the store.
func (c *Client) DoubtIdentity() { c.identity.doubts.Add(1) }

// Identity returns the store's identity, which differs in a restored copy.
//
// After a silence or a failure, every caller waits for the store's answer.
// Otherwise one caller asks each minute, and keeps the old answer if that fails:
// DynamoDB's control plane can be down while its tables work.
func (c *Client) Identity(ctx context.Context) (string, error) {
	known, now := &c.identity, c.Now()
	known.doubtAfterSilence(now)
	known.mu.Lock()
	value, doubts := known.value, known.doubts.Load()
	trusted := value != "" && known.doubtsSettled == doubts
	due := now.Sub(known.askedAt).Abs() >= identityLife
	if due {
		known.askedAt = now
	}
	known.mu.Unlock()
	if trusted && !due {
		return value, nil
	}

	var answer string
	var err error
	if trusted {
		answer, err = c.Driver.Identity(ctx)
		if err != nil {
			return value, nil // Nothing suggests that the store has been replaced.
		}
	} else {
		// The silence has been counted above, and must not count again when the answer comes.
		known.lastAnswer.Store(now.UnixNano())
		answer, err = c.fetch(ctx, func() (string, error) { return c.Driver.Identity(ctx) })
		if err != nil {
			return "", err
		}
	}

	known.mu.Lock()
	defer known.mu.Unlock()
	if known.value != "" && known.value != answer {
		c.OnReplaced()
	}
	known.value, known.doubtsSettled = answer, doubts
	return answer, nil
}
