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

type errorRule struct {
	Status []int               `json:"status"`
	Path   jsontemplate.Path   `json:"path"`
	Values []string            `json:"values"`
	Means  string              `json:"means"`
	Wait   strictjson.Duration `json:"wait"`
}

// These mark, as a failure's Detail, what a Session handles by itself.
var (
	errExpired = errors.New("the token has expired")
	errPastEnd = errors.New("the page is past the end")
)

var meanings = map[string]failure.Error{
	"throttled":    {Class: failure.Throttled, Cause: failure.RateLimit, Reason: "the platform is limiting calls"},
	"expired":      {Cause: failure.Credentials, Reason: "the platform refused the token; authorize the shop again", Detail: errExpired},
	"unauthorized": {Cause: failure.Credentials, Reason: "the platform refused the credentials"},
	"unavailable":  {Class: failure.Transient, Cause: failure.Service, Reason: "the platform reported a fault of its own", InDoubt: true},
	"notFound":     {Cause: failure.NotFound, Reason: "the platform has no such record"},
	"pastEnd":      {Cause: failure.Refused, Reason: "the platform has no such page", Detail: errPastEnd},
	"refused":      {Cause: failure.Refused, Reason: "the platform refused the request"},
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
			return invalid(field+".values", "has the malformed pattern %.64q; write a code, with * for any text", pattern)
		}
	}
	return nil
}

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
	// To path.Match a slash is special, and to a code it is not.
	withoutSlash := strings.NewReplacer("/", "\x00").Replace
	return slices.ContainsFunc(r.Values, func(pattern string) bool {
		matched, _ := path.Match(withoutSlash(pattern), withoutSlash(jsontemplate.Text(value)))
		return matched
	})
}

// read judges a reply, and returns the step's result. The scope gives the tables
// and the clock.
func (c *Connector) read(step *call, reply outbound.Reply, scope jsontemplate.Scope, secrets []string) (gjson.Result, *failure.Error) {
	body := bytes.TrimSpace(bytes.TrimPrefix(reply.Body, []byte("\uFEFF")))
	scope.Document, scope.Status, scope.Header = gjson.Result{}, reply.Status, reply.Header
	if !reply.Cut && wellFormed(body) {
		scope.Document = gjson.ParseBytes(body)
	}
	failed := c.judge(reply, scope)
	switch expected := step.Expect.Get(scope); {
	case failed != nil:
	case reply.Cut:
		failed = unusable("is over 8 MB; lower the page size")
		failed.Class = failure.Permanent
	case len(body) > 0 && !scope.Document.Exists():
		failed = unusable("is not JSON, or is nested too deeply")
	case step.Expect == "":
	case expected.Type == gjson.False:
		failed = failure.Permanent.Errorf(failure.Refused, "the platform refused the request: %s is false", step.Expect)
	case !expected.Exists():
		failed = unusable("lacks " + string(step.Expect))
	}
	if failed != nil {
		failed.Reason += c.errorCode(scope, secrets)
		return gjson.Result{}, failed
	}
	result, problem := step.Result.Render(scope)
	if problem != nil {
		return result, unusable("does not fit the connector: " + problem.Error())
	}
	return result, nil
}

// unusable is for a reply that reports no error and is no answer either, such as
// a maintenance page.
func unusable(problem string) *failure.Error {
	return &failure.Error{Class: failure.Transient, Cause: failure.Malformed, Reason: "the platform's reply " + problem, InDoubt: true}
}

func (c *Connector) judge(reply outbound.Reply, scope jsontemplate.Scope) *failure.Error {
	failed := reply.Failure()
	for _, rule := range c.definition.Errors {
		// Any error body would otherwise turn a 502, which may have taken effect, into a sure refusal.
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

// wellFormed lets bad text and repeated names pass, so that they spoil only the
// record that holds them.
func wellFormed(data []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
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
