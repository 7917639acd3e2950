package codegen

import (
	"context"
	"encoding/json/v2"
	"time"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// retiredStore is stamped on the rules of a store that another has taken over.
const retiredStore = "retired"

// lineage records which store the data belongs in. A restored copy has another
// identity, and old counters that would repeat codes.
//
// Every save is stamped with it, so that issuing needs no further read.
type lineage struct {
	stamp
	// Changes counts the recoveries and retirements so far.
	Changes int64 `json:"changes,omitzero"`
	// Earlier holds the identities of the stores whose data this one has in full.
	Earlier []string `json:"earlier,omitzero"`
	// Heir is the store that a retired one was merged into.
	Heir string `json:"heir,omitzero"`
}

type stamp struct {
	Store   string   `json:"store"`
	Margins []margin `json:"margins,omitzero"`
}

// margin is skipped by each new counter of a period that began by Through: a
// lost store may have had that counter.
type margin struct {
	Numbers int64  `json:"numbers"`
	Through string `json:"through"`
	By      string `json:"by"`
}

const marginReason = "the margin of a recovery from a backup"

// CheckStore returns ErrUnavailable, saying why, if the store is a restored copy
// that needs [Generator.Recover], or has been retired by one. Such a store can
// be read, but issues and saves nothing.
func (g *Generator) CheckStore(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestBudget)
	defer cancel()
	if _, err := g.currentStamp(ctx); err != nil {
		return AsError(err)
	}
	return nil
}

func (e *engine) currentStamp(ctx context.Context) (stamp, error) {
	recorded, err := e.readLineage(ctx)
	if err != nil {
		return stamp{}, err
	}
	return recorded.stamp, e.checkStamp(ctx, &recorded.stamp)
}

func (r *activeRule) checkStore(ctx context.Context) error { return r.engine.checkStamp(ctx, &r.stamp) }

func (e *engine) checkStamp(ctx context.Context, recorded *stamp) error {
	switch identity, err := e.identity(ctx); {
	case err != nil || identity == recorded.Store:
		return err
	case recorded.Store == retiredStore:
		return ErrUnavailable.Errorf("this store has been retired by `codegen recover`; use the one that was recovered from it")
	}
	return ErrUnavailable.Errorf("this store is a restored copy, whose old counters would repeat codes; it issues and saves nothing until `codegen recover` has been run on it")
}

// readLineage begins one in a new store.
func (e *engine) readLineage(ctx context.Context) (recorded lineage, err error) {
	value, err := e.get(ctx, lineageKey)
	if err == nil && value == nil {
		if recorded.Store, err = e.identity(ctx); err == nil {
			err = e.writeLineage(ctx, recorded)
		}
		if err == nil {
			value, err = e.get(ctx, lineageKey)
		}
	}
	if err == nil {
		err = json.Unmarshal(value, &recorded)
	}
	return recorded, err
}

// writeLineage takes effect only if it has more Changes than the last.
func (e *engine) writeLineage(ctx context.Context, next lineage) error {
	value, err := json.Marshal(next)
	if err != nil {
		return err
	}
	return e.put(ctx, driver.Record{Key: lineageKey, Revision: next.Changes, Value: value})
}

// margin returns how many numbers the source's counter skips if it is new.
func (s *source) margin() (numbers int64, by string) {
	for _, m := range s.rule.stamp.Margins {
		through, err := time.Parse(time.DateOnly, m.Through)
		// Reset keys of one kind sort by time.
		if err != nil || s.resetKey <= s.layout.resetKey(through.Add(23*time.Hour)) {
			numbers, by = numbers+m.Numbers, m.By
		}
	}
	return min(numbers, maxNumber+1-s.layout.sequence.first), by
}

// newCounter returns the state that the source's counter starts in.
func (s *source) newCounter(ctx context.Context) (driver.Counter, error) {
	e, start := s.rule.engine, s.layout.sequence.first-1
	state := driver.Counter{Start: start, N: start, Floor: start}
	numbers, by := s.margin()
	if numbers == 0 {
		return state, nil
	}
	note := &claim{Nonce: e.randomBytes(seedBytes), Time: e.now().UnixMilli(), Count: numbers, By: by, Reason: marginReason}
	skipped := entry{kind: skippedEntry, count: numbers, version: int64(s.layout.rule.Version), claim: note.address()}
	state.N, state.Recent = start+numbers, [][]byte{skipped.encode()}
	_, _, err := e.stake(ctx, s.rule.name, note)
	return state, err
}
