package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

func init() { register(newLedgerCommand) }

type ledgerFlags struct {
	code, number, from, to string
	counterID              string
	csv                    bool
	file                   string
}

func newLedgerCommand() *cobra.Command {
	var f ledgerFlags
	command := &cobra.Command{
		Use:   "ledger RULE [PERIOD]",
		Short: "Show or export what became of each number",
		Long: `Show what became of each number of a period, or of every period, oldest first.

--csv is for spreadsheets: text cells begin with a tab, so that none is taken for
a formula, a date or a number. --json prints one exact entry a line, for scripts.
With --code or --number, exits with 2 if the ledger has no such code or number.`,
		Example: `  codegen ledger INVOICE --code INV-2026-00042
  codegen ledger INVOICE 2026 --from 40 --to 50
  codegen ledger INVOICE 2026 --output invoices-2026.csv`,
	}
	flags := command.Flags()
	flags.StringVar(&f.code, "code", "", "show only the `CODE`")
	flags.StringVar(&f.number, "number", "", "show only the number `N`")
	flags.StringVar(&f.from, "from", "", "begin at the number `N`")
	flags.StringVar(&f.to, "to", "", "end at the number `N`")
	flags.StringVar(&f.counterID, "counter", "", "show only the counter `ID`")
	flags.BoolVar(&f.csv, "csv", false, "print CSV, for spreadsheets")
	flags.StringVarP(&f.file, "output", "o", "",
		"write to `FILE`, as CSV unless --json is given; it appears only once it is whole")
	serviceVerb(command, f.run)
	command.MarkFlagsMutuallyExclusive("csv", "json")
	command.MarkFlagsMutuallyExclusive("code", "counter")
	command.MarkFlagsMutuallyExclusive("code", "number", "from")
	command.MarkFlagsMutuallyExclusive("code", "number", "to")
	return command
}

// ledgerSearch is one query, to be asked of each period.
type ledgerSearch struct {
	query   codegen.LedgerQuery
	periods []string
	// numbers is how many lie in the range, for the progress bar.
	numbers int64
}

func (f *ledgerFlags) run(in *invocation) error {
	if err := refuseEmpty(in.command, "code", "number", "from", "to", "output"); err != nil {
		return err
	}
	search, err := f.search(in)
	if err != nil {
		return err
	}
	return writeOutput(f.file, in.command.OutOrStdout(), func(out io.Writer) error {
		write, err := newLedgerWriter(out, in.output.json, f.csv || f.file != "")
		if err != nil {
			return err
		}
		// Draw no progress bar, which would garble the rows on the same terminal.
		if isTerminal(out) {
			search.numbers = 0
		}
		var accounted, matched bool
		err = in.readLedger(search, func(period string, entries []codegen.LedgerEntry) error {
			for _, entry := range entries {
				accounted = accounted || entry.Kind != codegen.KindUnaccounted
				matched = matched || entry.Code == "" || entry.Code == f.code
			}
			return write(period, entries)
		})
		switch {
		case err != nil || f.code == "" && f.number == "":
			return err
		case !accounted:
			return answerNo("the ledger of %s has no record of %q", in.arg(0), f.code+f.number)
		case f.code != "" && !matched:
			return answerNo("%q was never issued; its number went to another code", f.code)
		}
		return nil
	})
}

func (f *ledgerFlags) search(in *invocation) (search ledgerSearch, err error) {
	query := &search.query
	*query = codegen.LedgerQuery{RuleCode: in.arg(0), CounterID: f.counterID}
	for _, bound := range []struct {
		flag, text string
		into       **codegen.Int
	}{
		{"--from", f.from, &query.From},
		{"--to", f.to, &query.To},
		{"--number", f.number, &query.From},
		{"--number", f.number, &query.To},
	} {
		if bound.text != "" {
			number, err := parseNumber(bound.flag, bound.text)
			if err != nil {
				return search, err
			}
			*bound.into = &number
		}
	}
	if f.code != "" {
		if err := f.narrowToCode(in, &search); err != nil || search.periods != nil {
			return search, err
		}
	}
	counters, err := in.chosenCounters(query.CounterID)
	for _, counter := range counters {
		search.numbers += search.overlap(counter.First, counter.Last)
	}
	search.periods = oldestFirst(counters)
	return search, err
}

// narrowToCode limits the search to the number in --code, and to its period and
// counter if the code shows them. Otherwise it leaves search.periods nil.
func (f *ledgerFlags) narrowToCode(in *invocation, search *ledgerSearch) error {
	parsed, err := in.service.Parse(in.ctx, in.arg(0), f.code)
	if err != nil {
		return err
	}
	if !parsed.Valid {
		return invalidCode(in.arg(0), f.code, parsed)
	}
	search.query.From, search.query.To = parsed.Sequence, parsed.Sequence
	if parsed.ResetKey == "" {
		return nil
	}
	if !slices.Contains([]string{"", parsed.ResetKey}, strings.ToUpper(in.arg(1))) {
		return fmt.Errorf("%q belongs to the period %s; leave the period out", f.code, parsed.ResetKey)
	}
	search.periods, search.query.CounterID = []string{parsed.ResetKey}, parsed.CounterID
	return nil
}

func (s *ledgerSearch) overlap(first, last codegen.Int) int64 {
	if s.query.From != nil {
		first = max(first, *s.query.From)
	}
	if s.query.To != nil {
		last = min(last, *s.query.To)
	}
	return int64(max(0, last-first+1))
}

// readLedger passes each page of each period to visit, and holds only one at a time.
func (in *invocation) readLedger(search ledgerSearch, visit ledgerWriter) error {
	progress := newProgress(in.command, "Reading the ledger", search.numbers)
	defer progress.Close()
	for _, period := range search.periods {
		query := search.query
		query.ResetKey = period
		for entries, err := range wire.LedgerPages(in.ctx, query, in.service.Ledger) {
			if err != nil {
				return err
			}
			if err := visit(period, entries); err != nil {
				return err
			}
			var numbers int64
			for _, entry := range entries {
				numbers += search.overlap(entry.First, entry.Last)
			}
			// This fails if codes issued meanwhile take the bar past its end, which is harmless.
			_ = progress.Add64(numbers)
		}
	}
	return nil
}
