package cli

import (
	"crypto/rand"
	"fmt"
	"net"
	"strings"

	"github.com/spf13/cobra"

	webconsole "github.com/codegen/codegen/internal/console"
	"github.com/codegen/codegen/internal/observe/logging"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

func init() { register(newConsoleCommand) }

func newConsoleCommand() *cobra.Command {
	var connection connectionFlags
	var port uint16
	command := &cobra.Command{
		Use:   "console",
		Short: "Serve the web console for a deployed service, on this machine",
		Long: `Serve the web console on 127.0.0.1, and pass its requests to the endpoint with
your AWS credentials or your token. The browser never sees them.

Open the link that is printed. Until this command stops, whoever on this machine
has the link can act as you. No browser is started, since the link would then
show in the process list.`,
		Example: `  codegen console --endpoint https://abc123.execute-api.eu-west-1.amazonaws.com
  codegen console --endpoint https://codes.example.com --token-file token.txt --tenant acme`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return serveConsole(command, &connection, port) },
	}
	command.Flags().Uint16Var(&port, "port", 0, "`PORT` to listen on (default: a free one)")
	connection.addTo(command)
	return command
}

func serveConsole(command *cobra.Command, connection *connectionFlags, port uint16) error {
	endpoint, options, err := connection.resolve(command.Context())
	if err != nil {
		return err
	}
	service, err := client.New(endpoint, options)
	if err != nil {
		return err
	}
	if options.Tenant != "" {
		if err := codegen.CheckTenant(options.Tenant); err != nil {
			return err
		}
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(port)})
	if err != nil {
		return fmt.Errorf("%w; choose another port with --port", err)
	}
	config := webconsole.Config{
		Endpoint: strings.TrimRight(endpoint, "/"),
		Auth:     authOf(options),
		Tenant:   options.Tenant,
	}
	token, log := rand.Text(), logging.New(command.ErrOrStderr())
	// A browser sends no fragment to any server, so the token stays out of requests' URLs.
	fmt.Fprintf(command.OutOrStdout(), "http://%s/#token=%s\n", listener.Addr(), token)
	sayf(command.ErrOrStderr(), "Open this link for the console of %s. Keep it to yourself. Ctrl-C stops it.",
		config.Endpoint)
	handler := webconsole.NewHandler(webconsole.Relay{Client: service}, token, config, log)
	return server.Serve(command.Context(), listener, handler, log)
}

func authOf(options client.Options) webconsole.Auth {
	switch {
	case options.AWS != nil:
		return webconsole.AuthAWS
	case options.Token != "":
		return webconsole.AuthToken
	default:
		return webconsole.AuthNone
	}
}
