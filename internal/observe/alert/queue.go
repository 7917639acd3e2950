package alert

import (
	"context"
	"log/slog"
	"time"

	"github.com/codegen/codegen/pkg/codegen"
)

const (
	queueCapacity = 1000
	// Ten attempts span 18 minutes, so that a brief outage loses nothing.
	maxAttempts  = 10
	maxRetryWait = 5 * time.Minute
	// drainTimeout fits between the server's own drain and a supervisor's kill.
	drainTimeout = 4 * time.Second
)

// SendFunc makes one attempt to deliver alerts.
type SendFunc func(context.Context, []codegen.Alert) error

// Queue delivers alerts in the background. Those that arrive while it waits or
// sends share the next message.
type Queue struct {
	send    SendFunc
	log     *slog.Logger
	pending chan codegen.Alert
	closing chan struct{}
	done    chan struct{}
	abort   context.CancelFunc
}

// NewQueue starts a Queue, which must be closed.
func NewQueue(send SendFunc, log *slog.Logger) *Queue {
	ctx, abort := context.WithCancel(context.Background())
	q := &Queue{
		send: send, log: log, abort: abort,
		pending: make(chan codegen.Alert, queueCapacity),
		closing: make(chan struct{}),
		done:    make(chan struct{}),
	}
	go q.run(ctx)
	return q
}

// Add never blocks: when the queue is full, the alert is not delivered.
func (q *Queue) Add(alert codegen.Alert) {
	select {
	case q.pending <- alert:
	default:
		q.logLost(1, "the queue is full")
	}
}

// Close makes a last attempt at what is waiting, within a few seconds.
func (q *Queue) Close() {
	defer q.abort()
	deadline := time.AfterFunc(drainTimeout, q.abort)
	defer deadline.Stop()
	close(q.closing)
	<-q.done
}

func (q *Queue) run(ctx context.Context) {
	defer close(q.done)
	var unsent []codegen.Alert
	for open := true; open; {
		select {
		case first := <-q.pending:
			unsent = q.deliver(ctx, q.withPending([]codegen.Alert{first}))
			open = q.pause(postInterval)
		case <-q.closing:
			open = false
		}
	}
	unsent = q.withPending(unsent)
	if len(unsent) > 0 {
		if err := q.send(ctx, unsent); err != nil {
			q.logLost(len(unsent), err.Error())
		}
	}
}

// deliver sends alerts, with retries. If the queue closes while they wait for a
// retry, it returns them for one last attempt.
func (q *Queue) deliver(ctx context.Context, alerts []codegen.Alert) []codegen.Alert {
	for attempt := 1; ; attempt++ {
		err := q.send(ctx, alerts)
		if err == nil {
			return nil
		}
		if attempt == maxAttempts {
			q.logLost(len(alerts), err.Error())
			return nil
		}
		q.log.Warn(failedMessage, "count", len(alerts), "attempt", attempt, "error", err.Error())
		if !q.pause(min(postInterval<<(attempt-1), maxRetryWait)) {
			return alerts
		}
	}
}

func (q *Queue) withPending(alerts []codegen.Alert) []codegen.Alert {
	for range len(q.pending) {
		alerts = append(alerts, <-q.pending)
	}
	return alerts
}

// pause returns false, early, once the queue is closing.
func (q *Queue) pause(duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-q.closing:
		return false
	}
}

func (q *Queue) logLost(count int, reason string) {
	q.log.Error("alerts dropped", "count", count, "error", reason)
}
