package codegen

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/format/limits"
	"github.com/codegen/codegen/internal/format/numeral"
)

const capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

var charsets = map[string]string{
	"DIGITS": numeral.Decimal, "LETTERS": capitals, "ALPHANUMERIC": numeral.Decimal + capitals,
}

// Random prints characters from a secure source, which makes a code hard to
// guess. It never counts toward uniqueness.
type Random struct {
	// Length is 1 to 32.
	Length int `json:"length"`
	// Charset is DIGITS, LETTERS or ALPHANUMERIC, the default. Letters are capitals.
	Charset string `json:"charset"`
}

func init() { registerSegment[Random]() }

// Type returns RANDOM.
func (Random) Type() string { return "RANDOM" }

func (r Random) canonical() Segment {
	r.Charset = strings.ToUpper(cmp.Or(r.Charset, "ALPHANUMERIC"))
	return r
}

func (r Random) compile(c *compiler) part {
	c.Between("length", int64(r.Length), 1, limits.RandomLength)
	c.That(charsets[r.Charset] != "", "charset must be DIGITS, LETTERS or ALPHANUMERIC")
	random := randomPart{c.index, r.Length, c.layout.rule.LetterCase.apply(charsets[r.Charset])}
	c.layout.randoms = append(c.layout.randoms, random)
	return random
}

type randomPart struct {
	index   int
	length  int
	charset string
}

func (r randomPart) print(*frame) (string, error) { return strings.Repeat("?", r.length), nil }

func (r randomPart) tokens(*layout) ([]*automaton.Token, error) {
	return []*automaton.Token{automaton.Places(slices.Repeat([]string{r.charset}, r.length))}, nil
}

// draw follows from the request's secret seed alone, so that a replay prints the
// same. It is part of the stored format.
func (r randomPart) draw(place, seed []byte, number int64) {
	input := binary.BigEndian.AppendUint64(slices.Concat(seed, []byte{byte(r.index)}), uint64(number))
	stream := rand.NewChaCha8(sha256.Sum256(input))
	for i := range place {
		place[i] = r.charset[stream.Uint64()%uint64(len(r.charset))]
	}
}
