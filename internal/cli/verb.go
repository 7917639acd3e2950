package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/terminal"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

const completionTimeout = 3 * time.Second

// invocation is one run of a verb that calls the service.
type invocation struct {
	ctx     context.Context
	command *cobra.Command
	service *client.Client
	tenant  string
	args    []string
	output  outputFlags
}

// grouping completes a command that only holds verbs.
func grouping(command *cobra.Command, verbs ...*cobra.Command) *cobra.Command {
	// Without these two, a misspelt verb would print the help and succeed.
	command.Args = cobra.NoArgs
	command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	command.AddCommand(verbs...)
	return command
}

// calling completes a verb that calls the service. Its arguments are the ones
// that its Use line names.
func calling(command *cobra.Command, run func(*invocation) error) *cobra.Command {
	var connection connectionFlags
	var output outputFlags
	connection.addTo(command)
	output.addTo(command)
	names := strings.Fields(command.Use)[1:]
	command.Args = takes(names...)
	command.RunE = func(command *cobra.Command, args []string) error {
		service, err := connection.connect(command.Context())
		if err != nil {
			return err
		}
		return run(&invocation{command.Context(), command, service, connection.tenantName(), args, output})
	}
	command.ValidArgsFunction = func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		name := nameOfArgument(names, len(args))
		if name == "FILE" {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return complete(command.Context(), &connection, name, args, typed), cobra.ShellCompDirectiveNoFileComp
	}
	return command
}

func nameOfArgument(names []string, index int) string {
	if len(names) == 0 || index >= len(names) && !strings.Contains(names[len(names)-1], "...") {
		return ""
	}
	return strings.Trim(names[min(index, len(names)-1)], "[.]")
}

// complete offers nothing if the service cannot be asked.
func complete(ctx context.Context, connection *connectionFlags, name string, args []string, typed string) (choices []string) {
	if name != "RULE" && name != "PERIOD" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	service, err := connection.connect(ctx)
	if err != nil {
		return nil
	}
	if name == "PERIOD" {
		choices, _ = periodsOf(ctx, service, args[0])
		return choices
	}
	rules, _ := service.Rules(ctx, codegen.RuleFilter{RuleCode: typed})
	for _, rule := range rules {
		choices = append(choices, cobra.CompletionWithDesc(rule.RuleCode, terminal.Text(rule.RuleName)))
	}
	return choices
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

// notef tells the user what a script that reads standard output must not see.
func (in *invocation) notef(format string, args ...any) {
	sayf(in.command.ErrOrStderr(), format, args...)
}

// requestFlags are what chooses a counter and fills a code.
type requestFlags struct {
	params []string
	date   string
}

func (f *requestFlags) addTo(command *cobra.Command) {
	command.Flags().StringArrayVarP(&f.params, "param", "p", nil, "a business field as `NAME=VALUE`; repeat for more")
	command.Flags().StringVar(&f.date, "date", "", "the document's `DATE`, such as 2026-12-31 or an RFC 3339 instant (default: now)")
}

func (f *requestFlags) request(ruleCode string) (codegen.Request, error) {
	params, err := parseParams(f.params)
	return codegen.Request{RuleCode: ruleCode, BizDate: f.date, BizParams: params}, err
}

func parseParams(typed []string) (codegen.Params, error) {
	params := codegen.Params{}
	for _, param := range typed {
		name, value, found := strings.Cut(param, "=")
		if _, repeated := params[name]; !found || repeated {
			return nil, fmt.Errorf("--param %q must be NAME=VALUE, with each name given once", param)
		}
		params[name] = value
	}
	return params, nil
}

// refuseEmpty catches a script's unset variable, where leaving the flag out means something else.
func refuseEmpty(command *cobra.Command, flags ...string) error {
	for _, name := range flags {
		if flag := command.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}
