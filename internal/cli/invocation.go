package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/pkg/client"
)

// invocation is one run of a verb that calls the service.
type invocation struct {
	ctx     context.Context
	command *cobra.Command
	service *client.Client
	tenant  string
	args    []string
	output  outputFlags
}

// verbGroup sets up a command that only holds other verbs.
func verbGroup(command *cobra.Command, verbs ...*cobra.Command) *cobra.Command {
	// Without these two, a misspelt verb would print the help and succeed.
	command.Args = cobra.NoArgs
	command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	command.AddCommand(verbs...)
	return command
}

// serviceVerb sets up a verb that calls the service. It adds the connection and
// output flags, and takes the arguments that the command's Use line names.
func serviceVerb(command *cobra.Command, run func(*invocation) error) *cobra.Command {
	var connection connectionFlags
	var output outputFlags
	connection.addTo(command)
	output.addTo(command)
	names := strings.Fields(command.Use)[1:]
	command.Args = namedArgs(names...)
	command.RunE = func(command *cobra.Command, args []string) error {
		service, err := connection.connect(command.Context())
		if err != nil {
			return err
		}
		return run(&invocation{command.Context(), command, service, connection.tenantName(), args, output})
	}
	command.ValidArgsFunction = completeArguments(names, &connection)
	return command
}

// arg is empty for an optional argument that was left out.
func (in *invocation) arg(index int) string {
	if index < len(in.args) {
		return in.args[index]
	}
	return ""
}

// readFile takes - for standard input, and returns the name to use in messages.
func (in *invocation) readFile(name string) (_ string, content []byte, err error) {
	if name == "-" {
		content, err = io.ReadAll(in.command.InOrStdin())
		return "stdin", content, err
	}
	content, err = os.ReadFile(name)
	return name, content, err
}

// parseFiles reads and parses each named file. It returns all that was parsed,
// and the errors of all the files together.
func (in *invocation) parseFiles[T any](parse func(string, []byte) ([]T, error), names ...string) (all []T, _ error) {
	var problems []error
	for _, name := range names {
		var parsed []T
		name, content, err := in.readFile(name)
		if err == nil {
			parsed, err = parse(name, content)
		}
		all = append(all, parsed...)
		problems = append(problems, err)
	}
	return all, errors.Join(problems...)
}

func (in *invocation) print(value any, rows ...[]string) error {
	return in.output.print(in.command, value, rows...)
}

// notef prints a remark on standard error, which keeps it out of a script's input.
func (in *invocation) notef(format string, args ...any) {
	sayf(in.command.ErrOrStderr(), format, args...)
}
