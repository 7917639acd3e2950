package codegen

import (
	"cmp"
	"time"

	"github.com/codegen/codegen/internal/input/validate"
)

// checkClosing keeps a closing in force across edits, and a rule's deletion.
func checkClosing(rule *Rule, before string, now time.Time) error {
	rule.ClosedThrough = cmp.Or(rule.ClosedThrough, before)
	if rule.ClosedThrough == before {
		return nil
	}
	day, err := time.Parse(time.DateOnly, rule.ClosedThrough)
	var check validate.Checker
	check.That(err == nil, "closedThrough is %.32q; it must be a day such as 2026-12-31", rule.ClosedThrough)
	check.That(rule.ClosedThrough > before,
		"closedThrough is %s, but the rule is closed through %s; it only moves forward", rule.ClosedThrough, before)
	// A mistyped year could never be taken back.
	check.That(day.Before(now.AddDate(1, 0, 1)),
		"closedThrough is %s, over a year from now; to stop a rule, disable it", rule.ClosedThrough)
	return check.First()
}

func (l *layout) checkNotClosed(wall time.Time) error {
	if l.rule.ClosedThrough == "" {
		return nil
	}
	if day := wall.Format(time.DateOnly); day <= l.rule.ClosedThrough {
		return ErrPeriodClosed.Errorf("rule %s is closed through %s, and the request is dated %s; use a later date",
			l.rule.RuleCode, l.rule.ClosedThrough, day)
	}
	return nil
}
