package codegen

import (
	"cmp"
	"context"
	"slices"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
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
	allocator.Missing:         KindUnaccounted,
	allocator.Issued:          KindIssued,
	allocator.IssuedToRequest: KindIssued,
	allocator.Leased:          KindLeased,
	allocator.LeasedToRequest: KindLeased,
	allocator.Skipped:         KindSkipped,
	allocator.Imported:        KindImported,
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
	return g.withLedger(ctx, query.RuleCode, func(ctx context.Context, r *ledgerReader) (LedgerPage, error) {
		return r.page(ctx, query)
	})
}

// line is a stored entry, cut to the numbers that one [LedgerEntry] shows of it.
type line struct {
	allocator.NumberedEntry
	counter *storedCounter
}

func (r *ledgerReader) page(ctx context.Context, query LedgerQuery) (LedgerPage, error) {
	wanted, limit := allocator.Span{Last: maxNumber}, cmp.Or(query.Limit, defaultLedgerPage)
	if query.From != nil {
		wanted.First = int64(*query.From)
	}
	if query.To != nil {
		wanted.Last = int64(*query.To)
	}
	var check validate.Checker
	check.Between("limit", int64(limit), 1, MaxLedgerPage)
	check.Between("from", wanted.First, 0, maxNumber)
	check.Between("to", wanted.Last, wanted.First, maxNumber)
	resume, err := parseCursor(query.Cursor)
	if query.ResetKey == "" {
		err = errNoResetKey
	}
	if err = cmp.Or(check.First(), err); err != nil {
		return LedgerPage{}, err
	}

	// One line more than the limit shows where the next page starts.
	lines, err := r.lines(ctx, query, wanted, resume, limit+1)
	if err != nil {
		return LedgerPage{}, err
	}
	entries, err := r.describe(ctx, lines)
	if err != nil {
		return LedgerPage{}, err
	}
	// A code can appear twice, in the entry and in its void. The other fields take about this much.
	const otherBytes = 200
	size := 0
	for i, entry := range entries {
		size += 2*len(entry.Code) + len(entry.IdempotencyKey) + len(entry.Reason) + otherBytes
		if i == limit || size > maxLedgerBytes {
			return LedgerPage{entries[:i], cursor{entry.CounterID, int64(entry.First)}.String()}, nil
		}
	}
	return LedgerPage{List: entries}, nil
}

// lines returns up to limit of them, starting at the cursor.
func (r *ledgerReader) lines(
	ctx context.Context, query LedgerQuery, wanted allocator.Span, resume cursor, limit int,
) (lines []line, err error) {
	// A cursor's own counter is finished first, and then come those after it.
	selections := []counterSelection{{resetKey: query.ResetKey, id: cmp.Or(resume.counterID, query.CounterID)}}
	if query.CounterID == "" && resume.counterID != "" {
		selections = append(selections, counterSelection{resetKey: query.ResetKey, afterID: resume.counterID})
	}
	numbers := allocator.Span{First: max(wanted.First, resume.number), Last: wanted.Last}
	for _, selected := range selections {
		for counter, err := range r.counters(ctx, selected, firstCounters) {
			if err == nil {
				lines, err = r.appendLines(ctx, lines, &counter, numbers, limit)
			}
			if err != nil || len(lines) == limit {
				return lines, err
			}
			numbers = wanted
		}
	}
	return lines, nil
}

// appendLines gives each issued number a line of its own, and each other entry one line.
func (r *ledgerReader) appendLines(
	ctx context.Context, lines []line, counter *storedCounter, wanted allocator.Span, limit int,
) ([]line, error) {
	for entry, err := range r.allocator.Entries(ctx, counter.KeyedCounter, wanted.First) {
		if err != nil || entry.First > wanted.Last {
			return lines, err
		}
		shown := allocator.Span{First: max(entry.First, wanted.First), Last: min(entry.Last, wanted.Last)}
		switch ledgerKinds[entry.Kind] {
		case KindIssued:
			for number := shown.First; number <= shown.Last && len(lines) < limit; number++ {
				entry.First, entry.Last = number, number
				lines = append(lines, line{entry, counter})
			}
		case KindImported:
			entry.Span = shown
			if lines, err = r.appendImported(ctx, lines, line{entry, counter}, limit); err != nil {
				return nil, err
			}
		default:
			lines = append(lines, line{entry, counter})
		}
		if len(lines) == limit {
			break
		}
	}
	return lines, nil
}

// appendImported gives each voided number of an imported range a line of its own.
func (r *ledgerReader) appendImported(ctx context.Context, lines []line, whole line, limit int) ([]line, error) {
	voids, err := r.voidsIn(ctx, r.name, whole.counter.resetKey, whole.counter.id, whole.Span)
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
