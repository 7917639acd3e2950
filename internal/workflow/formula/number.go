package formula

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"

	"github.com/shopspring/decimal"
)

// Numbers are fractions until the end. With a rounded quotient, 0.25 / 30 * 15
// would fall just short of 0.125, and round to the wrong cent.
const (
	maxDigits     = 38
	maxSpelling   = 100 // characters; checked before parsing, which takes quadratic time
	maxResultBits = 512 // of a numerator or a denominator: 154 digits
	maxSumBits    = 320 // of a running sum's denominator: 96 digits
	sparePlaces   = 20  // see toDecimal
)

var (
	spellsDecimal = regexp.MustCompile(`^[+-]?[0-9]+(\.[0-9]+)?$`)

	errLongNumber = fmt.Errorf("is not a decimal of at most %d digits and %[1]d places", maxDigits)
	errLongResult = errors.New("the result has too many digits")
	errZeroDivide = errors.New("division by zero")
	errPlaces     = fmt.Errorf("round takes a whole number of places from 0 to %d", maxDigits)
)

func parseNumber(s string) (*big.Rat, error) {
	if len(s) > maxSpelling {
		return nil, errLongNumber
	}
	d, err := decimal.NewFromString(s)
	if err != nil {
		return nil, errLongNumber
	}
	digits, exponent := d.NumDigits(), int(d.Exponent())
	if exponent < -maxDigits || exponent > maxDigits-digits || digits > maxDigits {
		return nil, errLongNumber
	}
	return d.Rat(), nil
}

// toDecimal converts a fraction p/q, exactly if it has a finite decimal form. If
// not, it keeps sparePlaces more places than q has digits. The error is then too
// small to carry the result past any decimal of fewer than sparePlaces places, so
// rounding it later gives the same as rounding p/q.
func toDecimal(n *big.Rat) decimal.Decimal {
	places, ends := n.FloatPrec()
	if !ends {
		places = len(n.Denom().String()) + sparePlaces
	}
	return decimal.NewFromBigRat(n, int32(places))
}

func (e *evaluation) calculate(operator string, a, b *big.Rat) (*big.Rat, error) {
	result := new(big.Rat)
	switch operator {
	case "+":
		result.Add(a, b)
	case "-":
		result.Sub(a, b)
	case "*":
		result.Mul(a, b)
	default:
		if b.Sign() == 0 {
			return nil, errZeroDivide
		}
		result.Quo(a, b)
	}
	if max(result.Num().BitLen(), result.Denom().BitLen()) > maxResultBits {
		return nil, errLongResult
	}
	return result, e.spend(numberSteps(a) + numberSteps(b))
}

// accumulate adds a term to a sum. If the terms have thousands of different
// divisors, the sum's denominator grows without limit. Once it passes maxSumBits,
// the sum is rounded to 76 places.
func (e *evaluation) accumulate(sum, term *big.Rat) (*big.Rat, error) {
	sum, err := e.calculate("+", sum, term)
	if err == nil && sum.Denom().BitLen() > maxSumBits {
		sum = decimal.NewFromBigRat(sum, 2*maxDigits).Rat()
	}
	return sum, err
}

func (e *evaluation) round(n, places *big.Rat) (*big.Rat, error) {
	if !places.IsInt() || places.Sign() < 0 || places.Cmp(big.NewRat(maxDigits, 1)) > 0 {
		return nil, errPlaces
	}
	count := int(places.Num().Int64())
	return decimal.NewFromBigRat(n, int32(count)).Rat(), e.spend(4 + count + numberSteps(n))
}
