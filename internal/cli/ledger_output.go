package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"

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
