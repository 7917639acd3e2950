package codegen

import (
	"context"
	"encoding/hex"
	"fmt"
	"math/bits"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/driver"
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

// watch raises the alert that the counter is due, unless some process has.
func (s *source) watch(ctx context.Context) {
	e, rule, first := s.counter.engine, &s.layout.rule, s.layout.sequence.first
	if e.onAlert == nil {
		return
	}
	used, size := s.counter.known()-first+1, s.last-first+1
	kind := AlertWarning
	if used >= size {
		kind = AlertExhausted
	} else if used <= 0 || scaled(used, size, 100) < rule.WarnAt {
		return
	}

	// With the limits in the mark, raising one arms the alerts again.
	mark := driver.Key{keyspace.Alerts + s.rule.name.String(), fmt.Sprintf("%s#%s#%d#%d", s.counter.key.Sort, kind, s.layout.sequence.last, rule.TotalLength)}
	if previous := s.counter.alerted.Swap(&mark); previous != nil && *previous == mark {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeBudget)
	defer cancel()
	// If the mark cannot be written, an alert too many is better than none.
	if result, _ := e.insert(ctx, mark, hex.AppendEncode(nil, e.randomBytes(nonceBytes))); result.rival == nil {
		e.onAlert(ctx, Alert{kind, s.rule.name.tenant, rule.RuleCode, s.resetKey, s.counterID, Int(min(used, size)), Int(size)})
	}
}

// scaled is part/whole of scale, rounded down. The product can overflow 64 bits.
func scaled(part, whole int64, scale uint64) int {
	high, low := bits.Mul64(uint64(part), scale)
	quotient, _ := bits.Div64(high, low, uint64(whole))
	return int(quotient)
}
