package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/observe/alert"
	"github.com/codegen/codegen/internal/observe/alertlog"
	"github.com/codegen/codegen/pkg/codegen"
)

// alertFlags say where alerts go. No flag takes the URL itself, since it holds a
// token that the process list would show.
type alertFlags struct{ file string }

func (f *alertFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.file, "alert-webhook-file", "",
		"`FILE` that holds the URL for counter alerts, or JSON with the url and secret of a DingTalk robot "+
			"(default: the same in $"+envname.AlertWebhook+")")
}

// start returns the generator's OnAlert, and what to call once it has stopped.
func (f *alertFlags) start(log *slog.Logger) (onAlert func(context.Context, codegen.Alert), drain func(), err error) {
	webhook, err := f.webhook()
	if err != nil {
		return nil, nil, err
	}
	if webhook == nil {
		return func(ctx context.Context, raised codegen.Alert) { alertlog.Log(ctx, log, raised) }, func() {}, nil
	}
	queue := alert.NewQueue(func(ctx context.Context, alerts []codegen.Alert) error {
		return webhook.Send(ctx, os.Getenv(envname.Stage), alerts)
	}, log)
	return func(ctx context.Context, raised codegen.Alert) {
		alertlog.Log(ctx, log, raised)
		queue.Add(raised)
	}, queue.Close, nil
}

// webhook returns nil if none was asked for.
func (f *alertFlags) webhook() (*alert.Webhook, error) {
	source, setting := envname.AlertWebhook, os.Getenv(envname.AlertWebhook)
	if f.file != "" {
		content, err := os.ReadFile(f.file)
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			// The name may be the URL itself, given here by mistake.
			err = pathError.Err
		}
		if err != nil {
			return nil, fmt.Errorf("--alert-webhook-file must name a file that holds the URL: %w", err)
		}
		source, setting = "--alert-webhook-file", string(content)
	} else if setting == "" {
		return nil, nil
	}
	webhook, err := alert.ParseWebhook(setting)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return webhook, nil
}
