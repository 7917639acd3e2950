// Package alertlog writes the log line of a counter alert. It is apart from
// package alert so that the generate function holds no means of delivery.
package alertlog

import (
	"context"
	"log/slog"

	"github.com/codegen/codegen/internal/observe/metrics"
	"github.com/codegen/codegen/pkg/codegen"
)

// Field is the member of a JSON log line that holds an alert.
const Field = "alert"

// Log writes the line for an alert.
func Log(ctx context.Context, log *slog.Logger, alert codegen.Alert, more ...slog.Attr) {
	log.LogAttrs(ctx, slog.LevelWarn, "counter alert", append([]slog.Attr{slog.Any(Field, alert)}, more...)...)
}

// LogAndCount returns an OnAlert that logs each alert with its metric.
func LogAndCount(log *slog.Logger, format *metrics.Format) func(context.Context, codegen.Alert) {
	return func(ctx context.Context, alert codegen.Alert) {
		metric := metrics.CounterWarnings
		if alert.Kind == codegen.AlertExhausted {
			metric = metrics.CountersExhausted
		}
		Log(ctx, log, alert, format.One(metric))
	}
}
