package codegen

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/codegen/codegen/internal/format/limits"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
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

func (t *Tally) add(other Tally) {
	t.First, t.Last = min(t.First, other.First), max(t.Last, other.Last)
	t.Issued += other.Issued
	t.Leased += other.Leased
	t.Voided += other.Voided
	t.Skipped += other.Skipped
	t.Unaccounted += other.Unaccounted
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
	return g.withLedger(ctx, ruleCode, func(ctx context.Context, r *ledgerReader) (Audit, error) {
		return r.audit(ctx, resetKey, counterID)
	})
}

func (r *ledgerReader) audit(ctx context.Context, resetKey, counterID string) (Audit, error) {
	if resetKey == "" {
		return Audit{}, errNoResetKey
	}
	counters, err := r.auditCounters(ctx, counterSelection{resetKey: resetKey, id: counterID})
	if err == nil && counters == nil {
		err = r.checkNeverUsed(ctx, resetKey, cmp.Or(counterID, noOwnCounter))
	}
	if err != nil {
		return Audit{}, err
	}
	aboveEveryID := strings.Repeat(string(unicode.MaxRune), limits.CodeLength)
	voids, err := r.voids(ctx,
		r.name.Void(resetKey, counterID, -1), r.name.Void(resetKey, cmp.Or(counterID, aboveEveryID), maxNumber))
	return sumAudits(counters, voids), err
}

// checkNeverUsed fails if a counter that is absent has a ledger.
func (r *ledgerReader) checkNeverUsed(ctx context.Context, resetKey, counterID string) error {
	used, err := r.allocator.HasLedger(ctx, r.name.Counter(resetKey, counterID))
	if used {
		return ErrInternal.Errorf("period %s has a ledger, but its counter has been removed from the store "+
			"and would start again; disable the rule, and restore a backup", resetKey)
	}
	return err
}

func (r *ledgerReader) auditCounters(ctx context.Context, selected counterSelection) ([]*CounterAudit, error) {
	var audits []*CounterAudit
	auditing, ctx := errgroup.WithContext(ctx)
	auditing.SetLimit(parallelCalls)
	for counter, err := range r.counters(ctx, selected, firstCounters) {
		if err != nil {
			return nil, cmp.Or(auditing.Wait(), err)
		}
		audit := &CounterAudit{CounterID: counter.id}
		audits = append(audits, audit)
		auditing.Go(func() error { return r.auditCounter(ctx, counter.KeyedCounter, audit) })
	}
	return audits, auditing.Wait()
}

func (r *ledgerReader) auditCounter(ctx context.Context, counter driver.KeyedCounter, audit *CounterAudit) error {
	audit.First, audit.Last = Int(counter.Start+1), Int(counter.N)
	totals := map[LedgerKind]*Int{
		KindIssued: &audit.Issued, KindImported: &audit.Issued, KindLeased: &audit.Leased,
		KindSkipped: &audit.Skipped, KindUnaccounted: &audit.Unaccounted,
	}
	for entry, err := range r.allocator.Entries(ctx, counter, 0) {
		if err != nil {
			return err
		}
		*totals[ledgerKinds[entry.Kind]] += Int(entry.Size())
		if entry.Kind == allocator.Missing {
			audit.Missing = append(audit.Missing, Range{Int(entry.First), Int(entry.Last)})
		}
	}
	return nil
}

func sumAudits(counters []*CounterAudit, voids map[counterNumber]*Voiding) Audit {
	voidsOf := map[string][]Voiding{}
	byNumber := func(a, b counterNumber) int { return cmp.Compare(a.number, b.number) }
	for _, voided := range slices.SortedFunc(maps.Keys(voids), byNumber) {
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
		sum.add(c.Tally)
		if i < maxAuditedCounters {
			c.Missing, c.Voids = takeDetails(c.Missing, &missingShown), takeDetails(voidsOf[c.CounterID], &voidsShown)
			sum.Counters = append(sum.Counters, *c)
		}
	}
	return sum
}

// takeDetails returns as many as still fit in the audit, and adds them to shown.
func takeDetails[T any](all []T, shown *int) []T {
	kept := append([]T{}, all[:min(len(all), maxAuditDetails-*shown)]...)
	*shown += len(kept)
	return kept
}
