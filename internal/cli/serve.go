package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/api"
	webconsole "github.com/codegen/codegen/internal/console"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/observe/logging"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

type serveFlags struct {
	address  string
	timeZone string
	samples  bool
	store    storeFlags
	token    tokenFlags
	alerts   alertFlags
}

func newServeCommand() *cobra.Command {
	var flags serveFlags
	command := &cobra.Command{
		Use:   "serve (--data DIR | --table NAME)",
		Short: "Serve the whole API and the web console from this process",
		Long: `Serve the whole API from this process, on an embedded store or on DynamoDB.
The web console is at /. Create an embedded store first, with "codegen init".

Any address but loopback needs a token, which callers send in the header
"Authorization: Bearer TOKEN". GET /healthz needs none. On SIGTERM or Ctrl-C the
server answers the requests under way, sends its waiting alerts, and stops.

Logs are JSON lines on standard error. A counter that passes its rule's warnAt or
runs out is logged, and posted to the webhook if there is one.`,
		Example: `  codegen serve --data data --samples
  codegen serve --data /var/lib/codegen --time-zone Asia/Shanghai --addr :8080 --token-file token.txt
  codegen serve --table codegen --dynamodb-endpoint http://127.0.0.1:8000`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			log := logging.New(command.ErrOrStderr())
			return flags.serve(command.Context(), command.OutOrStdout(), log)
		},
	}
	command.Flags().StringVar(&flags.address, "addr", server.DefaultAddress,
		"`HOST:PORT` to listen on; port 0 picks a free one")
	command.Flags().StringVar(&flags.timeZone, "time-zone", "",
		"IANA `ZONE` for new rules, such as Asia/Shanghai (default: this machine's)")
	command.Flags().BoolVar(&flags.samples, "samples", false,
		"create the store and the sample rules if they are absent, and print a request to try")
	flags.store.addTo(command)
	flags.token.addTo(command)
	flags.alerts.addTo(command)
	return command
}

func (f *serveFlags) serve(ctx context.Context, out io.Writer, log *slog.Logger) (err error) {
	token, err := f.token.read()
	if err != nil {
		return err
	}
	address, err := server.Resolve(f.address, token)
	if errors.Is(err, server.ErrTokenRequired) {
		return fmt.Errorf("--addr %q: %w; set %s or --token-file", f.address, err, envname.Token)
	} else if err != nil {
		return fmt.Errorf("--addr must be HOST:PORT, such as %s: %w", server.DefaultAddress, err)
	}
	zone, err := timeZone(f.timeZone)
	if err != nil {
		return err
	}
	onAlert, drainAlerts, err := f.alerts.start(log)
	if err != nil {
		return err
	}
	defer drainAlerts()

	f.store.createDirectory, f.store.createTable = f.samples, true
	store, closeStore, err := f.store.open(ctx, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closeStore()) }()
	generator, err := codegen.New(store, codegen.Options{TimeZone: zone, Logger: log, OnAlert: onAlert})
	if err != nil {
		return err
	}
	refusal := generator.CheckStore(ctx)
	if refusal != nil && !errors.Is(refusal, codegen.ErrUnavailable) {
		return refusal
	}
	withSamples := f.samples && refusal == nil
	if withSamples {
		if err := createSamples(ctx, generator); err != nil {
			return err
		}
	}

	// Listening comes last, so that /healthz answers only once all is ready.
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	fmt.Fprintf(out, "Serving on http://%s from %s, in time zone %s\n", listener.Addr(), &f.store, zone)
	if refusal != nil {
		reportRefusal(ctx, out, log, store, refusal)
	}
	if withSamples {
		fmt.Fprintf(out, "Try:\n  %s\n", sampleRequest(listener.Addr().(*net.TCPAddr), token != ""))
	}
	fmt.Fprintf(out, "Console: http://%s/\n", reachable(listener.Addr().(*net.TCPAddr)))
	defer tuneMemory()()
	service := api.New(generator, log, api.RightGenerate, api.RightManage)
	config := webconsole.Config{Auth: authOf(client.Options{Token: token})}
	handler := webconsole.NewHandler(service, token, config, log).WithBackup(store, log)
	return untilHalted(ctx, store, func(ctx context.Context) error {
		return server.ServeAPI(ctx, listener, handler, log)
	})
}

// reportRefusal says why a server that answers reads will not issue codes.
func reportRefusal(ctx context.Context, out io.Writer, log *slog.Logger, store codegen.Store, refusal error) {
	reason := refusal.Error()
	// The Generator takes every copy for a restored backup. The embedded store knows more.
	if embedded, ok := store.(*boltstore.Store); ok {
		reason = cmp.Or(originAdvice(embedded.Origin()), reason)
	}
	log.ErrorContext(ctx, "not issuing codes", "error", reason)
	sayf(out, "Not issuing codes: %s", reason)
}
