package codegen

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/store/keyspace"
)

// Collision is the evidence that comes with ErrMayRepeat.
type Collision struct {
	Code string `json:"code"`
	// Requests would both get Code. The first is to the rule being saved.
	Requests [2]CollidingRequest `json:"requests"`
	// Fix is nil if no small change was found.
	Fix *Fix `json:"fix"`
}

// CollidingRequest is a request, and the number that its counter gives it.
type CollidingRequest struct {
	Request
	Version  Int `json:"version"`
	Sequence Int `json:"sequence"`
}

// Fix is a change after which the rule would be accepted.
type Fix struct {
	Description string `json:"description"`
	Rule        Rule   `json:"rule"`
}

// refuse returns the error for a clash, with its evidence and a fix if there are any.
func (p *prover) refuse(ctx context.Context, draft *save, found *clash) error {
	collision := found.witness(wallClock(p.catalog.engine.now(), found.draft.zone))
	fix := p.findFix(ctx, draft.Rule, found, collision)
	advice := "Give the rule a prefix of its own, and segments of fixed width"
	if fix != nil {
		advice = "To fix it, " + fix.Description
	}
	if collision == nil {
		return ErrBadRequest.Errorf(
			"segments: the rule is too intricate to prove that its codes differ from those of %s. %s",
			p.describe(found), advice)
	}

	collision.Fix = fix
	first, second := &collision.Requests[0], &collision.Requests[1]
	onlyDatesDiffer := first.Sequence == second.Sequence && maps.Equal(first.BizParams, second.BizParams)
	if found.saved == nil && onlyDatesDiffer {
		advice += ". If codes should start again each period, as queue tickets do, set allowRepeats"
	}
	luck := ""
	if found.draft.randoms != nil || found.other.randoms != nil {
		luck = ", should the random part come out so"
	}
	return &Error{Code: ErrMayRepeat, Collision: collision, Message: fmt.Sprintf(
		"the code %s could be issued twice%s: as %s of this rule, and as %s of %s. %s",
		collision.Code, luck, first.describe(), second.describe(), p.describe(found), advice)}
}

func (p *prover) describe(found *clash) string {
	saved := found.saved
	if saved == nil {
		return "the same rule"
	}
	switch latest := p.catalog.latest(saved.name.Code); {
	case saved.name.Code == p.code:
		return fmt.Sprintf("its version %d, which has issued codes", saved.Rule.Version)
	case latest == saved:
		return "rule " + saved.Rule.RuleCode
	case latest.Deleted:
		return fmt.Sprintf("the deleted rule %s, which has issued codes", saved.Rule.RuleCode)
	}
	return fmt.Sprintf("version %d of rule %s, which has issued codes", saved.Rule.Version, saved.Rule.RuleCode)
}

func (r *CollidingRequest) describe() string {
	var details []string
	if r.BizDate != "" {
		details = append(details, "bizDate "+r.BizDate)
	}
	for _, name := range slices.Sorted(maps.Keys(r.BizParams)) {
		details = append(details, fmt.Sprintf("%s %q", name, r.BizParams[name]))
	}
	if details == nil {
		return fmt.Sprint("number ", r.Sequence)
	}
	return fmt.Sprintf("number %d (%s)", r.Sequence, strings.Join(details, ", "))
}

// witness returns two requests that really get one code, or nil.
func (c *clash) witness(today time.Time) (collision *Collision) {
	if c.overlap == nil {
		return nil
	}
	c.overlap.Witness(today, func(a, b *automaton.Reading, near time.Time) bool {
		firsts, seconds := c.draft.examples(a, near), c.other.examples(b, near)
		collision = c.pair(firsts, seconds)
		// The automaton allows any check digit, so the real code may differ from the
		// one that it found. The other side may be able to print that one too.
		if collision == nil && firsts != nil && firsts[0].code != a.Code {
			collision = c.pair(firsts, c.other.examplesOf(firsts[0].code, near))
		}
		if collision == nil && seconds != nil && seconds[0].code != b.Code {
			collision = c.pair(c.draft.examplesOf(seconds[0].code, near), seconds)
		}
		return collision != nil
	})
	return collision
}

// pair finds two requests with one code that can both be served.
func (c *clash) pair(firsts, seconds []example) *Collision {
	oneRule := keyspace.NormalizeCode(c.draft.rule.RuleCode) == keyspace.NormalizeCode(c.other.rule.RuleCode)
	for _, first := range firsts {
		for _, second := range seconds {
			// A counter gives each number once, so that is one request and not two.
			sameNumber := oneRule && first.Sequence == second.Sequence && first.counter == second.counter
			if first.code == second.code && !sameNumber {
				requests := [2]CollidingRequest{first.CollidingRequest, second.CollidingRequest}
				return &Collision{Code: first.code, Requests: requests}
			}
		}
	}
	return nil
}

// examplesOf returns requests that get a code, from its first few readings.
func (v *version) examplesOf(code string, near time.Time) (examples []example) {
	readings := 0
	v.codes.Read(code, func(reading *automaton.Reading) bool {
		examples, readings = append(examples, v.examples(reading, near)...), readings+1
		return readings == 4
	})
	return examples
}

// example is a request, with the code that it gets and the counter that it uses.
type example struct {
	CollidingRequest
	code    string
	counter [2]string
}

// examples returns the requests that a reading stands for, in up to two periods.
func (v *version) examples(reading *automaton.Reading, near time.Time) (examples []example) {
	for _, wall := range reading.Dates(near) {
		f, printed, err := v.reprint(reading, wall)
		bizDate, exists := v.bizDate(wall)
		if err != nil || !exists {
			continue
		}
		request := Request{RuleCode: v.rule.RuleCode, BizParams: f.params, BizDate: bizDate}
		examples = append(examples, example{
			CollidingRequest: CollidingRequest{request, v.rule.Version, Int(reading.Number)},
			code:             string(printed),
			counter:          [2]string{f.resetKey, f.counterID},
		})
	}
	return examples
}

// bizDate spells a wall-clock time, unless the zone's clocks jump over it.
func (v *version) bizDate(wall time.Time) (text string, exists bool) {
	if v.dateFields == 0 && v.codes.Period == 0 {
		return "", true
	}
	if wall.Equal(wall.Truncate(24 * time.Hour)) {
		return wall.Format(time.DateOnly), true
	}
	instant := time.Date(wall.Year(), wall.Month(), wall.Day(),
		wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), v.zone)
	return instant.Format(time.RFC3339Nano), wallClock(instant, v.zone).Equal(wall)
}
