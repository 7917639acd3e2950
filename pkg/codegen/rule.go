package codegen

import (
	"cmp"
	"reflect"
	"strings"
	"unicode"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/format/limits"
	"github.com/codegen/codegen/internal/input/validate"
)

// Rule says how the codes of one kind are printed and counted.
type Rule struct {
	// ID is set by the Generator.
	ID Int `json:"id"`
	// RuleName is for people: 1 to 64 characters.
	RuleName string `json:"ruleName"`
	// RuleCode is how requests name the rule: 1 to 32 letters, digits and
	// _ - . : matched without regard to case. Counters and idempotency keys
	// follow it, so it cannot be changed.
	RuleCode string `json:"ruleCode"`
	// Segments are the parts of a code: at most 16, with exactly one [Sequence].
	Segments Segments `json:"segments"`
	// Separator stands between segments: at most 8 characters.
	Separator  string     `json:"separator"`
	LetterCase LetterCase `json:"letterCase"`
	// TotalLength is the most characters that a code may have; 0 sets no limit.
	TotalLength int `json:"totalLength"`
	// SeqStrategy defaults to [Leased].
	SeqStrategy Strategy `json:"seqStrategy"`
	Status      Status   `json:"status"`
	// Remark holds at most 256 characters.
	Remark string `json:"remark"`
	// TimeZone is the IANA zone of the printed date and of resets. It defaults
	// to [Options.TimeZone].
	TimeZone string `json:"timeZone"`
	// FiscalYearStart is the month, 1 (the default) to 12, in which the fiscal year begins.
	FiscalYearStart int `json:"fiscalYearStart"`
	// AllowRepeats lets the rule issue a code again, as queue tickets that start
	// anew each day do. Its codes must still differ from those of rules without it.
	AllowRepeats bool `json:"allowRepeats"`
	// WarnAt is the share of a counter's range, 1 to 100 percent, at which an
	// [Alert] is raised. It defaults to 80.
	WarnAt int `json:"warnAt"`
	// LeaseSize is the smallest block to lease, 1 (the default) to 1,000,000.
	// Larger blocks need fewer writes, and can waste more than 5% of a range.
	LeaseSize int `json:"leaseSize"`

	// ClosedThrough is a day such as 2026-12-31, on or before which nothing new is
	// issued. It only moves forward, to at most a year from now.
	ClosedThrough string `json:"closedThrough,omitzero"`

	// The Generator sets the rest. Times are epoch milliseconds.
	Version    Int    `json:"version"`
	Creator    string `json:"creator"`
	CreateTime Int    `json:"createTime"`
	Updater    string `json:"updater"`
	UpdateTime Int    `json:"updateTime"`
}

// Strategy is how a rule takes its numbers.
type Strategy string

// The strategies.
const (
	// Leased serves numbers from blocks held in memory. At least 95% of a range
	// is usable, and codes from different processes are not in order.
	Leased Strategy = "segment"
	// Strict takes each number from the store, and leaves no gap.
	Strict Strategy = "lock"
)

// Status says whether a rule issues codes.
type Status int

// The statuses.
const (
	Enabled Status = iota
	Disabled
)

// LetterCase is applied to the whole code.
type LetterCase int

// The letter cases.
const (
	AsIs LetterCase = iota
	Upper
	Lower
)

// letterCases serves both printing and the proof, which must agree.
var letterCases = [...]automaton.LetterCase{
	AsIs:  {Apply: func(r rune) rune { return r }},
	Upper: {Name: "upper", Apply: unicode.ToUpper},
	Lower: {Name: "lower", Apply: unicode.ToLower},
}

func (c LetterCase) mapping() automaton.LetterCase { return letterCases[c] }

func (c LetterCase) apply(text string) string { return strings.Map(c.mapping().Apply, text) }

func (r Rule) clone() Rule {
	r.Segments = r.Segments.canonical()
	return r
}

// fillDefaults takes what is left blank from another rule, or else the default.
func (r *Rule) fillDefaults(from *Rule) {
	r.Segments = r.Segments.canonical()
	r.SeqStrategy = Strategy(strings.ToLower(string(cmp.Or(r.SeqStrategy, from.SeqStrategy, Leased))))
	r.TimeZone = cmp.Or(r.TimeZone, from.TimeZone)
	r.FiscalYearStart = cmp.Or(r.FiscalYearStart, from.FiscalYearStart, limits.DefaultFiscalYearStart)
	r.ClosedThrough = cmp.Or(r.ClosedThrough, from.ClosedThrough)
	r.WarnAt = cmp.Or(r.WarnAt, from.WarnAt, limits.DefaultWarnAt)
	r.LeaseSize = cmp.Or(r.LeaseSize, from.LeaseSize, limits.DefaultLeaseSize)
}

// checkSettings covers all but the segments, which compile checks.
func (r *Rule) checkSettings() error {
	var check validate.Checker
	check.Text("ruleName", strings.TrimSpace(r.RuleName), 1, limits.RuleNameLength)
	check.Text("ruleName", r.RuleName, 1, limits.RuleNameLength)
	check.Text("ruleCode", r.RuleCode, 1, limits.RuleCodeLength)
	check.That(isRuleCode(r.RuleCode), "ruleCode may hold only letters, digits and _ - . :")
	check.Text("separator", r.Separator, 0, limits.SeparatorLength)
	check.Text("remark", strings.Map(spaceForWhitespace, r.Remark), 0, limits.RemarkLength)
	check.That(AsIs <= r.LetterCase && r.LetterCase <= Lower, "letterCase must be 0 (as is), 1 (upper) or 2 (lower)")
	check.That(r.Status == Enabled || r.Status == Disabled, "status must be 0 (enabled) or 1 (disabled)")
	check.That(r.SeqStrategy == Leased || r.SeqStrategy == Strict,
		"seqStrategy must be segment (leased blocks) or lock (strict)")
	check.Between("totalLength", int64(r.TotalLength), 0, limits.CodeLength)
	check.Between("fiscalYearStart", int64(r.FiscalYearStart), 1, 12)
	check.Between("warnAt", int64(r.WarnAt), 1, 100)
	check.Between("leaseSize", int64(r.LeaseSize), 1, limits.LeaseSize)
	check.That(len(r.Segments) <= limits.Segments,
		"segments holds %d; a rule has at most %d", len(r.Segments), limits.Segments)
	for i, segment := range r.Segments {
		if segment == nil || reflect.TypeOf(segment).Kind() == reflect.Pointer {
			check.Failf("segments[%d] must be a value such as Prefix{}, not nil or a pointer", i)
		}
	}
	return check.First()
}

func spaceForWhitespace(r rune) rune {
	if unicode.IsSpace(r) {
		return ' '
	}
	return r
}

func isRuleCode(code string) bool {
	return !strings.ContainsFunc(code, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.:", r)
	})
}
