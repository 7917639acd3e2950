package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/pkg/codegen"
)

// refuseEmpty fails if one of the flags was given an empty value. That is usually a
// script's unset variable, and must not be treated as leaving the flag out.
func refuseEmpty(command *cobra.Command, flags ...string) error {
	for _, name := range flags {
		if flag := command.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}

// namedArgs checks a verb's arguments by their names. One in [brackets] is optional,
// and one with dots... may be repeated.
func namedArgs(names ...string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) > len(names) && !strings.Contains(strings.Join(names, ""), "..."):
			return fmt.Errorf("%q is one argument too many; see `%s --help`", args[len(names)], command.CommandPath())
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return fmt.Errorf("%s is missing; see `%s --help`", names[len(args)], command.CommandPath())
		}
		return nil
	}
}

// parseNumber reads 0042 as 42, where a flag of type int would read it in octal.
func parseNumber(name, text string) (codegen.Int, error) {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil || number < 0 {
		return 0, fmt.Errorf("%s is %q; it must be a whole number such as 42", name, text)
	}
	return codegen.Int(number), nil
}
