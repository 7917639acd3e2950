package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/envname"
)

type tokenFlags struct {
	value string
	file  string
	given func(flag string) bool
}

func (f *tokenFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.file, "token-file", "",
		"`FILE` that holds the bearer token (default: the token in $"+envname.Token+")")
	command.Flags().StringVar(&f.value, "token", "",
		"the bearer `TOKEN` itself, which other users can see in the process list")
	f.given = command.Flags().Changed
}

// read returns the token, or "" if none was asked for. A flag that yields an
// empty token is an error, since it would leave the server open.
func (f *tokenFlags) read() (string, error) {
	switch {
	case f.given("token") && f.given("token-file"):
		return "", errors.New("--token and --token-file exclude each other; give one")
	case f.given("token"):
		return cleanToken("--token", f.value)
	case f.given("token-file"):
		content, err := os.ReadFile(f.file)
		if err != nil {
			return "", fmt.Errorf("--token-file: %w", err)
		}
		return cleanToken("--token-file", string(content))
	case os.Getenv(envname.Token) != "":
		return cleanToken(envname.Token, os.Getenv(envname.Token))
	default:
		return "", nil
	}
}

// cleanToken drops what an editor adds, and refuses what a header cannot carry.
func cleanToken(source, text string) (string, error) {
	token := strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%s must hold one word of printable ASCII, "+
			"such as the output of `openssl rand -hex 32`", source)
	}
	return token, nil
}
