package iampolicy

import (
	"fmt"
	"slices"
	"strings"
)

const leadingKeys = "dynamodb:LeadingKeys"

// The operators that are evaluated. LeadingKeys holds a set, so a comparison
// needs ForAllValues or ForAnyValue.
const (
	allLike   = "ForAllValues:StringLike"
	allEqual  = "ForAllValues:StringEquals"
	anyLike   = "ForAnyValue:StringLike"
	anyEqual  = "ForAnyValue:StringEquals"
	isMissing = "Null"
)

// condition is a test of a request's leading keys.
type condition struct {
	operator string
	values   []string
}

func newCondition(operator, key string, values []string) (condition, error) {
	switch {
	case !strings.EqualFold(key, leadingKeys):
		return condition{}, fmt.Errorf("the condition key %s is not evaluated", key)
	case !slices.Contains([]string{allLike, allEqual, anyLike, anyEqual, isMissing}, operator):
		return condition{}, fmt.Errorf("the condition operator %s is not evaluated", operator)
	case len(values) == 0, operator == isMissing && !isBoolean(values):
		return condition{}, fmt.Errorf("the condition %s on %q is not evaluated", operator, values)
	}
	return condition{operator, values}, nil
}

func isBoolean(values []string) bool {
	return len(values) == 1 && (values[0] == "true" || values[0] == "false")
}

func (c condition) holds(keys []string) bool {
	switch c.operator {
	case isMissing:
		return (len(keys) == 0) == (c.values[0] == "true")
	case anyLike, anyEqual:
		return slices.ContainsFunc(keys, c.matches)
	default:
		// As in IAM, this holds for a request with no keys at all.
		return !slices.ContainsFunc(keys, func(key string) bool { return !c.matches(key) })
	}
}

func (c condition) matches(key string) bool {
	if c.operator == allEqual || c.operator == anyEqual {
		return slices.Contains(c.values, key)
	}
	return slices.ContainsFunc(c.values, func(pattern string) bool { return like(pattern, key) })
}

// alternatives has one condition for each value.
func (c condition) alternatives() (narrow []condition) {
	for _, value := range c.values {
		narrow = append(narrow, condition{c.operator, []string{value}})
	}
	return narrow
}
