package cli

import (
	"encoding/json/jsontext"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/codegen/codegen/internal/cli/atomicfile"
	"github.com/codegen/codegen/internal/cli/rulefile"
	"github.com/codegen/codegen/internal/cli/terminal"
	"github.com/codegen/codegen/pkg/codegen"
)

// outputFlags choose between text for people and JSON for scripts.
type outputFlags struct{ json bool }

func (f *outputFlags) addTo(command *cobra.Command) {
	command.Flags().BoolVar(&f.json, "json", false, "print JSON, for scripts")
}

// print writes the value as JSON, or else the rows as a table.
func (f *outputFlags) print(command *cobra.Command, value any, rows ...[]string) error {
	if f.json {
		return printJSON(command.OutOrStdout(), value)
	}
	var table terminal.Table
	for _, cells := range rows {
		table.Add(cells...)
	}
	return table.Flush(command.OutOrStdout())
}

func printJSON(out io.Writer, value any) error {
	return terminal.WriteJSON(out, value, jsontext.WithIndent("  "))
}

// printSettings writes YAML or JSON that an apply verb reads back.
func printSettings(out io.Writer, value any, asJSON bool) error {
	if asJSON {
		return printJSON(out, value)
	}
	var text strings.Builder
	if err := rulefile.WriteYAML(&text, value); err != nil {
		return err
	}
	// All text is in double quotes, where YAML reads the escapes back.
	_, err := io.WriteString(out, terminal.Lines(text.String()))
	return err
}

// writeOutput writes to the file that --output names, or to stdout if path is
// empty. The file appears only once it is complete, so that half an export is
// never taken for the whole.
func writeOutput(path string, stdout io.Writer, write func(io.Writer) error) error {
	if path == "" {
		return write(stdout)
	}
	if existing, err := os.Lstat(path); err == nil && !existing.Mode().IsRegular() {
		return fmt.Errorf("--output %q is not a regular file; redirect standard output instead", path)
	}
	return atomicfile.Replace(path, func(file *os.File) error { return write(file) })
}

func row(cells ...any) []string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = fmt.Sprint(cell)
	}
	return texts
}

// sayf prints one line. It escapes line breaks and control characters in its arguments.
func sayf(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, terminal.Text(fmt.Sprintf(format, args...)))
}

// counted returns "1 rule" or "2 rules".
func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

// localTime gives the offset too, since the rule's zone may be another.
func localTime(milliseconds codegen.Int) string {
	if milliseconds == 0 {
		return ""
	}
	return time.UnixMilli(int64(milliseconds)).Format("2006-01-02 15:04:05 -07:00")
}

// newProgress draws on standard error if that is a terminal. A total of -1 means unknown.
func newProgress(command *cobra.Command, description string, total int64) *progressbar.ProgressBar {
	if !isTerminal(command.ErrOrStderr()) || total == 0 {
		return progressbar.NewOptions(-1, progressbar.OptionSetVisibility(false))
	}
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(command.ErrOrStderr()),
		progressbar.OptionSetDescription(terminal.Text(description)),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionClearOnFinish())
}

func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
