package automaton

// maxReadings bounds the work on a code that splits in very many ways.
const maxReadings = 2000

// Mismatch says how far a code got, where it is not in a Language.
type Mismatch struct {
	// Position counts characters from 0, and may be the code's length.
	Position int
	// Segment is the one that could not go on. It is Separator between
	// segments, and after the last.
	Segment int
}

// Read offers each way to split the code, until accept takes one. If there is
// none to offer, it says where the code goes wrong.
func (l *Language) Read(code string, accept func(*Reading) bool) *Mismatch {
	r := reader{language: l, code: []rune(code), accept: accept, deadEnds: map[readerState]bool{}}
	r.furthest.Position = -1
	if r.from(spot{}) {
		return nil
	}
	return &r.furthest
}

type reader struct {
	language *Language
	code     []rune
	accept   func(*Reading) bool

	path     []step
	deadEnds map[readerState]bool
	furthest Mismatch
	offered  int
}

type readerState struct {
	at       spot
	position int
}

// from reports whether the rest of the code can be read from a spot.
func (r *reader) from(at spot) (readable bool) {
	l, position := r.language, len(r.path)
	if l.ended(at) && position == len(r.code) {
		if r.offered++; r.accept(l.reading(r.path)) {
			r.offered = maxReadings
		}
		return true
	}
	if r.deadEnds[readerState{at, position}] {
		return false
	}
	if position > r.furthest.Position {
		if r.furthest = (Mismatch{position, Separator}); !l.ended(at) {
			r.furthest.Segment = l.Parts[at.part].Segment
		}
	}

	edges := l.edges(at)
	for i := 0; i < len(edges) && position < len(r.code) && r.offered < maxReadings; i++ {
		if e := &edges[i]; e.runes.has(r.code[position]) {
			r.path = append(r.path, step{at, e, r.code[position]})
			readable = r.from(at.after(e)) || readable
			r.path = r.path[:position]
		}
	}
	r.deadEnds[readerState{at, position}] = !readable
	return readable
}
