// Package limits names the bounds and defaults of rules and requests. The library
// enforces them, and the console shows them. Lengths are in characters.
package limits

// The limits of a rule.
const (
	RuleNameLength  = 64
	RuleCodeLength  = 32
	SeparatorLength = 8
	RemarkLength    = 256
	Segments        = 16
	// CodeLength, in characters of up to 4 bytes, keeps the largest batch within
	// the 6 MB of a Lambda reply.
	CodeLength = 128
	// LeaseSize is also the most numbers that one write takes.
	LeaseSize = 1_000_000
)

// The defaults of a rule.
const (
	DefaultWarnAt          = 80
	DefaultLeaseSize       = 1
	DefaultFiscalYearStart = 1
)

// The limits of segments.
const (
	LiteralLength    = 64
	DateFormatLength = 64
	PaddingLength    = 32
	Letters          = 8
	AlphabetLength   = 64
	RandomLength     = 32
	FieldNameLength  = 64
	// FieldLength is that of a value that a rule prints.
	FieldLength   = 64
	PatternLength = 200
)

// The limits of requests.
const (
	Params = 64
	// ParamLength is that of any value in bizParams, printed or not.
	ParamLength  = 1024
	KeyLength    = 256
	ReasonLength = 256
	AuthorLength = 256
)
