package automaton

// maxReadings bounds the work on a code that splits in very many ways.
const maxReadings = 2000

// Reading is one way to split a code into its parts.
type Reading struct {
	Code   string
	Number int64
	// Segments holds each segment's text. For a field it holds a value that a
	// caller could have sent, which may differ from the code in letter case.
	Segments []string

	language *Language
	// partTexts holds the text of each of the language's parts.
	partTexts []string
}

// reading decodes a path from the language's start to its end.
func (l *Language) reading(path []step) *Reading {
	reading := &Reading{
		Segments:  make([]string, l.Parts[len(l.Parts)-1].Segment+1),
		language:  l,
		partTexts: make([]string, len(l.Parts)),
	}
	var digits []int
	for _, s := range path {
		part, sent := l.Parts[s.from.part], s.char
		reading.Code += string(s.char)
		reading.partTexts[s.from.part] += string(s.char)
		if s.edge.sent != nil {
			sent = s.edge.sent.sourceOf(s.char, part.Token.letterCase)
		}
		if part.Segment != Separator {
			reading.Segments[part.Segment] += string(sent)
		}
		if part.Token.number != nil && s.edge.value != noValue {
			digits = append(digits, int(s.edge.value))
			if s.edge.to == exit {
				reading.Number = part.Token.number.Value(digits)
			}
		}
	}
	return reading
}

// Mismatch says where a code that is not in a Language goes wrong.
type Mismatch struct {
	// Position is the first character that does not fit, counted from 0. It is
	// the code's length if the code ends too soon.
	Position int
	// Segment is the one that could not go on. It is Separator between
	// segments, and after the last.
	Segment int
}

// Read passes each way to split the code to accept, until accept returns true.
// The same split may come more than once. Read returns nil if there was any
// split, accepted or not, and otherwise says where the code goes wrong. It does
// not check the code against MaxLength.
func (l *Language) Read(code string, accept func(*Reading) bool) *Mismatch {
	r := reader{
		language:     l,
		code:         []rune(code),
		accept:       accept,
		deadEnds:     map[readerState]bool{},
		furthest:     Mismatch{Position: -1},
		readingsLeft: maxReadings,
	}
	if r.search(state{}) {
		return nil
	}
	return &r.furthest
}

// reader is a depth-first search for the paths that spell a code.
type reader struct {
	language *Language
	code     []rune
	accept   func(*Reading) bool

	// path has one step for each character read so far.
	path []step
	// deadEnds marks where the search has already failed. Without it, a code
	// that nearly fits could take exponential time.
	deadEnds     map[readerState]bool
	furthest     Mismatch
	readingsLeft int
}

type readerState struct {
	at       state
	position int
}

// search reports whether the rest of the code can be read from a state.
func (r *reader) search(at state) (readable bool) {
	l, position := r.language, len(r.path)
	if l.isEnd(at) && position == len(r.code) {
		r.readingsLeft--
		if r.accept(l.reading(r.path)) {
			r.readingsLeft = 0
		}
		return true
	}
	if r.deadEnds[readerState{at, position}] {
		return false
	}
	if position > r.furthest.Position {
		r.furthest = Mismatch{Position: position, Segment: Separator}
		if !l.isEnd(at) {
			r.furthest.Segment = l.Parts[at.part].Segment
		}
	}

	edges := l.edges(at)
	for i := 0; i < len(edges) && position < len(r.code) && r.readingsLeft > 0; i++ {
		if e := &edges[i]; e.runes.has(r.code[position]) {
			r.path = append(r.path, step{at, e, r.code[position]})
			readable = r.search(at.after(e)) || readable
			r.path = r.path[:position]
		}
	}
	r.deadEnds[readerState{at, position}] = !readable
	return readable
}
