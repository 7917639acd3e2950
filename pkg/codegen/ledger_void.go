package codegen

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/codegen/codegen/internal/format/limits"
	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
)

// Voiding records that an issued code is not in use.
type Voiding struct {
	Code   string `json:"code"`
	Time   Int    `json:"time"`
	By     string `json:"by"`
	Reason string `json:"reason"`
}

// Void records that a strict number's code is not in use, with a reason of up
// to 256 characters. The number is never issued again, and its key replays it as
// voided. Voiding a code again changes nothing.
//
// Under AllowRepeats, a code that does not show its period is taken from the
// current one.
func (g *Generator) Void(ctx context.Context, ruleCode, code, reason string) error {
	_, err := g.withLedger(ctx, ruleCode, func(ctx context.Context, r *ledgerReader) (none struct{}, err error) {
		if err := cmp.Or(checkReason(reason), g.CheckStore(ctx)); err != nil {
			return none, err
		}
		key, err := r.findIssued(ctx, code)
		if err != nil {
			return none, err
		}
		value, err := json.Marshal(Voiding{code, Int(g.now().UnixMilli()), g.actor, reason})
		if err == nil {
			err = g.store.Put(ctx, driver.Record{Key: key, Value: value})
		}
		return none, err
	})
	return err
}

func checkReason(reason string) error {
	var check validate.Checker
	check.Text("reason", strings.TrimSpace(strings.Map(spaceForWhitespace, reason)), 1, limits.ReasonLength)
	check.That(len(reason) <= utf8.UTFMax*limits.ReasonLength, "reason is too long")
	return check.First()
}

// findIssued returns the key under which a code would be voided.
func (r *ledgerReader) findIssued(ctx context.Context, code string) (driver.Key, error) {
	rule, err := r.latest()
	if err != nil {
		return driver.Key{}, err
	}
	parsed, err := r.parse(ctx, rule, code)
	if err != nil {
		return driver.Key{}, err
	}
	if !parsed.Valid {
		return driver.Key{}, ErrBadRequest.Errorf("code %.128q is not one of rule %s: %s",
			code, rule.layout.rule.RuleCode, parsed.Reason)
	}
	resetKey := cmp.Or(parsed.ResetKey, rule.layout.resetKey(wallClock(r.now(), rule.layout.zone)))
	found, err := r.page(ctx, LedgerQuery{
		ResetKey: resetKey, CounterID: parsed.CounterID, From: parsed.Sequence, To: parsed.Sequence,
	})
	if err != nil {
		return driver.Key{}, err
	}
	if len(found.List) == 0 {
		return driver.Key{}, ErrBadRequest.Errorf("code %s has not been issued", code)
	}
	switch entry := found.List[0]; {
	case entry.Kind == KindIssued && entry.Code != code && entry.Code != "":
		return driver.Key{}, ErrBadRequest.Errorf("code %s has not been issued; number %d went to %s",
			code, entry.First, entry.Code)
	case entry.Kind == KindIssued, entry.Kind == KindImported && r.saves[entry.Version-1].Rule.SeqStrategy == Strict:
		return r.name.Void(resetKey, parsed.CounterID, int64(*parsed.Sequence)), nil
	default:
		return driver.Key{}, ErrBadRequest.Errorf(
			"code %s is in a %s range; only a strict number that was issued can be voided", code, entry.Kind)
	}
}

// counterNumber is a number of one counter in a period.
type counterNumber struct {
	counterID string
	number    int64
}

// voids returns the voids whose keys follow after, up to last.
func (e *engine) voids(ctx context.Context, after, last driver.Key) (map[counterNumber]*Voiding, error) {
	voids := map[counterNumber]*Voiding{}
	for record, err := range e.store.Records(ctx, after, 10) {
		if err != nil || record.Key.Sort > last.Sort {
			return voids, err
		}
		counterID, digits := keyspace.SplitVoid(record.Key)
		number, err := strconv.ParseInt(digits, 10, 64)
		voiding := &Voiding{}
		if err = cmp.Or(err, json.Unmarshal(record.Value, voiding)); err != nil {
			return nil, err
		}
		voids[counterNumber{counterID, number}] = voiding
	}
	return voids, nil
}

// voidsIn returns the voids among some numbers of one counter.
func (e *engine) voidsIn(
	ctx context.Context, name keyspace.Rule, resetKey, counterID string, numbers allocator.Span,
) (map[counterNumber]*Voiding, error) {
	return e.voids(ctx, name.Void(resetKey, counterID, numbers.First-1), name.Void(resetKey, counterID, numbers.Last))
}
