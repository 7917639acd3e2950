package connector

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/network/outbound"
	"github.com/codegen/codegen/internal/workflow/connector/jsontemplate"
)

const (
	maxReplyBytes = 8 << 20
	maxReplyDepth = 64
)

// errorRule is an entry of a definition's errors: it says what a kind of reply means.
type errorRule struct {
	Status []int               `json:"status"`
	Path   jsontemplate.Path   `json:"path"`
	Values []string            `json:"values"`
	Means  string              `json:"means"`
	Wait   strictjson.Duration `json:"wait"`
}

// A failure has one of these as its Detail if a Session can deal with it: by
// renewing the token, or by returning an empty page.
var (
	errExpired = errors.New("the token has expired")
	errPastEnd = errors.New("the page is past the end")
)

// meanings holds the failure for each value of an errorRule's Means. One with no Class is permanent.
var meanings = map[string]failure.Error{
	"throttled": {Class: failure.Throttled, Cause: failure.RateLimit, Reason: "the platform is limiting calls"},
	"expired": {
		Cause:  failure.Credentials,
		Reason: "the platform refused the token; authorize the shop again",
		Detail: errExpired,
	},
	"unauthorized": {Cause: failure.Credentials, Reason: "the platform refused the credentials"},
	"unavailable": {
		Class:   failure.Transient,
		Cause:   failure.Service,
		Reason:  "the platform reported a fault of its own",
		InDoubt: true,
	},
	"notFound": {Cause: failure.NotFound, Reason: "the platform has no such record"},
	"pastEnd":  {Cause: failure.Refused, Reason: "the platform has no such page", Detail: errPastEnd},
	"refused":  {Cause: failure.Refused, Reason: "the platform refused the request"},
}

func (r errorRule) check(field string) error {
	if _, known := meanings[r.Means]; !known {
		return invalid(field+".means", "must be one of %s", strings.Join(slices.Sorted(maps.Keys(meanings)), ", "))
	}
	if r.Path == "" && (len(r.Status) == 0 || len(r.Values) > 0) {
		return invalid(field+".path", "is required, unless the rule has only a status")
	}
	for _, pattern := range r.Values {
		if _, err := path.Match(pattern, ""); err != nil {
			return invalid(field+".values",
				"has the malformed pattern %.64q; write a code, with * for any text", pattern)
		}
	}
	return nil
}

// refusesAnyError reports whether this is a catch-all rule, which takes any
// error in a reply's body for a refusal.
func (r errorRule) refusesAnyError() bool {
	return r.Means == "refused" && len(r.Status)+len(r.Values) == 0
}

func (r errorRule) matches(reply jsontemplate.Scope) bool {
	if len(r.Status) > 0 && !slices.Contains(r.Status, reply.Status) {
		return false
	}
	if r.Path == "" {
		return true
	}
	value := r.Path.Get(reply)
	if !value.Exists() || len(r.Values) == 0 {
		return value.Exists()
	}
	// In path.Match, * does not match a slash. Here it should, so replace slashes on both sides.
	withoutSlash := strings.NewReplacer("/", "\x00").Replace
	return slices.ContainsFunc(r.Values, func(pattern string) bool {
		matched, _ := path.Match(withoutSlash(pattern), withoutSlash(jsontemplate.Text(value)))
		return matched
	})
}

// readReply returns a step's result, or the failure that the reply stands for.
// The scope supplies the code tables and the clock.
func (c *Connector) readReply(
	step *call, reply outbound.Reply, scope jsontemplate.Scope, secrets []string,
) (gjson.Result, *failure.Error) {
	body := bytes.TrimSpace(bytes.TrimPrefix(reply.Body, []byte("\uFEFF")))
	scope.Document, scope.Status, scope.Header = gjson.Result{}, reply.Status, reply.Header
	if !reply.Cut && wellFormed(body) {
		scope.Document = gjson.ParseBytes(body)
	}
	failed := c.reportedFailure(reply, scope)
	switch expected := step.Expect.Get(scope); {
	case failed != nil:
	case reply.Cut:
		failed = badReply("is over 8 MB; lower the page size")
		failed.Class = failure.Permanent
	case len(body) > 0 && !scope.Document.Exists():
		failed = badReply("is not JSON, or is nested too deeply")
	case step.Expect == "":
	case expected.Type == gjson.False:
		failed = failure.Permanent.Errorf(failure.Refused, "the platform refused the request: %s is false", step.Expect)
	case !expected.Exists():
		failed = badReply("lacks " + string(step.Expect))
	}
	if failed != nil {
		failed.Reason += c.errorCode(scope, secrets)
		return gjson.Result{}, failed
	}
	result, problem := step.Result.Render(scope)
	if problem != nil {
		return result, badReply("does not fit the connector: " + problem.Error())
	}
	return result, nil
}

// badReply is for a reply that reports no error and is no answer either, such as
// a maintenance page.
func badReply(problem string) *failure.Error {
	return &failure.Error{
		Class:   failure.Transient,
		Cause:   failure.Malformed,
		Reason:  "the platform's reply " + problem,
		InDoubt: true,
	}
}

// reportedFailure returns the failure that a reply reports, by the first error
// rule that matches or else by its HTTP status. It returns nil if there is none.
func (c *Connector) reportedFailure(reply outbound.Reply, scope jsontemplate.Scope) *failure.Error {
	failed := reply.Failure()
	for _, rule := range c.definition.Errors {
		// A catch-all rule must not override a failing status. After a 502 the request
		// may have taken effect, and "refused" would say that it surely did not.
		if rule.matches(scope) && (failed == nil || !rule.refusesAnyError()) {
			meant := meanings[rule.Means]
			if meant.Class != failure.Permanent {
				meant.Wait = max(reply.RetryAfter(), time.Duration(rule.Wait))
			}
			return &meant
		}
	}
	if failed == nil {
		return nil
	}
	failed.Reason = "the platform " + failed.Reason
	return failed
}

var (
	codeSyntax = regexp.MustCompile(`^[A-Za-z0-9_.:-]{1,64}$`)
	// No error code has this many digits in a row, but a phone or order number does.
	longNumber = regexp.MustCompile(`(\d[.-]?){9}`)
)

// errorCode returns the platform's error code as a suffix for a failure's Reason.
// Reasons are logged, so it leaves out a code that might hold a secret or a
// buyer's details.
func (c *Connector) errorCode(reply jsontemplate.Scope, secrets []string) string {
	for _, path := range c.definition.ErrorCodes {
		code := jsontemplate.Text(path.Get(reply))
		quoted := func(secret string) bool {
			return secret != "" && strings.Contains(strings.ToLower(code), strings.ToLower(secret))
		}
		if codeSyntax.MatchString(code) && !longNumber.MatchString(code) && !slices.ContainsFunc(secrets, quoted) {
			return " (code " + code + ")"
		}
	}
	return ""
}

// wellFormed reports whether data is one JSON value of limited depth. It allows
// invalid UTF-8 and repeated names, so that they fail only the record that holds
// them, and not the whole page.
func wellFormed(data []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data),
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for {
		if _, err := decoder.ReadToken(); err != nil || decoder.StackDepth() > maxReplyDepth {
			return false
		}
		if decoder.StackDepth() == 0 {
			_, err := decoder.ReadToken()
			return errors.Is(err, io.EOF)
		}
	}
}
