package automaton

import (
	"errors"
	"iter"

	"github.com/codegen/codegen/internal/format/datepattern"
)

// maxWork bounds one comparison to some tens of milliseconds. A unit is one
// pair of edges tried.
const (
	maxWork  = 4_000_000
	moveWork = 8
	nodeWork = 40
)

// ErrTooIntricate means that a comparison was given up.
var ErrTooIntricate = errors.New("the comparison takes too many steps")

// pairState is where two languages stand after reading the same text.
type pairState struct {
	a, b spot
	// apart is set once the two requests may differ in more than their dates.
	apart bool
	// equal holds the date fields known to agree, until apart is set.
	equal datepattern.Fields
}

// Overlap is the result of reading two languages side by side.
type Overlap struct {
	// Work is what the comparison has cost so far.
	Work int

	a, b   *Language
	states []pairState
	ids    map[pairState]int32
	met    map[[2]*runeRange]bool
	// sources lists, for each state, those that lead to it.
	sources [][]int32
	// clashes are the final states in which the requests may differ.
	clashes []int32
}

// Compare reads every text that both languages hold. With sharedCounters they
// belong to one rule, and a text is harmless if it shows that both requests
// took the same number from the same counter, which cannot happen twice.
func Compare(a, b *Language, sharedCounters bool) (*Overlap, error) {
	start := pairState{apart: !sharedCounters || a.Period != b.Period}
	o := &Overlap{
		a: a, b: b, states: []pairState{start}, ids: map[pairState]int32{start: 0}, sources: [][]int32{nil},
		met: map[[2]*runeRange]bool{},
	}
	for length, from := 0, 0; from < len(o.states) && length <= o.maxLength(); length++ {
		for end := len(o.states); from < end; from++ {
			if o.visit(int32(from)); o.Work > maxWork {
				return o, ErrTooIntricate
			}
		}
	}
	return o, nil
}

// Safe reports whether it is proven that no two requests get the same code.
func (o *Overlap) Safe() bool { return len(o.clashes) == 0 }

func (o *Overlap) maxLength() int { return min(o.a.MaxLength, o.b.MaxLength) }

func (o *Overlap) visit(id int32) {
	state := o.states[id]
	if o.a.ended(state.a) && o.b.ended(state.b) && (state.apart || !samePeriod(state.equal, o.a, o.b)) {
		o.clashes = append(o.clashes, id)
	}
	for m := range o.moves(state) {
		next, known := o.ids[m.to]
		if !known {
			next = int32(len(o.states))
			o.ids[m.to], o.states, o.sources = next, append(o.states, m.to), append(o.sources, nil)
			o.Work += nodeWork
		}
		if sources := o.sources[next]; len(sources) == 0 || sources[len(sources)-1] != id {
			o.sources[next] = append(sources, id)
		}
	}
}

// move is one character that both languages can read.
type move struct {
	a, b *edge
	to   pairState
}

func (o *Overlap) moves(from pairState) iter.Seq[move] {
	return func(yield func(move) bool) {
		edgesA, edgesB := o.a.edges(from.a), o.b.edges(from.b)
		for i := range edgesA {
			for j := range edgesB {
				a, b := &edgesA[i], &edgesB[j]
				if !o.meet(a.runes, b.runes) {
					continue
				}
				if o.Work += moveWork; !yield(move{a, b, o.after(from, a, b)}) {
					return
				}
			}
		}
	}
}

// meet remembers the answer for large classes, such as all letters.
func (o *Overlap) meet(a, b runeSet) bool {
	size := len(a) + len(b)
	if size <= moveWork {
		o.Work += size / 2
		return a.meets(b)
	}
	o.Work += moveWork / 2
	pair := [2]*runeRange{&a[0], &b[0]}
	met, known := o.met[pair]
	if !known {
		met = a.meets(b)
		o.met[pair], o.Work = met, o.Work+size
	}
	return met
}

func (o *Overlap) after(from pairState, a, b *edge) pairState {
	to := pairState{a: from.a.after(a), b: from.b.after(b), apart: true}
	tokenA, tokenB := o.a.token(from.a), o.b.token(from.b)
	// While every character has the same role for both, the two numbers and
	// the two own counters are the same.
	role := tokenA.roleOf(a)
	if from.apart || role != tokenB.roleOf(b) || role != "" && a.value != b.value {
		return to
	}
	to.apart, to.equal = false, from.equal
	field := tokenA.field
	if field == tokenB.field && (isDayField(field) || field == datepattern.Hour) && a.value != noValue && a.value == b.value {
		to.equal = to.equal.With(field)
	}
	return to
}
