package iampolicy

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type document struct {
	Version   string
	Statement []statementJSON
}

type statementJSON struct {
	Sid, Effect      string
	Action, Resource oneOrMany
	Condition        map[string]map[string]oneOrMany
}

type oneOrMany []string

func (o *oneOrMany) UnmarshalJSON(value []byte) error {
	if value[0] != '[' {
		value = slices.Concat([]byte("["), value, []byte("]"))
	}
	return json.Unmarshal(value, (*[]string)(o))
}

// Parse reads a role's policy documents, which must hold no CloudFormation
// functions. Statements on other services are dropped.
func Parse(documents ...[]byte) (Policy, error) {
	var policy Policy
	for _, text := range documents {
		if bytes.Contains(text, []byte("${")) {
			return Policy{}, errors.New("policy variables are not evaluated")
		}
		var d document
		if err := json.Unmarshal(text, &d, json.RejectUnknownMembers(true)); err != nil {
			return Policy{}, fmt.Errorf("a part of the policy is not evaluated: %w", err)
		}
		for _, written := range d.Statement {
			s, err := written.parse()
			if err != nil {
				return Policy{}, err
			}
			policy.statements = append(policy.statements, s)
		}
	}
	return policy, nil
}

func (w statementJSON) parse() (statement, error) {
	if w.Effect != "Allow" && w.Effect != "Deny" || len(w.Action) == 0 || len(w.Resource) == 0 {
		return statement{}, fmt.Errorf("a statement needs an Effect, an Action and a Resource: %+v", w)
	}
	s := statement{deny: w.Effect == "Deny", resources: w.Resource}
	s.actions = slices.DeleteFunc(w.Action, func(action string) bool {
		service, _, _ := strings.Cut(action, ":")
		return !sameAction(service, "dynamodb")
	})
	if len(s.actions) == 0 {
		return s, nil
	}
	for operator, tests := range w.Condition {
		for key, values := range tests {
			c, err := newCondition(operator, key, values)
			if err != nil {
				return statement{}, err
			}
			s.conditions = append(s.conditions, c)
		}
	}
	return s, nil
}
