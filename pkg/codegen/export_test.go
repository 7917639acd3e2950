package codegen

import (
	"io"

	"github.com/codegen/codegen/pkg/codegen/internal/allocator"
)

// Shrink makes a counter compact every few entries, and draws all randomness from
// random, so that a short seeded run meets every race of a long one.
func (g *Generator) Shrink(keep, from int, random io.Reader) {
	g.allocator.Compaction = allocator.Compaction{Keep: keep, From: from, Step: 2}
	g.store.Random = random
}

// RefreshAfter is the age at which a cached rule is read again.
const RefreshAfter = refreshAfter

// EvictRules does to every cached rule what a full cache does to its oldest.
func (g *Generator) EvictRules() { g.rules.Purge() }
