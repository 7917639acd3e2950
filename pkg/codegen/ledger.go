package codegen

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

const (
	// MaxLedgerPage is the most entries that one call returns.
	MaxLedgerPage     = 5000
	defaultLedgerPage = 1000
	// maxLedgerBytes ends a page of long keys and fields well within Lambda's 6 MB.
	maxLedgerBytes = 2 << 20
	// parallelCalls is how many store calls one operator's request makes at once.
	parallelCalls = 16
)

// LedgerQuery selects entries of one period.
type LedgerQuery struct {
	RuleCode string `json:"ruleCode"`
	ResetKey string `json:"resetKey"`
	// CounterID picks one counter. Without it, all of the period's come in turn.
	CounterID string `json:"counterId"`
	// From and To bound the numbers, where they are not nil.
	From *Int `json:"from"`
	To   *Int `json:"to"`
	// Cursor comes from the page before, of the same query.
	Cursor string `json:"cursor"`
	// Limit is 1 to MaxLedgerPage; 0 means 1,000.
	Limit int `json:"limit"`
}

// LedgerPage is a run of entries, in the order of their numbers.
type LedgerPage struct {
	List []LedgerEntry `json:"list"`
	// Cursor is empty on the last page.
	Cursor string `json:"cursor"`
}

// LedgerKind says what became of some numbers.
type LedgerKind string

// The kinds of ledger entry.
const (
	// KindIssued is one strict number.
	KindIssued LedgerKind = "issued"
	// KindLeased numbers went to a process, which may have used any of them.
	KindLeased LedgerKind = "leased"
	// KindSkipped numbers were passed over by an advance, or by a recovery's margin.
	KindSkipped LedgerKind = "skipped"
	// KindImported numbers were issued by another system.
	KindImported LedgerKind = "imported"
	// KindUnaccounted numbers were taken, but their entries are gone from the store.
	KindUnaccounted LedgerKind = "unaccounted"
)

var ledgerKinds = [...]LedgerKind{
	missingEntry: KindUnaccounted, plainEntry: KindIssued, claimedEntry: KindIssued, leasedEntry: KindLeased,
	claimedLeaseEntry: KindLeased, skippedEntry: KindSkipped, importedEntry: KindImported,
}

// LedgerEntry accounts for the numbers from First to Last.
type LedgerEntry struct {
	Kind      LedgerKind `json:"kind"`
	CounterID string     `json:"counterId"`
	First     Int        `json:"first"`
	Last      Int        `json:"last"`
	// Code is set for an issued number, and for an imported one that is voided.
	Code           string `json:"code,omitzero"`
	Time           Int    `json:"time,omitzero"`
	Version        Int    `json:"version,omitzero"`
	IdempotencyKey string `json:"idempotencyKey,omitzero"`
	BizParams      Params `json:"bizParams,omitzero"`
	// By and Reason belong to skipped and imported numbers.
	By     string   `json:"by,omitzero"`
	Reason string   `json:"reason,omitzero"`
	Voided *Voiding `json:"voided,omitzero"`
}

// Ledger returns what became of a rule's numbers. The rule may have been deleted.
func (g *Generator) Ledger(ctx context.Context, query LedgerQuery) (LedgerPage, error) {
	return withBook(ctx, g, query.RuleCode, func(ctx context.Context, b *book) (LedgerPage, error) { return b.ledger(ctx, query) })
}

// line is an entry, cut to the numbers that a page shows of it.
type line struct {
	placedEntry
	counter *storedCounter
}

func (b *book) ledger(ctx context.Context, query LedgerQuery) (LedgerPage, error) {
	wanted, limit := span{0, maxNumber}, cmp.Or(query.Limit, defaultLedgerPage)
	if query.From != nil {
		wanted.First = int64(*query.From)
	}
	if query.To != nil {
		wanted.Last = int64(*query.To)
	}
	var check checker
	check.between("limit", int64(limit), 1, MaxLedgerPage)
	check.between("from", wanted.First, 0, maxNumber)
	check.between("to", wanted.Last, wanted.First, maxNumber)
	resume, err := parseCursor(query.Cursor)
	if query.ResetKey == "" {
		err = errNoResetKey
	}
	if err = cmp.Or(check.err, err); err != nil {
		return LedgerPage{}, err
	}

	// One line more than the limit shows where the next page starts.
	lines, err := b.lines(ctx, query, wanted, resume, limit+1)
	if err != nil {
		return LedgerPage{}, err
	}
	entries, err := b.describe(ctx, lines)
	if err != nil {
		return LedgerPage{}, err
	}
	size := 0
	for i, entry := range entries {
		if size += 2*len(entry.Code) + len(entry.IdempotencyKey) + len(entry.Reason) + 200; i == limit || size > maxLedgerBytes {
			return LedgerPage{entries[:i], cursor{entry.CounterID, int64(entry.First)}.String()}, nil
		}
	}
	return LedgerPage{List: entries}, nil
}

func (b *book) lines(ctx context.Context, query LedgerQuery, wanted span, resume cursor, limit int) (lines []line, err error) {
	rounds := [][2]string{{cmp.Or(resume.counterID, query.CounterID), ""}}
	if query.CounterID == "" && resume.counterID != "" {
		rounds = append(rounds, [2]string{"", resume.counterID})
	}
	from := max(wanted.First, resume.number)
	for _, round := range rounds {
		for counter, err := range b.countersIn(ctx, query.ResetKey, round[0], round[1], firstCounters) {
			if err == nil {
				lines, err = b.appendLines(ctx, lines, &counter, span{from, wanted.Last}, limit)
			}
			if from = wanted.First; err != nil || len(lines) == limit {
				return lines, err
			}
		}
	}
	return lines, nil
}

func (b *book) appendLines(ctx context.Context, lines []line, counter *storedCounter, wanted span, limit int) ([]line, error) {
	for placed, err := range b.entries(ctx, counter.KeyedCounter, wanted.First) {
		if err != nil || placed.First > wanted.Last {
			return lines, err
		}
		switch {
		case placed.kind == importedEntry:
			placed.span = span{max(placed.First, wanted.First), min(placed.Last, wanted.Last)}
			if lines, err = b.appendImported(ctx, lines, line{placed, counter}, limit); err != nil {
				return nil, err
			}
		case ledgerKinds[placed.kind] != KindIssued:
			lines = append(lines, line{placed, counter})
		default:
			for number, last := max(placed.First, wanted.First), min(placed.Last, wanted.Last); number <= last && len(lines) < limit; number++ {
				placed.span = span{number, number}
				lines = append(lines, line{placed, counter})
			}
		}
		if len(lines) == limit {
			break
		}
	}
	return lines, nil
}

// appendImported gives each voided number of an imported range a line of its own.
func (b *book) appendImported(ctx context.Context, lines []line, whole line, limit int) ([]line, error) {
	key := func(number int64) driver.Key { return b.name.voidKey(whole.counter.resetKey, whole.counter.id, number) }
	voids, err := b.voids(ctx, key(whole.First-1), key(whole.Last))
	ends := []int64{whole.Last}
	for voided := range voids {
		ends = append(ends, voided.number-1, voided.number)
	}
	slices.Sort(ends)
	for _, end := range ends {
		if end >= whole.First && len(lines) < limit {
			part := whole
			part.Last, whole.First = end, end+1
			lines = append(lines, part)
		}
	}
	return lines, err
}

// cursor is the first number of a page.
type cursor struct {
	counterID string
	number    int64
}

func (c cursor) String() string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d#%s", c.number, c.counterID))
}

func parseCursor(text string) (c cursor, err error) {
	if text == "" {
		return c, nil
	}
	decoded, decodeErr := base64.RawURLEncoding.DecodeString(text)
	number, counterID, _ := strings.Cut(string(decoded), "#")
	c.counterID = counterID
	if c.number, err = strconv.ParseInt(number, 10, 64); cmp.Or(decodeErr, err) != nil || counterID == "" {
		return c, ErrBadRequest.Errorf("cursor is not one that the ledger returned")
	}
	return c, nil
}
