package codegen

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// The lists in an Audit stop here, so that it fits a reply. Its counts do not.
const (
	maxAuditedCounters = 10_000
	maxAuditDetails    = 2_000
)

// Tally counts the numbers from First to Last by what became of them.
type Tally struct {
	First Int `json:"first"`
	Last  Int `json:"last"`
	// Issued includes the imported and the Voided.
	Issued      Int `json:"issued"`
	Leased      Int `json:"leased"`
	Voided      Int `json:"voided"`
	Skipped     Int `json:"skipped"`
	Unaccounted Int `json:"unaccounted"`
}

// Audit sums the counters of one period.
type Audit struct {
	Tally
	// Counters lists up to 10,000, those with unaccounted numbers first. Together
	// they show up to 2,000 missing ranges and 2,000 voids.
	Counters        []CounterAudit `json:"counters"`
	CountersOmitted int            `json:"countersOmitted"`
}

// CounterAudit is the audit of one counter.
type CounterAudit struct {
	CounterID string `json:"counterId"`
	Tally
	// Missing holds the unaccounted numbers.
	Missing []Range   `json:"missing"`
	Voids   []Voiding `json:"voids"`
}

// Range is the numbers from First to Last.
type Range struct {
	First Int `json:"first"`
	Last  Int `json:"last"`
}

// Audit reads every ledger entry of a counter, or of all the period's counters
// if counterID is empty, and reports any number that has none. The rule may
// have been deleted.
func (g *Generator) Audit(ctx context.Context, ruleCode, resetKey, counterID string) (Audit, error) {
	return withBook(ctx, g, ruleCode, func(ctx context.Context, b *book) (Audit, error) {
		if resetKey == "" {
			return Audit{}, errNoResetKey
		}
		var counters []*CounterAudit
		auditing, within := errgroup.WithContext(ctx)
		auditing.SetLimit(parallelCalls)
		for counter, err := range b.countersIn(within, resetKey, counterID, "", firstCounters) {
			if err != nil {
				return Audit{}, cmp.Or(auditing.Wait(), err)
			}
			audit := &CounterAudit{CounterID: counter.id}
			counters = append(counters, audit)
			auditing.Go(func() error { return b.auditCounter(within, counter.KeyedCounter, audit) })
		}
		if err := auditing.Wait(); err != nil {
			return Audit{}, err
		}
		if counters == nil {
			for _, err := range b.pages(ctx, b.name.counterKey(resetKey, cmp.Or(counterID, noOwnCounter)), -1, 1) {
				return Audit{}, cmp.Or(err, ErrInternal.Errorf("period %s has a ledger, but its counter has been removed from the store and would start again; disable the rule, and restore a backup", resetKey))
			}
		}
		voids, err := b.voids(ctx, b.name.voidKey(resetKey, counterID, -1),
			b.name.voidKey(resetKey, cmp.Or(counterID, strings.Repeat(string(unicode.MaxRune), maxCodeLength)), maxNumber))
		return sumAudits(counters, voids), err
	})
}

func (e *engine) auditCounter(ctx context.Context, counter driver.KeyedCounter, audit *CounterAudit) error {
	audit.First, audit.Last = Int(counter.Start+1), Int(counter.N)
	totals := map[LedgerKind]*Int{
		KindIssued: &audit.Issued, KindImported: &audit.Issued, KindLeased: &audit.Leased,
		KindSkipped: &audit.Skipped, KindUnaccounted: &audit.Unaccounted,
	}
	for placed, err := range e.entries(ctx, counter, 0) {
		if err != nil {
			return err
		}
		*totals[ledgerKinds[placed.kind]] += Int(placed.size())
		if placed.kind == missingEntry {
			audit.Missing = append(audit.Missing, Range{Int(placed.First), Int(placed.Last)})
		}
	}
	return nil
}

func sumAudits(counters []*CounterAudit, voids map[numberOf]*Voiding) Audit {
	voidsOf := map[string][]Voiding{}
	for _, voided := range slices.SortedFunc(maps.Keys(voids), func(a, b numberOf) int { return cmp.Compare(a.number, b.number) }) {
		voidsOf[voided.counterID] = append(voidsOf[voided.counterID], *voids[voided])
	}
	slices.SortStableFunc(counters, func(a, b *CounterAudit) int { return cmp.Compare(b.Unaccounted, a.Unaccounted) })

	sum := Audit{Counters: []CounterAudit{}, CountersOmitted: max(len(counters)-maxAuditedCounters, 0)}
	missingShown, voidsShown := 0, 0
	for i, c := range counters {
		c.Voided = Int(len(voidsOf[c.CounterID]))
		if i == 0 {
			sum.First = c.First
		}
		sum.Tally = Tally{
			min(sum.First, c.First), max(sum.Last, c.Last),
			sum.Issued + c.Issued, sum.Leased + c.Leased, sum.Voided + c.Voided, sum.Skipped + c.Skipped, sum.Unaccounted + c.Unaccounted,
		}
		if i < maxAuditedCounters {
			c.Missing, c.Voids = details(c.Missing, &missingShown), details(voidsOf[c.CounterID], &voidsShown)
			sum.Counters = append(sum.Counters, *c)
		}
	}
	return sum
}

func details[T any](all []T, shown *int) []T {
	kept := append([]T{}, all[:min(len(all), maxAuditDetails-*shown)]...)
	*shown += len(kept)
	return kept
}
