package automaton

import (
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/format/datepattern"
)

const (
	maxWalks = 4000
	// walkWork stands for what confirming one walk costs.
	walkWork = 1000
	// plainRunes are the characters that an example prefers, best first.
	plainRunes = "A1a0BCXYZbcxyz23456789"
)

// Witness offers pairs of readings of one code until confirm takes a pair, and
// reports whether it did. The first is the simplest, dated near today. The
// rest are drawn at random, though the same on every run, since a language
// holds codes that no request gets.
func (o *Overlap) Witness(today time.Time, confirm func(a, b *Reading, near time.Time) bool) bool {
	w := walker{Overlap: o, distance: o.distances(), dice: rand.New(rand.NewPCG(1, 1)), guides: [2]time.Time{today, today}}
	for walk, limit := 0, o.Work+2*maxWork; walk < maxWalks && o.Work < limit; walk++ {
		a, b := w.walk()
		if o.Work += walkWork; confirm(o.a.reading(a), o.b.reading(b), w.guides[0]) {
			return true
		}
		w.stray(today)
	}
	return false
}

// distances counts the characters from each state to a clash, or gives -1.
func (o *Overlap) distances() []int {
	distance := make([]int, len(o.states))
	for id := range distance {
		distance[id] = -1
	}
	queue := append([]int32(nil), o.clashes...)
	for _, id := range queue {
		distance[id] = 0
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, source := range o.sources[queue[0]] {
			if distance[source] < 0 {
				distance[source], queue = distance[queue[0]]+1, append(queue, source)
			}
		}
	}
	return distance
}

// walker goes from the start to a clash. Each side follows a real date where it
// can, so that its fields fit together.
type walker struct {
	*Overlap
	distance []int
	dice     *rand.Rand
	guides   [2]time.Time
	// noise is how far chance outweighs the guides and the shortest way.
	noise float64
}

func (w *walker) stray(today time.Time) {
	w.noise = []float64{0.9, 0.9, 3, 12}[w.dice.IntN(4)]
	for side := range w.guides {
		day := w.dice.IntN(dayCount)
		if w.dice.IntN(2) == 0 {
			day = min(dayOf(today)+w.dice.IntN(400), dayCount-1)
		}
		w.guides[side] = startOf(day).Add(time.Duration(w.dice.Int64N(int64(24 * time.Hour))))
	}
	if w.dice.IntN(2) == 0 {
		w.guides[1] = w.guides[0]
	}
}

func (w *walker) walk() (a, b []step) {
	for state := w.states[0]; w.distance[w.ids[state]] > 0; {
		wantedA, wantedB := wanted(w.a, state.a, a, w.guides[0]), wanted(w.b, state.b, b, w.guides[1])
		var best move
		bestScore := math.Inf(-1)
		for m := range w.moves(state) {
			distance := w.distance[w.ids[m.to]]
			if distance < 0 || len(a)+1+distance > w.maxLength() {
				continue
			}
			score := 3*follows(m.a, wantedA) + 2*follows(m.b, wantedB) - float64(distance) + w.noise*w.dice.Float64()
			if score > bestScore {
				best, bestScore = m, score
			}
		}
		r := w.choose(best.a.runes.and(best.b.runes))
		a, b, state = append(a, step{state.a, best.a, r}), append(b, step{state.b, best.b, r}), best.to
	}
	return a, b
}

// wanted returns what the guide has yet to print of the date token at a spot.
func wanted(l *Language, at spot, path []step, guide time.Time) string {
	t := l.token(at)
	offset := t.field.Of(datepattern.Moment{Time: guide, FiscalMonth: l.FiscalMonth}) - t.low
	if offset < 0 || offset >= len(t.texts) {
		return ""
	}
	var printed string
	for i := len(path) - 1; i >= 0 && path[i].from.part == at.part; i-- {
		printed = string(path[i].r) + printed
	}
	if rest, onTrack := strings.CutPrefix(t.texts[offset], printed); onTrack {
		return rest
	}
	return ""
}

func follows(e *edge, wanted string) float64 {
	if wanted != "" && e.runes.has(rune(wanted[0])) && (e.to == exit) == (len(wanted) == 1) {
		return 1
	}
	return 0
}

func (w *walker) choose(runes runeSet) rune {
	start := 0
	if w.noise > 0 {
		start = w.dice.IntN(len(plainRunes))
	}
	for _, r := range plainRunes[start:] + plainRunes[:start] {
		if runes.has(r) {
			return r
		}
	}
	return runes[0].low
}
