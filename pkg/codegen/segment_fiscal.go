package codegen

import "github.com/codegen/codegen/internal/format/datepattern"

// FiscalYear prints the fiscal year, which begins in [Rule.FiscalYearStart].
type FiscalYear struct {
	// Format has an s for each digit of the starting year, and an e for each of
	// the ending one: ss-ee prints 26-27. All else is text; quote an s or an e.
	Format string `json:"format"`
}

func init() { registerSegment[FiscalYear]() }

// Type returns FISCAL_YEAR.
func (FiscalYear) Type() string { return "FISCAL_YEAR" }

func (y FiscalYear) compile(c *compiler) part {
	return compileDate(c, y.Format, datepattern.ParseFiscal)
}
