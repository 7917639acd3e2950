package connector

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/codegen/codegen/internal/workflow/connector/jsontemplate"
)

const (
	defaultCallsPerSecond = 5
	maxSteps              = 4
)

var (
	actionName  = regexp.MustCompile(`^[A-Za-z][\w-]{0,63}$`)
	leadingName = regexp.MustCompile(`^[^.|]*`)
)

// The values that requests may read.
var (
	sharedValues   = []string{"params", "credentials", "now", "nowUnix"}
	listValues     = []string{"from", "to", "page", "pageIndex", "offset", "size", "wantTotal"}
	detailValues   = []string{"id"}
	shipValues     = []string{"orderId", "carrier", "trackingNo", "lines", "wholeOrder", "idempotencyKey"}
	trackingValues = []string{"orderId"}
	actionValues   = []string{"input", "idempotencyKey"}
)

// firstName returns the first name in a path: params for params.store.
func firstName(path string) string { return leadingName.FindString(path) }

// prepare checks the definition, and fills in its defaults.
func (c *Connector) prepare() error {
	d := &c.definition
	d.CallsPerSecond = cmp.Or(d.CallsPerSecond, defaultCallsPerSecond)
	if d.CallsPerSecond < 0 {
		return invalid("callsPerSecond", "must be positive")
	}
	if d.BaseURL != "" {
		if _, err := c.baseURL("", true); err != nil {
			return err
		}
	}
	if len(d.Streams)+len(d.Ship)+len(d.Actions) == 0 {
		return invalid("streams", `is missing; describe the orders, or say "extends" and one of %s`,
			strings.Join(Presets(), ", "))
	}
	for _, step := range []func() error{c.prepareTime, c.checkErrorRules, c.prepareRefresh, c.prepareShipping} {
		if err := step(); err != nil {
			return err
		}
	}
	return cmp.Or(
		eachSorted("streams", d.Streams, c.prepareStream),
		eachSorted("actions", d.Actions, c.prepareAction),
	)
}

// eachSorted checks a map's members in order of name, so that the first error is
// the same on every run.
func eachSorted[T any](field string, members map[string]T, check func(field, name string, member T) error) error {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if err := check(field+"."+name, name, members[name]); err != nil {
			return err
		}
	}
	return nil
}

func (c *Connector) prepareRefresh() error {
	refresh := c.definition.Refresh
	switch {
	case refresh == nil:
		return nil
	case refresh.Then != nil:
		return invalid("refresh.then", "is not allowed; a refresh is one request")
	case len(refresh.Result.Names()) == 0:
		return invalid("refresh.result",
			`must name the credentials that it renews, as in {"token": "{{access_token}}"}`)
	}
	// A refresh does not inherit from the shared request, which carries the expired token.
	return cmp.Or(
		c.checkRequest("refresh.request", &refresh.Request, sharedValues),
		c.checkTables("refresh.result", refresh.Result),
	)
}

func (c *Connector) prepareShipping() error {
	d := &c.definition
	if len(d.Ship) > 0 && d.Tracking == nil {
		return invalid("tracking", "is required with ship, so that a parcel in doubt is not sent twice")
	}
	if d.Tracking != nil {
		if err := c.prepareRead("tracking", d.Tracking, trackingValues, d.Tracking.last().Result); err != nil {
			return err
		}
	}
	return eachSorted("ship", d.Ship, func(field, level string, ship *call) error {
		if !slices.Contains(shipLevels, level) {
			return invalid(field, "is an unknown level; the levels are %s", strings.Join(shipLevels, ", "))
		}
		return c.prepareWrite(field, ship, shipValues)
	})
}

func (c *Connector) prepareAction(field, name string, action *call) error {
	if !actionName.MatchString(name) {
		return invalid(field, "must be named with at most 64 letters, digits, _ and -, beginning with a letter")
	}
	return c.prepareWrite(field, action, actionValues)
}

func (c *Connector) prepareStream(field, businessType string, s *stream) error {
	switch {
	case !slices.Contains(BusinessTypes, businessType):
		return invalid(field, "is an unknown business type; the types are %s", strings.Join(BusinessTypes, ", "))
	case s.Created == nil && s.Modified == nil:
		return invalid(field, "needs a list: created, modified or both")
	case s.MaxPageSize < 1 || s.MaxPageSize > 1000:
		return invalid(field+".maxPageSize", "must be from 1 to 1000")
	case s.NeedsDetail && s.Detail == nil:
		return invalid(field+".detail", "is required with needsDetail")
	case s.Modified != nil && s.Modified.last().Result.Member("total") == nil:
		return invalid(field+".modified.result.total",
			"is required, since this list is read from its last page to its first")
	}
	err := cmp.Or(c.prepareList(field+".created", s.Created), c.prepareList(field+".modified", s.Modified))
	if err == nil && s.Detail != nil {
		err = c.prepareRead(field+".detail", s.Detail, detailValues, s.Detail.last().Result)
	}
	return cmp.Or(err, prepareRecord(field+".record", s.Record), c.checkTables(field+".record", s.Record))
}

func (c *Connector) prepareList(field string, list *call) error {
	if list == nil {
		return nil
	}
	result := list.last().Result
	for _, name := range result.Names() {
		if name != "records" && name != "total" && name != "more" {
			return invalid(field+".result."+name, "is an unknown field; the fields are records, total, more")
		}
	}
	if result.Member("records") == nil {
		return invalid(field+".result.records", `is required, as in "{{orders}}"`)
	}
	result.Member("total").Imply("integer")
	if err := c.prepareRead(field, list, listValues, result.Member("records")); err != nil {
		return err
	}
	for _, needed := range [][]string{{"from"}, {"to"}, {"page", "pageIndex", "offset"}, {"size"}} {
		if !slices.ContainsFunc(needed, list.reads) {
			return invalid(field+".request", "must send {{%s}}", strings.Join(needed, "}} or {{"))
		}
	}
	return nil
}

// prepareRead checks a call that fetches data. An unrelated reply, such as a
// maintenance notice, must not be mistaken for an empty answer, so the call has
// to require something of the reply.
func (c *Connector) prepareRead(field string, read *call, own []string, answer *template) error {
	if len(answer.Expressions()) == 0 {
		return invalid(field+".result", `must read the reply, as in "{{order}}"`)
	}
	mayBeAbsent := func(e *jsontemplate.Expression) bool { return e.Optional() && !e.InItem() }
	if read.last().Expect == "" && slices.ContainsFunc(answer.Expressions(), mayBeAbsent) {
		return invalid(field+".expect",
			"is required with an optional result: give a path that even an empty answer has")
	}
	return c.prepareCall(field, read, own)
}

// prepareWrite checks a call that changes something. Each step must say what
// success looks like, since platforms also report errors with HTTP 200.
func (c *Connector) prepareWrite(field string, write *call, own []string) error {
	for i, step := range write.steps() {
		if step.Expect == "" {
			return invalid(field+strings.Repeat(".then", i)+".expect",
				`is required: give a path that only a success has, or "$status"`)
		}
	}
	return c.prepareCall(field, write, own)
}

// prepareCall merges the shared request into each step, and checks it. own names
// the values that this kind of call may read besides sharedValues.
func (c *Connector) prepareCall(field string, first *call, own []string) error {
	allowed := slices.Concat(sharedValues, own)
	for i, step := range first.steps() {
		if i == maxSteps {
			return invalid(field, "is one too many; a call has at most %d requests", maxSteps)
		}
		step.Request.inherit(c.definition.Request)
		if step.Request.URL != "" {
			return invalid(field+".request.url", "is allowed only in refresh; give a path below the shop's baseUrl")
		}
		err := cmp.Or(
			c.checkRequest(field+".request", &step.Request, allowed),
			c.checkTables(field+".result", step.Result),
		)
		if err != nil {
			return err
		}
		field, allowed = field+".then", slices.Concat(sharedValues, own, []string{"previous"})
	}
	return nil
}

// checkReads checks that a template reads only the allowed values. It records
// in c.params which of a shop's params the template reads.
func (c *Connector) checkReads(field string, t *template, allowed []string) error {
	for _, expression := range t.Expressions() {
		for _, path := range expression.Reads() {
			if !slices.Contains(allowed, firstName(path)) {
				return invalid(field, "reads %q; here it may read %s", path, strings.Join(allowed, ", "))
			}
			if name, isParam := strings.CutPrefix(path, "params."); isParam {
				c.params[firstName(name)] = c.params[firstName(name)] || expression.Required()
			}
		}
	}
	return c.checkTables(field, t)
}

func (c *Connector) checkTables(field string, t *template) error {
	for _, expression := range t.Expressions() {
		for _, table := range expression.Tables() {
			if _, found := c.definition.Codes[table]; !found {
				return invalid(field, "uses the table %q; add it to codes", table)
			}
		}
	}
	return nil
}

func (c *Connector) checkErrorRules() error {
	for i, rule := range c.definition.Errors {
		if err := rule.check(fmt.Sprintf("errors[%d]", i)); err != nil {
			return err
		}
	}
	return nil
}
