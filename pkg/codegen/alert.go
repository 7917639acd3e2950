package codegen

import (
	"context"
	"encoding/hex"
	"math/bits"

	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// AlertKind says how full a counter is.
type AlertKind string

// The kinds of alert.
const (
	// AlertWarning means that the counter has passed its rule's WarnAt.
	AlertWarning AlertKind = "warning"
	// AlertExhausted means that its last number has been issued or leased.
	AlertExhausted AlertKind = "exhausted"
)

// Alert tells of a counter that is running out.
type Alert struct {
	Kind      AlertKind `json:"kind"`
	Tenant    string    `json:"tenant"`
	RuleCode  string    `json:"ruleCode"`
	ResetKey  string    `json:"resetKey"`
	CounterID string    `json:"counterId"`
	// Used of the Size numbers in the counter's range are gone.
	Used Int `json:"used"`
	Size Int `json:"size"`
}

// alertIfDue raises the alert that the counter is due, unless some process has.
func (s *source) alertIfDue(ctx context.Context) {
	e, counter, rule, first := s.rule.engine, s.supply.Counter, &s.layout.rule, s.layout.sequence.first
	if e.onAlert == nil {
		return
	}
	used, size := counter.Known()-first+1, s.last-first+1
	kind := AlertWarning
	if used >= size {
		kind = AlertExhausted
	} else if used <= 0 || scaled(used, size, 100) < rule.WarnAt {
		return
	}

	mark := s.rule.name.Alert(counter.Key, string(kind), s.layout.sequence.last, rule.TotalLength)
	previous := counter.Alerted.Swap(&mark)
	if previous != nil && *previous == mark {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeclient.OptionalTimeout)
	defer cancel()
	// If the mark cannot be written, an alert too many is better than none.
	result, _ := e.store.Insert(ctx, mark, hex.AppendEncode(nil, e.store.RandomBytes(nonceBytes)))
	if result.Existing == nil {
		e.onAlert(ctx, Alert{
			Kind: kind, Tenant: s.rule.name.Tenant, RuleCode: rule.RuleCode,
			ResetKey: s.resetKey, CounterID: s.counterID, Used: Int(min(used, size)), Size: Int(size),
		})
	}
}

// scaled is part/whole of scale, rounded down. The product can overflow 64 bits.
func scaled(part, whole int64, scale uint64) int {
	high, low := bits.Mul64(uint64(part), scale)
	quotient, _ := bits.Div64(high, low, uint64(whole))
	return int(quotient)
}
