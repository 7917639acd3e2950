package automaton

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/format/datepattern"
)

const (
	maxWalks = 4000
	// walkWork is the work that one call of confirm is assumed to cost.
	walkWork = 1000
	// plainRunes are the characters that an example prefers, best first.
	plainRunes = "A1a0BCXYZbcxyz23456789"
)

// Witness looks for an example of a clash. It passes confirm two readings of one
// code, one for each language, until confirm returns true, and reports whether
// that happened. The Overlap must not be Safe.
//
// A language also holds codes that no request gets, so only the caller can tell
// whether a pair is real; near is a date to start its search from. The first pair
// is the simplest, and is dated today if possible. The rest are random, but the
// same on every run.
func (o *Overlap) Witness(today time.Time, confirm func(a, b *Reading, near time.Time) bool) bool {
	w := walker{
		Overlap:  o,
		distance: o.distances(),
		random:   rand.New(rand.NewPCG(1, 1)),
		dates:    [2]time.Time{today, today},
	}
	for walk, limit := 0, o.Work+2*maxWork; walk < maxWalks && o.Work < limit; walk++ {
		a, b := w.walk()
		o.Work += walkWork
		if confirm(o.a.reading(a), o.b.reading(b), w.dates[0]) {
			return true
		}
		w.randomize(today)
	}
	return false
}

// distances returns, for each state, the fewest characters that lead from it to
// a clash, or -1 if none do.
func (o *Overlap) distances() []int {
	distance := slices.Repeat([]int{-1}, len(o.states))
	queue := slices.Clone(o.clashes)
	for _, id := range queue {
		distance[id] = 0
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, before := range o.predecessors[queue[0]] {
			if distance[before] < 0 {
				distance[before] = distance[queue[0]] + 1
				queue = append(queue, before)
			}
		}
	}
	return distance
}

// walker finds paths from the start of an Overlap to a clash.
type walker struct {
	*Overlap
	distance []int
	random   *rand.Rand
	// dates holds the date that each side tries to print. Fields chosen one by
	// one would seldom add up to a real date.
	dates [2]time.Time
	// noise is the most that chance adds to a move's score. Below 1 it only
	// breaks ties. Above that it can outweigh the dates and the shortest way.
	noise float64
}

// randomize picks the noise and the dates for the next walk. It favors dates in
// the coming year, which make a more convincing example.
func (w *walker) randomize(today time.Time) {
	w.noise = []float64{0.9, 0.9, 3, 12}[w.random.IntN(4)]
	for side := range w.dates {
		day := w.random.IntN(dayCount)
		if w.random.IntN(2) == 0 {
			day = min(dayOf(today)+w.random.IntN(400), dayCount-1)
		}
		w.dates[side] = startOf(day).Add(time.Duration(w.random.Int64N(int64(24 * time.Hour))))
	}
	if w.random.IntN(2) == 0 {
		w.dates[1] = w.dates[0]
	}
}

// walk returns a path through each language. Both spell the same code.
func (w *walker) walk() (a, b []step) {
	for at := w.states[0]; w.distance[w.ids[at]] > 0; {
		wantedA := w.a.restOfDate(at.a, a, w.dates[0])
		wantedB := w.b.restOfDate(at.b, b, w.dates[1])
		var best move
		bestScore := math.Inf(-1)
		for m := range w.moves(at) {
			distance := w.distance[w.ids[m.to]]
			if distance < 0 || len(a)+1+distance > w.maxLength() {
				continue // no clash is within reach that way
			}
			// Prefer a's date, then b's date, then a short code.
			score := 3*continues(m.a, wantedA) + 2*continues(m.b, wantedB) - float64(distance)
			score += w.noise * w.random.Float64()
			if score > bestScore {
				best, bestScore = m, score
			}
		}
		char := w.choose(best.a.runes.intersection(best.b.runes))
		a = append(a, step{at.a, best.a, char})
		b = append(b, step{at.b, best.b, char})
		at = best.to
	}
	return a, b
}

// restOfDate returns the characters that the token at a state still has to read
// in order to print the date. It returns "" if that is not a Date token, or if
// the path has already read something else.
func (l *Language) restOfDate(at state, path []step, date time.Time) string {
	t := l.token(at)
	offset := t.dateField.Of(datepattern.Moment{Time: date, FiscalMonth: l.FiscalMonth}) - t.lowestValue
	if offset < 0 || offset >= len(t.dateTexts) {
		return ""
	}
	var printed string
	for i := len(path) - 1; i >= 0 && path[i].from.part == at.part; i-- {
		printed = string(path[i].char) + printed
	}
	if rest, onTrack := strings.CutPrefix(t.dateTexts[offset], printed); onTrack {
		return rest
	}
	return ""
}

// continues returns 1 if the edge reads the first character of wanted, and leaves
// its token only if that is also the last. Otherwise it returns 0.
func continues(e *edge, wanted string) float64 {
	if wanted != "" && e.runes.has(rune(wanted[0])) && (e.to == exit) == (len(wanted) == 1) {
		return 1
	}
	return 0
}

// choose returns a character of the set, and a plain one if it can.
func (w *walker) choose(runes runeSet) rune {
	start := 0
	if w.noise > 0 {
		start = w.random.IntN(len(plainRunes))
	}
	for _, r := range plainRunes[start:] + plainRunes[:start] {
		if runes.has(r) {
			return r
		}
	}
	return runes[0].low
}
