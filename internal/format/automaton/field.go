package automaton

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode"
)

// The limits on a field's automaton, which keep a proof quick.
const (
	maxInstructions = 400
	maxFieldEdges   = 4000
)

// FieldSpec says which values a business field takes.
type FieldSpec struct {
	// Pattern must match the whole value as sent; empty matches any.
	Pattern string
	// Length is exact, unless it is 0.
	Length     int
	LetterCase LetterCase
	// The value as printed has no character of Reserved, and only characters
	// of each of Alphabets.
	Reserved  string
	Alphabets []string
	// Counter is the field's place, from 1, among those that choose the counter.
	Counter int
}

var errIntricate = errors.New("it is too intricate; use fewer repeats and alternatives")

// Field is the token for the values of a field.
func Field(spec FieldSpec) (*Token, error) {
	program, err := compilePattern(spec.Pattern)
	if err != nil {
		return nil, err
	}
	b := fieldBuilder{
		spec: spec, program: program, allowed: printable.without(setOf(spec.Reserved)),
		token: &Token{letterCase: spec.LetterCase.Apply}, nodes: map[fieldState]int32{}, classes: map[classKey]edge{},
	}
	for _, alphabet := range spec.Alphabets {
		b.allowed = b.allowed.and(setOf(alphabet))
	}
	if spec.Counter > 0 {
		b.token.role = fmt.Sprint("counter ", spec.Counter)
	}
	if b.node(fieldState{pc: uint32(program.Start), atStart: true}); b.edges > maxFieldEdges {
		return nil, errIntricate
	}
	if !b.token.prune() {
		return nil, errors.New("no value could be used, given its length and the rest of the rule")
	}
	return b.token, nil
}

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
		return nil, errIntricate
	}
	const boundaries = syntax.EmptyWordBoundary | syntax.EmptyNoWordBoundary
	for _, instruction := range program.Inst {
		if instruction.Op == syntax.InstEmptyWidth && syntax.EmptyOp(instruction.Arg)&boundaries != 0 {
			return nil, errors.New(`\b and \B are not supported`)
		}
	}
	return program, nil
}

// CheckPattern refuses a pattern that Field cannot take, before any costly work.
func CheckPattern(pattern string) error {
	_, err := compilePattern(pattern)
	return err
}

type fieldBuilder struct {
	spec    FieldSpec
	program *syntax.Prog
	allowed runeSet
	token   *Token
	nodes   map[fieldState]int32
	classes map[classKey]edge
	edges   int
}

type classKey struct {
	runes *rune
	flags uint32
}

// fieldState counts the characters read only if the length is fixed.
type fieldState struct {
	pc      uint32
	read    int
	atStart bool
}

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
		e := b.class(reader)
		if b.edges++; len(e.runes) == 0 || b.edges > maxFieldEdges {
			continue
		}
		next := fieldState{pc: reader.Out}
		if b.spec.Length > 0 {
			next.read = state.read + 1
		}
		if _, ends := b.reach(next.pc, syntax.EmptyEndText|syntax.EmptyEndLine); ends && next.read == b.spec.Length {
			e.to = exit
			b.token.nodes[id] = append(b.token.nodes[id], e)
		}
		if b.spec.Length == 0 || next.read < b.spec.Length {
			e.to = b.node(next)
			b.token.nodes[id] = append(b.token.nodes[id], e)
		}
	}
	return id
}

// reach returns the instructions that can read the next character, and whether
// the pattern can end here.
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

// class returns an edge for what the instruction reads.
func (b *fieldBuilder) class(reader *syntax.Inst) edge {
	if len(reader.Rune) == 0 {
		return edge{}
	}
	key := classKey{&reader.Rune[0], reader.Arg} // the copies in a repeat share their runes
	if known, ok := b.classes[key]; ok {
		return known
	}
	var ranges []runeRange
	for pair := range slices.Chunk(reader.Rune, 2) {
		ranges = append(ranges, runeRange{pair[0], pair[len(pair)-1]})
	}
	if first := reader.Rune[0]; len(reader.Rune) == 1 && syntax.Flags(reader.Arg)&syntax.FoldCase != 0 {
		for r := unicode.SimpleFold(first); r != first; r = unicode.SimpleFold(r) {
			ranges = append(ranges, runeRange{r, r})
		}
	}
	sent := merged(ranges).and(printable)
	b.classes[key] = edge{runes: sent.mapped(b.spec.LetterCase.Apply).and(b.allowed), sent: sent, value: noValue}
	return b.classes[key]
}

// prune drops the edges that lead nowhere, and reports whether any text is left.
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
