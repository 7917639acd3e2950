// Package demo holds what `make demo-billing` and `make demo-pull` do. Each
// checks what it prints.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"text/tabwriter"
	"time"

	"github.com/codegen/codegen/internal/workflow/secrets"
	"github.com/codegen/codegen/pkg/client"
)

const (
	awaitTimeout = time.Minute
	// secretPrefix is the stack's default.
	secretPrefix = "codegen/prod"
)

// Environment is what a demo runs against: a new local stack, whose schedules are running.
type Environment struct {
	Service *client.Client
	// Secrets is the directory that the stack reads secrets from.
	Secrets string
	Out     io.Writer
}

// SetSecret gives the default tenant a secret.
func (e Environment) SetSecret(name, value string) error {
	file := filepath.Join(e.Secrets, secrets.Vault{Prefix: secretPrefix}.FullName("", name))
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(value), 0o600)
}

func (e Environment) say(format string, args ...any) { fmt.Fprintf(e.Out, format+"\n", args...) }

// table prints rows whose cells are separated by tabs.
func (e Environment) table(rows []string) error {
	columns := tabwriter.NewWriter(e.Out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(columns, "  "+row)
	}
	return columns.Flush()
}

// Await reads until the value is ready.
func Await[T any](ctx context.Context, what string, read func() (T, error), ready func(T) bool) (T, error) {
	for deadline := time.Now().Add(awaitTimeout); ; time.Sleep(200 * time.Millisecond) {
		value, err := read()
		switch {
		case err != nil || ctx.Err() != nil:
			return value, fmt.Errorf("waiting for %s: %w", what, cmp.Or(ctx.Err(), err))
		case ready(value):
			return value, nil
		case time.Now().After(deadline):
			return value, fmt.Errorf("waited %v for %s, and last read %+v", awaitTimeout, what, value)
		}
	}
}

// checkLedger fails unless a rule has issued count numbers, with no gap.
func (e Environment) checkLedger(ctx context.Context, ruleCode string, count int) error {
	counters, _, err := e.Service.Counters(ctx, ruleCode, "", 1, 10)
	if err != nil {
		return err
	}
	issued := 0
	for _, counter := range counters {
		audit, err := e.Service.Audit(ctx, ruleCode, counter.ResetKey, "")
		if err != nil {
			return err
		}
		if audit.Issued != audit.Last {
			return fmt.Errorf("the ledger of %s has a gap: %+v", ruleCode, audit.Tally)
		}
		issued += int(audit.Issued)
	}
	if issued != count {
		return fmt.Errorf("%s has issued %d numbers, and %d are in use", ruleCode, issued, count)
	}
	return nil
}
