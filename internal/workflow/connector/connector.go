// Package connector talks to a shop's platform as a JSON definition describes.
//
// [Parse] checks a definition and returns a [Connector], which many shops can
// share. A [Session] adds one shop's address and credentials, and makes the
// calls. docs/workflows/connectors.md is the reference for definitions.
package connector

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/network/outbound"
	"github.com/codegen/codegen/internal/workflow/connector/jsontemplate"
)

// Connector is a checked definition. It is safe for concurrent use.
type Connector struct {
	definition definition
	// params holds each param that a template reads, and whether it is required.
	params map[string]bool
}

// By names the time that a list is filtered and sorted by.
type By string

// The times of a record.
const (
	Created  By = "created"
	Modified By = "modified"
)

// BusinessTypes names the streams that a connector may have.
var BusinessTypes = []string{"orders", "refunds", "returns", "exchanges"}

// Stream says what a platform offers for one business type.
type Stream struct {
	Created, Modified, Detail bool
	// NeedsDetail means that the records of a list are incomplete.
	NeedsDetail bool
	MaxPageSize int
	// LongestCreated and LongestModified are the longest windows that the two lists
	// take, and History is how far back they reach. Each is 0 if there is no limit.
	LongestCreated, LongestModified, History time.Duration
	// Resolution is the smallest step between two times that the platform can filter by.
	Resolution time.Duration
}

// Stream describes orders, refunds, returns or exchanges.
func (c *Connector) Stream(businessType string) (Stream, bool) {
	s := c.definition.Streams[businessType]
	if s == nil {
		return Stream{}, false
	}
	return Stream{
		Created: s.Created != nil, Modified: s.Modified != nil, Detail: s.Detail != nil,
		NeedsDetail: s.NeedsDetail, MaxPageSize: s.MaxPageSize,
		LongestCreated: time.Duration(s.LongestCreated), LongestModified: time.Duration(s.LongestModified),
		History: time.Duration(s.History), Resolution: time.Duration(c.definition.Time.Resolution),
	}, true
}

// CallsPerSecond returns the rate limit for a shop that does not set its own.
func (c *Connector) CallsPerSecond() float64 { return c.definition.CallsPerSecond }

// CanShip reports whether parcels can be sent at the level order, item or
// quantity, and their tracking numbers read back.
func (c *Connector) CanShip(level string) bool { return c.shipCall(level) != nil }

// Actions lists the names that [Session.Act] takes.
func (c *Connector) Actions() []string { return slices.Sorted(maps.Keys(c.definition.Actions)) }

// CheckShop checks a shop's settings. baseURL may be empty if the definition has
// one. With local, it may be plain HTTP to a loopback host.
func (c *Connector) CheckShop(baseURL string, params map[string]string, local bool) error {
	if _, err := c.baseURL(baseURL, local); err != nil {
		return err
	}
	known := slices.Sorted(maps.Keys(c.params))
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if !slices.Contains(known, name) {
			return invalid("params."+name, "is not used by the connector, whose params are %q", known)
		}
	}
	for _, name := range known {
		if c.params[name] && params[name] == "" {
			return invalid("params."+name, "is required by the connector")
		}
	}
	_, err := c.clock(params)
	return err
}

func (c *Connector) baseURL(given string, local bool) (*url.URL, error) {
	if given == "" {
		given = c.definition.BaseURL
	}
	address, err := parseAddress(given, local)
	if err != nil {
		return nil, invalid("baseUrl", "%v", err)
	}
	return address, nil
}

func parseAddress(text string, local bool) (*url.URL, error) {
	address, err := outbound.ParseURL(text, local)
	if err == nil && (address.User != nil || strings.ContainsAny(text, "?#")) {
		return nil, errors.New("must have no user, password, query or fragment")
	}
	return address, err
}

// CheckAction refuses an unknown action, and input that its requests cannot use.
func (c *Connector) CheckAction(action string, input jsontext.Value) error {
	first := c.definition.Actions[action]
	if first == nil {
		return fmt.Errorf("the connector has no action %.64q; its actions are %q", action, c.Actions())
	}
	if len(input) > 0 && (input.Kind() != '{' || !wellFormed(input) || !input.IsValid()) {
		return invalid("input", "must be a JSON object")
	}
	scope := c.scope(c.utcClock(), values{"input": orEmpty(input)})
	// Only the expressions that read nothing but the input can be tried before a call.
	notInput := func(path string) bool { return firstName(path) != "input" }
	for _, expression := range first.sent() {
		if expression.InItem() || slices.ContainsFunc(expression.Reads(), notInput) {
			continue
		}
		if _, err := expression.Evaluate(scope); err != nil {
			return err
		}
	}
	return nil
}

func orEmpty(input jsontext.Value) jsontext.Value {
	if len(input) == 0 {
		return jsontext.Value("{}")
	}
	return input
}

// values are what a request's templates read, by name.
type values map[string]any

func (c *Connector) scope(clock clock, document values) jsontemplate.Scope {
	// This cannot fail: the values are strings, numbers, and JSON that was checked on its way in.
	raw, _ := json.Marshal(document, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return jsontemplate.Scope{Document: gjson.ParseBytes(raw), Codes: c.definition.Codes, ParseTime: clock.parse}
}
