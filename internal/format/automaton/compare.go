package automaton

import (
	"errors"
	"iter"

	"github.com/codegen/codegen/internal/format/datepattern"
)

// Work is counted, not timed, so that a rule gets the same verdict on every
// machine. One unit is about the cost of testing two single characters for equality.
const (
	// maxWork bounds one comparison to some tens of milliseconds.
	maxWork = 4_000_000
	// moveWork is the cost of following a pair of edges.
	moveWork = 8
	// stateWork is the cost of storing a new pairState.
	stateWork = 40
)

// ErrTooIntricate means that a comparison was given up, and so proved nothing.
var ErrTooIntricate = errors.New("the comparison takes too many steps")

// pairState is where two languages stand after reading the same text. Think of
// it as two requests, one to each, whose codes have been equal so far.
type pairState struct {
	a, b state
	// mayDiffer is set once the text no longer shows that the two requests have
	// the same number and the same own-counter values. It is never cleared.
	mayDiffer bool
	// sameDates holds the date fields that are known to be equal in the two
	// requests. It is empty once mayDiffer is set, which saves states.
	sameDates datepattern.Fields
}

// Overlap is the result of [Compare]: the graph of the texts that two languages share.
type Overlap struct {
	// Work is what the comparison has cost so far.
	Work int

	a, b *Language
	// A state's id is its index in states. The start has id 0.
	states []pairState
	ids    map[pairState]int32
	// predecessors lists, for each state, those that lead to it.
	predecessors [][]int32
	// clashes are the states in which two different requests may have printed
	// the same whole code.
	clashes []int32
	// intersections caches the answers of intersects.
	intersections map[[2]*runeRange]bool
}

// Compare searches every text that both languages hold for a clash: a code that
// two requests could both get.
//
// Without sharedCounters, any shared code is a clash. With it, the languages are
// versions of one rule, or the same version twice. A shared code is then harmless
// if it shows that both requests took the same number from the same counter,
// because a counter never gives a number out twice.
//
// With [ErrTooIntricate], only the Overlap's Work has any meaning.
func Compare(a, b *Language, sharedCounters bool) (*Overlap, error) {
	// Versions that reset at different intervals have no counter in common.
	start := pairState{mayDiffer: !sharedCounters || a.Period != b.Period}
	o := &Overlap{
		a:             a,
		b:             b,
		states:        []pairState{start},
		ids:           map[pairState]int32{start: 0},
		predecessors:  [][]int32{nil},
		intersections: map[[2]*runeRange]bool{},
	}
	// The search is breadth first: each round visits the states that are first
	// reached by a text of this length. It can therefore stop at the longest code.
	for length, next := 0, 0; next < len(o.states) && length <= o.maxLength(); length++ {
		for end := len(o.states); next < end; next++ {
			o.visit(int32(next))
			if o.Work > maxWork {
				return o, ErrTooIntricate
			}
		}
	}
	return o, nil
}

// Safe reports whether it is proven that no two requests get the same code.
func (o *Overlap) Safe() bool { return len(o.clashes) == 0 }

func (o *Overlap) maxLength() int { return min(o.a.MaxLength, o.b.MaxLength) }

// visit records whether a state is a clash, and adds the states that follow it.
func (o *Overlap) visit(id int32) {
	at := o.states[id]
	if o.isClash(at) {
		o.clashes = append(o.clashes, id)
	}
	for m := range o.moves(at) {
		next, known := o.ids[m.to]
		if !known {
			next = int32(len(o.states))
			o.ids[m.to] = next
			o.states = append(o.states, m.to)
			o.predecessors = append(o.predecessors, nil)
			o.Work += stateWork
		}
		// Several moves may lead to one state. List this one only once.
		if listed := o.predecessors[next]; len(listed) == 0 || listed[len(listed)-1] != id {
			o.predecessors[next] = append(listed, id)
		}
	}
}

func (o *Overlap) isClash(at pairState) bool {
	if !o.a.isEnd(at.a) || !o.b.isEnd(at.b) {
		return false
	}
	// Even equal numbers clash if they can come from different periods.
	return at.mayDiffer || !samePeriod(at.sameDates, o.a, o.b)
}

// move is an edge of each language, which have a character in common.
type move struct {
	a, b *edge
	to   pairState
}

// moves yields every way for both languages to read one more character.
func (o *Overlap) moves(from pairState) iter.Seq[move] {
	return func(yield func(move) bool) {
		edgesA, edgesB := o.a.edges(from.a), o.b.edges(from.b)
		for i := range edgesA {
			for j := range edgesB {
				a, b := &edgesA[i], &edgesB[j]
				if !o.intersects(a.runes, b.runes) {
					continue
				}
				o.Work += moveWork
				if !yield(move{a, b, o.after(from, a, b)}) {
					return
				}
			}
		}
	}
}

// intersects reports whether two sets share a character, and counts the work.
// The answer is cached for large sets, such as all letters, which have hundreds
// of ranges. Edges share such a set, so its first range's address identifies it.
func (o *Overlap) intersects(a, b runeSet) bool {
	size := len(a) + len(b)
	if size <= moveWork {
		o.Work += size / 2
		return a.intersects(b)
	}
	o.Work += moveWork / 2
	pair := [2]*runeRange{&a[0], &b[0]}
	answer, known := o.intersections[pair]
	if !known {
		answer = a.intersects(b)
		o.intersections[pair] = answer
		o.Work += size
	}
	return answer
}

// after returns the state that follows when edges a and b read one character.
func (o *Overlap) after(from pairState, a, b *edge) pairState {
	to := pairState{a: from.a.after(a), b: from.b.after(b)}
	tokenA, tokenB := o.a.token(from.a), o.b.token(from.b)

	// If every character has the same role on both sides, and every digit the
	// same value, then the two numbers have the same digits in the same order,
	// and so do the values that choose the counter.
	role := tokenA.roleOf(a)
	if from.mayDiffer || role != tokenB.roleOf(b) || role != "" && a.value != b.value {
		to.mayDiffer = true
		return to
	}

	// A date field is known to be equal when both sides finish printing it here,
	// with the same value.
	to.sameDates = from.sameDates
	field := tokenA.dateField
	if field == tokenB.dateField && isPeriodField(field) && a.value != noValue && a.value == b.value {
		to.sameDates = to.sameDates.With(field)
	}
	return to
}
