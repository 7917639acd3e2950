package automaton

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode"
)

// The limits on a field's automaton. Patterns come from users, and Compare takes
// time in proportion to the product of two automata's sizes.
const (
	maxInstructions = 400
	maxFieldEdges   = 4000
)

// FieldSpec says which values a business field takes.
type FieldSpec struct {
	// Pattern must match the whole value as sent; empty matches any.
	Pattern string
	// Length is how many characters a value has; 0 allows any number.
	Length     int
	LetterCase LetterCase
	// After the change of letter case, a value has no character of Reserved, and
	// only characters that are in every one of Alphabets.
	Reserved  string
	Alphabets []string
	// Counter is the field's position, from 1, among the rule's fields whose
	// values have their own counters. It is 0 for any other field.
	Counter int
}

var errIntricatePattern = errors.New("it is too intricate; use fewer repeats and alternatives")

// Field returns the token for the values of a field, as they are printed. It
// fails if the pattern is malformed or too large, or if no value is possible.
func Field(spec FieldSpec) (*Token, error) {
	program, err := compilePattern(spec.Pattern)
	if err != nil {
		return nil, err
	}
	b := fieldBuilder{
		spec:      spec,
		program:   program,
		allowed:   printable.without(setOf(spec.Reserved)),
		token:     &Token{letterCase: spec.LetterCase.Apply},
		nodes:     map[fieldState]int32{},
		edgeCache: map[classKey]edge{},
	}
	for _, alphabet := range spec.Alphabets {
		b.allowed = b.allowed.intersection(setOf(alphabet))
	}
	if spec.Counter > 0 {
		b.token.role = fmt.Sprint("counter ", spec.Counter)
	}
	b.node(fieldState{pc: uint32(program.Start), atStart: true})
	if b.edgeCount > maxFieldEdges {
		return nil, errIntricatePattern
	}
	if !b.token.prune() {
		return nil, errors.New("no value could be used, given its length and the rest of the rule")
	}
	return b.token, nil
}

// compilePattern returns the program that package regexp would run for a pattern.
func compilePattern(pattern string) (*syntax.Prog, error) {
	if pattern == "" {
		pattern = ".+"
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return nil, err
	}
	if len(program.Inst) > maxInstructions {
		return nil, errIntricatePattern
	}
	// A word boundary depends on the characters on both sides, which a node does not know.
	const boundaries = syntax.EmptyWordBoundary | syntax.EmptyNoWordBoundary
	for _, instruction := range program.Inst {
		if instruction.Op == syntax.InstEmptyWidth && syntax.EmptyOp(instruction.Arg)&boundaries != 0 {
			return nil, errors.New(`\b and \B are not supported`)
		}
	}
	return program, nil
}

// CheckPattern makes the cheap checks of [Field], without building the token.
func CheckPattern(pattern string) error {
	_, err := compilePattern(pattern)
	return err
}

// fieldBuilder turns a regexp program into a Token. It drops the instructions
// that read nothing, and applies the rest of the FieldSpec on the way.
type fieldBuilder struct {
	spec    FieldSpec
	program *syntax.Prog
	// allowed holds the characters that the field may print.
	allowed   runeSet
	token     *Token
	nodes     map[fieldState]int32
	edgeCache map[classKey]edge
	edgeCount int
}

// classKey identifies a character class. The copies that a repeat such as
// \pL{20} makes all share one slice of runes, so they have one key.
type classKey struct {
	runes *rune
	flags uint32
}

// fieldState is what one node of the token stands for.
type fieldState struct {
	// pc is the index of the program's next instruction.
	pc uint32
	// read counts the characters so far. It stays 0 unless the length is fixed,
	// so that a loop in the pattern becomes a loop in the token.
	read    int
	atStart bool
}

// node returns the node for a state. If it is new, node also adds all that follows it.
func (b *fieldBuilder) node(state fieldState) int32 {
	if known, ok := b.nodes[state]; ok {
		return known
	}
	id := b.token.addNode(nil)
	b.nodes[state] = id
	position := syntax.EmptyOp(0)
	if state.atStart {
		position = syntax.EmptyBeginText | syntax.EmptyBeginLine
	}
	readers, _ := b.reach(state.pc, position)
	for _, reader := range readers {
		e := b.edgeFor(reader)
		b.edgeCount++
		if len(e.runes) == 0 || b.edgeCount > maxFieldEdges {
			continue
		}
		next := fieldState{pc: reader.Out}
		if b.spec.Length > 0 {
			next.read = state.read + 1
		}
		// The character may be the value's last, or have more after it, or either.
		_, canEnd := b.reach(next.pc, syntax.EmptyEndText|syntax.EmptyEndLine)
		if canEnd && next.read == b.spec.Length {
			e.to = exit
			b.token.addEdge(id, e)
		}
		if b.spec.Length == 0 || next.read < b.spec.Length {
			e.to = b.node(next)
			b.token.addEdge(id, e)
		}
	}
	return id
}

// reach follows the instructions that read nothing, from pc on. It returns those
// that can read the next character, and whether the pattern can end here.
// position says which anchors, such as ^ and $, hold at this point.
func (b *fieldBuilder) reach(pc uint32, position syntax.EmptyOp) (readers []*syntax.Inst, ends bool) {
	seen := make([]bool, len(b.program.Inst))
	for todo := []uint32{pc}; len(todo) > 0; {
		pc, todo = todo[len(todo)-1], todo[:len(todo)-1]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		switch instruction := &b.program.Inst[pc]; instruction.Op {
		case syntax.InstMatch:
			ends = true
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, instruction.Arg, instruction.Out)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, instruction.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(instruction.Arg)&^position == 0 {
				todo = append(todo, instruction.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			readers = append(readers, instruction)
		case syntax.InstFail:
		}
	}
	return readers, ends
}

// edgeFor returns an edge, with no target yet, for the characters that an
// instruction reads. Its runes are empty if the field may print none of them.
func (b *fieldBuilder) edgeFor(reader *syntax.Inst) edge {
	if len(reader.Rune) == 0 {
		return edge{}
	}
	key := classKey{&reader.Rune[0], reader.Arg}
	if known, ok := b.edgeCache[key]; ok {
		return known
	}
	// Rune holds pairs that bound ranges, or else a single rune. Only a single
	// rune leaves (?i) for us to apply.
	var ranges []runeRange
	for pair := range slices.Chunk(reader.Rune, 2) {
		ranges = append(ranges, runeRange{pair[0], pair[len(pair)-1]})
	}
	if first := reader.Rune[0]; len(reader.Rune) == 1 && syntax.Flags(reader.Arg)&syntax.FoldCase != 0 {
		for r := unicode.SimpleFold(first); r != first; r = unicode.SimpleFold(r) {
			ranges = append(ranges, runeRange{r, r})
		}
	}
	sent := setOfRanges(ranges).intersection(printable)
	printed := sent.withCase(b.spec.LetterCase.Apply).intersection(b.allowed)
	b.edgeCache[key] = edge{runes: printed, sent: sent, value: noValue}
	return b.edgeCache[key]
}

// prune drops the edges from which exit cannot be reached, and reports whether
// the token has any text left.
func (t *Token) prune() bool {
	alive := make([]bool, len(t.nodes))
	leadsOut := func(e edge) bool { return e.to == exit || alive[e.to] }
	for changed := true; changed; {
		changed = false
		for node, edges := range slices.Backward(t.nodes) {
			if !alive[node] && slices.ContainsFunc(edges, leadsOut) {
				alive[node], changed = true, true
			}
		}
	}
	for node, edges := range t.nodes {
		t.nodes[node] = slices.DeleteFunc(edges, func(e edge) bool { return !leadsOut(e) })
	}
	return alive[0]
}
