package formula

import (
	"errors"
	"math/big"
)

// maxSteps allows 200 steps for each line of a 5,000-line order. A step is one
// node; long numbers and texts count for more, in proportion to their cost.
const maxSteps = 1_000_000

var errTooMuchWork = errors.New("the formula needs too much work for this order; avoid a loop inside a loop")

// evaluation is the state of one call of Eval.
type evaluation struct {
	fields map[string]*value
	item   *value // of the innermost loop
	steps  int
}

// evaluator is a compiled node.
type evaluator func(*evaluation) (*value, error)

// spend counts work, and fails once there has been too much.
func (e *evaluation) spend(steps int) error {
	e.steps += steps
	if e.steps > maxSteps {
		return errTooMuchWork
	}
	return nil
}

func numberSteps(n *big.Rat) int { return 1 + (n.Num().BitLen()+n.Denom().BitLen())/16 }

func textSteps(a, b *value) int { return 1 + (len(a.text)+len(b.text))/32 }
