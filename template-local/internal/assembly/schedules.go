package assembly

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Schedule is a rule that starts a workflow's state machine.
type Schedule struct {
	Every time.Duration
	// Input is the JSON that an execution starts with.
	Input string
	// Definition is the state machine's, and Function is the one that it calls.
	Definition, Function string
}

var (
	rateUnits   = map[string]time.Duration{"minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour}
	functionARN = regexp.MustCompile(regexp.QuoteMeta(arn("lambda", "function:")) + `(\w+)`)
)

// Schedules returns the template's event rules. It refuses one that does not
// start a single state machine at a fixed rate.
func (t Template) Schedules() (schedules []Schedule, err error) {
	for _, id := range t.ofType("AWS::Events::Rule") {
		var rule struct {
			ScheduleExpression string
			Targets            []struct{ Arn, Input string }
		}
		if err := t.properties(id, &rule); err != nil {
			return nil, err
		}
		every := parseRate(rule.ScheduleExpression)
		if every == 0 || len(rule.Targets) != 1 {
			return nil, fmt.Errorf("rule %s: only a rate with one target runs locally", id)
		}
		definition, err := t.StateMachine(rule.Targets[0].Arn)
		if err != nil {
			return nil, fmt.Errorf("rule %s: %w", id, err)
		}
		called := functionARN.FindStringSubmatch(definition)
		if called == nil {
			return nil, fmt.Errorf("rule %s: its state machine calls no function", id)
		}
		schedules = append(schedules, Schedule{every, rule.Targets[0].Input, definition, called[1]})
	}
	return schedules, nil
}

// parseRate gives 0 for anything but an expression such as rate(5 minutes).
func parseRate(expression string) time.Duration {
	var count int
	var unit string
	_, _ = fmt.Sscanf(expression, "rate(%d %s", &count, &unit)
	return time.Duration(count) * rateUnits[strings.TrimRight(unit, "s)")]
}

// StateMachine returns the definition of the state machine whose logical id begins with prefix.
func (t Template) StateMachine(prefix string) (string, error) {
	for _, id := range t.ofType(machineType) {
		if strings.HasPrefix(id, prefix) {
			var machine struct{ DefinitionString string }
			err := t.properties(id, &machine)
			return machine.DefinitionString, err
		}
	}
	return "", fmt.Errorf("the template has no state machine %s", prefix)
}
