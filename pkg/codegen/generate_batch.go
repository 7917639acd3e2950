package codegen

import (
	"context"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// Batch is the codes of one request.
type Batch struct {
	Codes []string `json:"codes"`
	// Sequences holds the number in each code.
	Sequences []Int `json:"sequences"`
	// ResetKey and CounterID name the counter that the numbers came from.
	ResetKey  string `json:"resetKey"`
	CounterID string `json:"counterId"`
	// Replayed is set when the idempotency key had been seen before.
	Replayed bool `json:"replayed"`
	// Voided lists those of the codes that have been voided since.
	Voided []string `json:"voided"`
}

func (i issued) batch() Batch {
	var count int64
	for _, numbers := range i.numbers {
		count += numbers.Size()
	}
	batch := Batch{
		Codes:     make([]string, count),
		Sequences: make([]Int, count),
		ResetKey:  i.frame.resetKey,
		CounterID: i.frame.counterID,
		Replayed:  i.replayed,
		Voided:    []string{},
	}

	var buffer [64]byte
	codes, sequences := batch.Codes, batch.Sequences
	for _, numbers := range i.numbers {
		for first := numbers.First; first <= numbers.Last; {
			s := i.frame.stencil(buffer[:], first, i.seed)
			run := int(min(s.last, numbers.Last) - first + 1)
			s.fill(codes[:run], first)
			for n := range run {
				sequences[n] = Int(first) + Int(n)
			}
			codes, sequences, first = codes[run:], sequences[run:], first+int64(run)
		}
	}
	return batch
}

// replayedBatch prints a replay, and says which of its codes have been voided.
func (e *engine) replayedBatch(ctx context.Context, name keyspace.Rule, result issued) (Batch, error) {
	batch, f, numbers := result.batch(), result.frame, result.numbers[0]
	if f.layout.rule.SeqStrategy != Strict {
		return batch, nil
	}
	ctx, cancel := context.WithTimeout(ctx, storeclient.RequestTimeout)
	defer cancel()
	voids, err := e.voidsIn(ctx, name, f.resetKey, f.counterID, numbers)
	if err != nil {
		return Batch{}, AsError(err)
	}
	for i, number := range batch.Sequences {
		if voids[counterNumber{f.counterID, int64(number)}] != nil {
			batch.Voided = append(batch.Voided, batch.Codes[i])
		}
	}
	return batch, nil
}
