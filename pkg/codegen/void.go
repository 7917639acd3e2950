package codegen

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"strconv"
	"strings"

	"github.com/codegen/codegen/pkg/codegen/driver"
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
	_, err := withBook(ctx, g, ruleCode, func(ctx context.Context, b *book) (none struct{}, err error) {
		if err := cmp.Or(checkReason(reason), g.CheckStore(ctx)); err != nil {
			return none, err
		}
		key, err := b.findIssued(ctx, code)
		if err != nil {
			return none, err
		}
		value, err := json.Marshal(Voiding{code, Int(g.now().UnixMilli()), g.actor, reason})
		if err == nil {
			err = g.put(ctx, driver.Record{Key: key, Value: value})
		}
		return none, err
	})
	return err
}

func checkReason(reason string) error {
	var check checker
	check.text("reason", strings.TrimSpace(strings.Map(spaceForWhitespace, reason)), 1, 256)
	check.that(len(reason) <= 1024, "reason is too long")
	return check.err
}

// findIssued returns the key under which a code would be voided.
func (b *book) findIssued(ctx context.Context, code string) (driver.Key, error) {
	rule, err := b.latest()
	if err != nil {
		return driver.Key{}, err
	}
	parsed, err := b.parse(ctx, rule, code)
	if err != nil {
		return driver.Key{}, err
	}
	if !parsed.Valid {
		return driver.Key{}, ErrBadRequest.Errorf("code %.128q is not one of rule %s: %s", code, rule.layout.rule.RuleCode, parsed.Reason)
	}
	resetKey := cmp.Or(parsed.ResetKey, rule.layout.resetKey(wallClock(b.now(), rule.layout.zone)))
	found, err := b.ledger(ctx, LedgerQuery{ResetKey: resetKey, CounterID: parsed.CounterID, From: parsed.Sequence, To: parsed.Sequence})
	if err != nil {
		return driver.Key{}, err
	}
	if len(found.List) == 0 {
		return driver.Key{}, ErrBadRequest.Errorf("code %s has not been issued", code)
	}
	switch entry := found.List[0]; {
	case entry.Kind == KindIssued && entry.Code != code && entry.Code != "":
		return driver.Key{}, ErrBadRequest.Errorf("code %s has not been issued; number %d went to %s", code, entry.First, entry.Code)
	case entry.Kind == KindIssued, entry.Kind == KindImported && b.saves[entry.Version-1].Rule.SeqStrategy == Strict:
		return b.name.voidKey(resetKey, parsed.CounterID, int64(*parsed.Sequence)), nil
	default:
		return driver.Key{}, ErrBadRequest.Errorf("code %s is in a %s range; only a strict number that was issued can be voided", code, entry.Kind)
	}
}

// numberOf is a number of one counter in a period.
type numberOf struct {
	counterID string
	number    int64
}

// voids returns those above one key, up to another.
func (e *engine) voids(ctx context.Context, after, last driver.Key) (map[numberOf]*Voiding, error) {
	voids := map[numberOf]*Voiding{}
	for record, err := range e.records(ctx, after, 10) {
		if err != nil || record.Key.Sort > last.Sort {
			return voids, err
		}
		counterID, digits, _ := strings.Cut(record.Key.Sort, voidSeparator)
		number, err := strconv.ParseInt(digits, 10, 64)
		voiding := &Voiding{}
		if err = cmp.Or(err, json.Unmarshal(record.Value, voiding)); err != nil {
			return nil, err
		}
		voids[numberOf{counterID, number}] = voiding
	}
	return voids, nil
}

// replayedBatch prints a replay, and says which of its codes have been voided.
func (e *engine) replayedBatch(ctx context.Context, name ruleName, result issued) (Batch, error) {
	batch, f, numbers := result.batch(), result.frame, result.numbers[0]
	if f.layout.rule.SeqStrategy != Strict {
		return batch, nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestBudget)
	defer cancel()
	voids, err := e.voids(ctx, name.voidKey(f.resetKey, f.counterID, numbers.First-1), name.voidKey(f.resetKey, f.counterID, numbers.Last))
	if err != nil {
		return Batch{}, AsError(err)
	}
	for i, number := range batch.Sequences {
		if voids[numberOf{f.counterID, int64(number)}] != nil {
			batch.Voided = append(batch.Voided, batch.Codes[i])
		}
	}
	return batch, nil
}
