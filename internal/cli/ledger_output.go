package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/codegen/codegen/internal/api/ledgercsv"
	"github.com/codegen/codegen/internal/cli/terminal"
	"github.com/codegen/codegen/pkg/codegen"
)

type ledgerWriter func(period string, entries []codegen.LedgerEntry) error

func newLedgerWriter(out io.Writer, asJSON, asCSV bool) (ledgerWriter, error) {
	switch {
	case asJSON:
		return ledgerLines(out), nil
	case asCSV && isTerminal(out):
		return nil, errors.New("CSV is not for a terminal, which would obey what is in it; give --output FILE")
	case asCSV:
		rows, err := ledgercsv.NewWriter(out)
		return rows.Write, err
	default:
		return ledgerTable(out), nil
	}
}

func ledgerLines(out io.Writer) ledgerWriter {
	type line struct {
		ResetKey string `json:"resetKey"`
		codegen.LedgerEntry
	}
	buffer := bufio.NewWriter(out)
	return func(period string, entries []codegen.LedgerEntry) error {
		for _, entry := range entries {
			if err := terminal.WriteJSON(buffer, &line{period, entry}); err != nil {
				return err
			}
		}
		return buffer.Flush()
	}
}

func ledgerTable(out io.Writer) ledgerWriter {
	var table terminal.Table
	table.Add("PERIOD", "COUNTER", "NUMBER", "STATE", "CODE", "TIME", "KEY", "VERSION", "NOTE")
	return func(period string, entries []codegen.LedgerEntry) error {
		if len(entries) == 0 {
			return nil
		}
		for _, entry := range entries {
			state, note, version := string(entry.Kind), describeCause(entry.By, entry.Reason), ""
			if voided := entry.Voided; voided != nil {
				state, note = "voided", localTime(voided.Time)+" "+describeCause(voided.By, voided.Reason)
			}
			if entry.Version != 0 {
				version = fmt.Sprint(entry.Version)
			}
			table.Add(period, entry.CounterID, describeNumbers(entry.First, entry.Last), state, entry.Code,
				localTime(entry.Time), entry.IdempotencyKey, version, note)
		}
		return table.Flush(out)
	}
}

func describeCause(by, reason string) string {
	if by == "" {
		return reason
	}
	return "by " + by + ": " + reason
}

// writeWhole writes to stdout if there is no path. A file gets its name only once
// it is complete, so that half an export is never taken for the whole.
func writeWhole(path string, stdout io.Writer, write func(io.Writer) error) error {
	if path == "" {
		return write(stdout)
	}
	if existing, err := os.Lstat(path); err == nil && !existing.Mode().IsRegular() {
		return fmt.Errorf("--output %q is not a regular file; redirect standard output instead", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
