package alert

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/codegen/codegen/internal/observe/logging"
	"github.com/codegen/codegen/internal/observe/metrics"
)

const failedMessage = "alert delivery failed"

// Forwarder posts the alert lines that a CloudWatch Logs subscription brings.
type Forwarder struct {
	Stage string
	// Setting returns the text for [ParseWebhook]. It is read for each message,
	// so that a corrected secret serves the very next retry.
	Setting func(context.Context) (string, error)
	Log     *slog.Logger

	turn     sync.Mutex
	nextPost time.Time
}

// Handle sends an event's alerts as one message. Lambda retries if it fails.
func (f *Forwarder) Handle(ctx context.Context, event events.CloudwatchLogsEvent) error {
	ctx = logging.WithIDs(ctx, logging.IDs{Request: logging.InvocationID(ctx)})
	found := message{Stage: f.Stage}
	err := found.addLines(event)
	if err == nil && found.count() > 0 {
		err = f.send(ctx, found)
	}
	if err != nil {
		f.Log.ErrorContext(ctx, failedMessage, "count", found.count(), "error", err.Error(),
			metrics.NewFormat(f.Stage).One(metrics.FailedAlertDeliveries))
	}
	return err
}

func (f *Forwarder) send(ctx context.Context, m message) error {
	// Ending before Lambda's timeout leaves time to count the failure.
	if deadline, bounded := ctx.Deadline(); bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-time.Second))
		defer cancel()
	}
	setting, err := f.Setting(ctx)
	if err != nil {
		return err
	}
	webhook, err := ParseWebhook(setting)
	if err != nil {
		return err
	}

	f.turn.Lock()
	defer f.turn.Unlock()
	select {
	case <-time.After(min(time.Until(f.nextPost), postInterval)):
	case <-ctx.Done():
		return ctx.Err()
	}
	// Round drops the monotonic reading, which may stand still during a freeze.
	f.nextPost = time.Now().Round(0).Add(postInterval)
	return webhook.send(ctx, m)
}
