package api

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"slices"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

// Response is a reply for a transport to send.
type Response struct {
	Status int
	// Headers is shared between replies and must not be changed.
	Headers []Header
	// Body is UTF-8 text.
	Body string
	Outcome
}

// Outcome is what became of a request, for logs and metrics. A request that is
// refused early has only Err.
type Outcome struct {
	// Operation is the path of a route, or the name of an action.
	Operation string
	Tenant    string
	// RuleCode is the rule that was asked for codes, as the caller spelled it.
	RuleCode string
	// Issued counts the new codes.
	Issued int
	// Err is nil for a success.
	Err *codegen.Error
}

// Header is a reply header in net/http's form, so that the server can use it
// without allocating: a canonical name and exactly one value.
type Header struct {
	Name   string
	Values []string
}

var (
	textHeaders = headersFor("text/plain; charset=utf-8")
	jsonHeaders = headersFor("application/json")
)

// headersFor forbids sniffing, since codes and messages echo users' text, which a
// browser must not run as HTML. It forbids caching, which would repeat a code.
func headersFor(contentType string) []Header {
	return []Header{
		{"Content-Type", []string{contentType}},
		{"X-Content-Type-Options", []string{"nosniff"}},
		{"Cache-Control", []string{"no-store"}},
	}
}

func (r Response) withHeader(name, value string) Response {
	r.Headers = append(slices.Clip(r.Headers), Header{name, []string{value}})
	return r
}

// successCode is shared by every successful reply, which saves an allocation.
var successCode codegen.ErrorCode

// Text is a successful reply with no envelope.
func Text(body string) Response {
	return Response{Status: http.StatusOK, Headers: textHeaders, Body: body}
}

func success(data any) (Response, error) {
	return bareJSON(wire.Envelope[any]{Code: &successCode, Data: data})
}

// reply answers with the results of a Generator's method.
func reply[T any](data T, err error) (Response, error) {
	if err != nil {
		return Response{}, err
	}
	return success(data)
}

func bareJSON(value any) (Response, error) {
	body, err := json.Marshal(value, json.Deterministic(true))
	return Response{Status: http.StatusOK, Headers: jsonHeaders, Body: string(body)}, err
}

// Failure is the reply for an error. It never shows the error's cause.
func Failure(err error) Response {
	failure := codegen.AsError(err)
	envelope := wire.Envelope[*codegen.Collision]{Code: &failure.Code, Msg: failure.Message, Data: failure.Collision}
	// Only invalid UTF-8 could make this fail, and the option replaces it.
	body, _ := json.Marshal(envelope, jsontext.AllowInvalidUTF8(true))
	response := Response{Status: statusOf(failure.Code), Headers: jsonHeaders, Body: string(body), Err: failure}
	switch response.Status {
	case http.StatusUnauthorized:
		return response.withHeader("Www-Authenticate", "Bearer")
	case http.StatusServiceUnavailable:
		return response.withHeader("Retry-After", "1")
	}
	return response
}

// WrongMethod is the reply for a path that takes only the allowed methods.
func WrongMethod(method, allowed string) Response {
	err := codegen.ErrMethodNotAllowed.Errorf("this path takes %s, not %.20q", allowed, method)
	return Failure(err).withHeader("Allow", allowed)
}

func statusOf(code codegen.ErrorCode) int {
	switch code {
	case codegen.ErrRuleNotFound:
		return http.StatusNotFound
	case codegen.ErrRuleExists, codegen.ErrExhausted, codegen.ErrRuleDisabled,
		codegen.ErrVersionConflict, codegen.ErrPeriodClosed:
		return http.StatusConflict
	case codegen.ErrCodeTooLong, codegen.ErrMayRepeat, codegen.ErrKeyReused:
		return http.StatusUnprocessableEntity
	default:
		// The other codes are numbered after their HTTP status.
		return int(code)
	}
}
