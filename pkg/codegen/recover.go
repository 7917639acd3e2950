package codegen

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Recovery says how to make a restored store safe. It needs From, Margin or both.
type Recovery struct {
	// From is the store that the backup was taken of, if it can still be read.
	From Store
	// FromIdle promises that no process is using From, which saves a wait of 14 s.
	FromIdle bool
	// HeirLost is for when this store, or From, was retired by an earlier recovery.
	// It confirms that the store that replaced it is lost too. Margin must then cover
	// all that the replacement issued.
	HeirLost bool
	// Margin is at least as many numbers as any one counter can have given out
	// since the backup, counting leases, advances and the margins of other recoveries.
	Margin int64
	// Through is the last day, as 2026-12-31, that a lost code can have been
	// dated. It defaults to tomorrow in UTC.
	Through string
	// Progress is told how many items have been read so far.
	Progress func(items int)
}

// RecoveryReport says what a recovery did.
type RecoveryReport struct {
	// Recovered is false if the store needed nothing.
	Recovered       bool `json:"recovered"`
	MergedRecords   int  `json:"mergedRecords"`
	MergedCounters  int  `json:"mergedCounters"`
	SkippedCounters int  `json:"skippedCounters"`
	Rules           int  `json:"rules"`
	// LastActivity is the latest that the store shows, after any merge.
	LastActivity time.Time `json:"lastActivity"`
	Through      string    `json:"through"`
	// FromStopped is false if From could not be written to, and so may still issue.
	FromStopped bool `json:"fromStopped"`
}

// Recover lets a restored store issue again, for every tenant.
//
// With From, it retires that store so that it issues nothing more, and merges
// its rules, counters, ledger, voids and keys. Nothing is lost.
//
// With Margin, it records that many numbers as skipped on every counter, and on
// each counter that is begun later for a period that began by Through. Without
// From, all that was stored after the backup is lost, and a key that was first
// used then gets a new number.
//
// It is safe to repeat after a failure. Run one at a time.
func (g *Generator) Recover(ctx context.Context, recovery Recovery) (RecoveryReport, error) {
	r := &recoverer{Generator: g, Recovery: recovery}
	if err := r.run(ctx); err != nil {
		return r.report, AsError(err)
	}
	return r.report, nil
}

type recoverer struct {
	*Generator
	Recovery
	report RecoveryReport
	items  int
}

func (r *recoverer) run(ctx context.Context) error {
	r.store.DoubtIdentity()
	identity, err := r.store.Identity(ctx)
	if err != nil {
		return err
	}
	recorded, err := r.readLineage(ctx)
	if err != nil {
		return err
	}
	if recorded.Store != identity {
		r.report.Recovered = true
		if recorded, err = r.catchUp(ctx, recorded, identity); err != nil {
			return err
		}
	} else if err := r.checkRepeat(ctx, recorded); err != nil {
		return err
	}
	// This runs on a repeat too, as an earlier recovery may have died before it got here.
	r.report.Rules, err = r.restamp(ctx, r.Generator, recorded.stamp)
	r.report.Recovered = r.report.Recovered || r.report.Rules > 0
	return err
}

// checkRepeat is for a store that needs no recovery. That is fine if this very
// recovery has been done on it. Otherwise the caller may hold a plain copy of a
// file, and must not be told that it is safe.
func (r *recoverer) checkRepeat(ctx context.Context, recorded lineage) error {
	margins := recorded.Margins
	done := r.Margin == 0 || len(margins) > 0 && margins[len(margins)-1].Numbers == r.Margin
	if r.From != nil {
		identity, err := r.From.Identity(ctx)
		if err != nil {
			return err
		}
		done = done && slices.Contains(recorded.Earlier, identity)
	}
	if done {
		return nil
	}
	return ErrBadRequest.Errorf("nothing was merged or skipped, as this store is not marked as a restored copy. " +
		"If it is a plain copy of an old file, it will repeat codes: " +
		"run `codegen backup FILE --data DIR` on it, and recover that FILE")
}

// checkReplacement refuses to serve from a retired store's data, which lacks all
// that its replacement has issued.
func (r *recoverer) checkReplacement(recorded lineage, identity string) error {
	if recorded.Store != retiredStore || recorded.Replacement == identity || r.HeirLost && r.Margin > 0 {
		return nil
	}
	return ErrBadRequest.Errorf("a store that was retired in favour of another " +
		"lacks all that the other has issued since; " +
		"use or merge from that one or, if it is lost too, say so with --heir-lost and give a margin that covers it")
}

// catchUp merges, skips the margin, or both, and then records that the data belongs here.
func (r *recoverer) catchUp(ctx context.Context, recorded lineage, identity string) (next lineage, err error) {
	var check validate.Checker
	check.That(r.From != nil || r.Margin > 0, "this store's counters may be behind; "+
		"give the store that has issued codes since or, if that is lost, a margin")
	check.Between("margin", r.Margin, 0, maxNumber)
	through := cmp.Or(r.Through, r.now().UTC().AddDate(0, 0, 1).Format(time.DateOnly))
	_, err = time.Parse(time.DateOnly, through)
	check.That(err == nil, "through is %.32q; it must be a day such as 2026-12-31", through)
	if r.From == nil {
		check.Add(r.checkReplacement(recorded, identity))
	}
	if check.Failed() {
		return next, check.First()
	}

	// Earlier starts empty. After a margin alone, this store lacks some of the earlier
	// stores' data, so their backups can no longer be merged with it.
	next = lineage{stamp: stamp{identity, recorded.Margins}, Changes: recorded.Changes + 1}
	if err := r.keepToOneMethod(ctx, identity); err != nil {
		return next, err
	}
	if r.From != nil {
		old, err := r.retire(ctx, recorded, identity)
		if err == nil {
			err = r.merge(ctx)
		}
		if err != nil {
			return next, err
		}
		next.Margins, next.Earlier, next.Changes = old.Margins, old.Earlier, max(old.Changes+1, next.Changes)
	}
	if r.Margin > 0 {
		r.report.Through, next.Margins = through, append(next.Margins, margin{r.Margin, through, r.actor})
	}
	if err := r.survey(ctx, identity); err != nil {
		return next, err
	}
	return next, r.writeLineage(ctx, next)
}

// keepToOneMethod refuses a merge after a margin alone was begun: the skipped
// numbers would overlap those in the old store's ledger.
func (r *recoverer) keepToOneMethod(ctx context.Context, identity string) error {
	begun := keyspace.MarginBegun(identity)
	if r.From == nil {
		return r.store.Put(ctx, driver.Record{Key: begun, Value: []byte("begun")})
	}
	value, err := r.store.Get(ctx, begun)
	if value != nil {
		return ErrBadRequest.Errorf("a recovery by margin alone has been begun on this store; " +
			"finish that, or restore the backup again to merge")
	}
	return err
}
