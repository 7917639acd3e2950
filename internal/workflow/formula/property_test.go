package formula_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/workflow/formula"
)

// generator writes random arithmetic, and the data that it reads.
type generator struct {
	*rand.Rand
	members []string
}

func (g *generator) expression(depth int) (string, *big.Rat) {
	if depth == 0 {
		digits := fmt.Sprintf("%s%d.%0*d", []string{"", "-"}[g.IntN(2)], g.IntN(1<<g.IntN(30)), g.IntN(6), g.IntN(1000))
		exact, _ := new(big.Rat).SetString(digits)
		name := fmt.Sprint("v", len(g.members))
		g.members = append(g.members, fmt.Sprintf(`"%s":%s`, name, digits))
		return []string{digits, `"` + digits + `"`, name}[g.IntN(3)], exact
	}
	left, a := g.expression(depth - 1)
	right, b := g.expression(g.IntN(depth))
	operator := g.IntN(4)
	if b.Sign() == 0 {
		operator = g.IntN(3)
	}
	operate := []func(z, a, b *big.Rat) *big.Rat{
		(*big.Rat).Add, (*big.Rat).Sub, (*big.Rat).Mul, (*big.Rat).Quo,
	}[operator]
	return fmt.Sprintf("(%s %c %s)", left, "+-*/"[operator], right), operate(new(big.Rat), a, b)
}

func TestArithmeticAgreesWithMathBig(t *testing.T) {
	for seed := range uint64(2000) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		source, exact := g.expression(3)
		other, otherExact := g.expression(1)
		v := values(t, "{"+strings.Join(g.members, ",")+"}")
		places := g.IntN(19)
		want, _ := new(big.Rat).SetString(exact.FloatString(places))

		got, err := evaluate(formula.Amount, source, v)
		if err != nil || got.Round(int32(places)).Rat().Cmp(want) != 0 {
			t.Fatalf("seed %d: %s = %v, %v; want %v at %d places", seed, source, got, err, want, places)
		}
		got, err = evaluate(formula.Amount, fmt.Sprintf("round(%s, %d)", source, places), v)
		if err != nil || got.Rat().Cmp(want) != 0 {
			t.Fatalf("seed %d: round(%s, %d) = %v, %v; want %v", seed, source, places, got, err, want)
		}
		less, err := evaluate(formula.Condition, source+" < "+other, v)
		if err != nil || less != (exact.Cmp(otherExact) < 0) {
			t.Fatalf("seed %d: %s < %s = %v, %v", seed, source, other, less, err)
		}
	}
}

func FuzzFormula(f *testing.F) {
	for _, source := range []string{
		`round(sum(filter(lines, .sku startsWith "A"), .price * .quantity) / 3, 2)`,
		`buyer.region in ["east", token] and not (note ?? false) or 1 < price < long`,
		`paid ? lines[0].sku : max(rates) + len(买家.地区) - abs(-1e3)`,
	} {
		f.Add(source, order)
	}
	f.Fuzz(func(t *testing.T, source, data string) {
		v, _ := formula.NewValues([]byte(data))
		amount, amountErr := evaluate(formula.Amount, source, v)
		_, conditionErr := evaluate(formula.Condition, source, v)
		_, textErr := evaluate(formula.Text, source, v)
		if amountErr == nil && (conditionErr == nil || textErr != nil) {
			t.Errorf("the amount %v gives %v as a condition and %v as text", amount, conditionErr, textErr)
		}
		message := fmt.Sprint(amountErr, conditionErr, textErr)
		if data == order && strings.Contains(message, "SECRET") && !strings.Contains(source, "SECRET") {
			t.Errorf("an error quotes a value: %s", message)
		}
	})
}
