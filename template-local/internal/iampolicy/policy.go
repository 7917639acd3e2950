// Package iampolicy decides DynamoDB requests by a role's IAM policies, since
// nothing that runs locally enforces them. It knows a small part of the policy
// language, and refuses a policy that uses any other.
package iampolicy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Request is one call, in IAM's terms.
type Request struct {
	// Action is such as dynamodb:GetItem.
	Action   string
	Resource string
	// LeadingKeys are the partition keys that the call names. A Scan has none.
	LeadingKeys []string
}

// Policy is the statements of one role that can bear on DynamoDB.
type Policy struct{ statements []statement }

type statement struct {
	deny               bool
	actions, resources []string
	conditions         []condition
}

// Allows reports whether some statement allows the request and none denies it.
func (p Policy) Allows(request Request) bool {
	allowed := false
	for _, s := range p.statements {
		if s.applies(request) {
			if s.deny {
				return false
			}
			allowed = true
		}
	}
	return allowed
}

func (s statement) applies(request Request) bool {
	return slices.ContainsFunc(s.actions, func(action string) bool { return sameAction(action, request.Action) }) &&
		slices.ContainsFunc(s.resources, func(resource string) bool { return like(resource, request.Resource) }) &&
		!slices.ContainsFunc(s.conditions, func(c condition) bool { return !c.holds(request.LeadingKeys) })
}

// Unused describes each grant that the requests could do without. A grant is
// one action on one resource and one pattern of keys. A wildcard in an action
// or a resource always grants more than was used.
func (p Policy) Unused(requests []Request) (unused []string) {
	for _, s := range p.statements {
		if s.deny {
			continue
		}
		for _, grant := range s.grants() {
			exact := !strings.ContainsAny(grant.actions[0]+grant.resources[0], "*?")
			uses := func(r Request) bool { return grant.applies(r) && p.Allows(r) }
			if !exact || !slices.ContainsFunc(requests, uses) {
				unused = append(unused, fmt.Sprint(grant.actions[0], " on ", grant.resources[0], " ", grant.conditions))
			}
		}
	}
	return unused
}

// grants splits a statement into the narrowest ones that add up to it.
func (s statement) grants() (grants []statement) {
	choices := [][]condition{nil}
	for _, c := range s.conditions {
		var longer [][]condition
		for _, narrow := range c.alternatives() {
			for _, choice := range choices {
				longer = append(longer, append(slices.Clip(choice), narrow))
			}
		}
		choices = longer
	}
	for _, action := range s.actions {
		for _, resource := range s.resources {
			for _, conditions := range choices {
				grants = append(grants, statement{
					actions: []string{action}, resources: []string{resource}, conditions: conditions,
				})
			}
		}
	}
	return grants
}

func sameAction(pattern, action string) bool {
	return like(strings.ToLower(pattern), strings.ToLower(action))
}

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")

// like matches as IAM does: * is any text, and ? any one character.
func like(pattern, text string) bool {
	return regexp.MustCompile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$").MatchString(text)
}
