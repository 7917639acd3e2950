package gateway

import (
	"encoding/base64"
	"encoding/json/jsontext"
	"strconv"
	"strings"

	"github.com/codegen/codegen/internal/api"
)

// event holds only the members that the API reads.
type event struct {
	Version        string `json:"version"`
	RawPath        string `json:"rawPath"`
	RawQueryString string `json:"rawQueryString"`
	Headers        struct {
		Tenant         string `json:"tenant-id"`
		IdempotencyKey string `json:"idempotency-key"`
	} `json:"headers"`
	RequestContext *struct {
		Authorizer authorizer `json:"authorizer"`
		RequestID  string     `json:"requestId"`
		Stage      string     `json:"stage"`
		HTTP       struct {
			Method string `json:"method"`
		} `json:"http"`
	} `json:"requestContext"`
	Body            string `json:"body"`
	IsBase64Encoded bool   `json:"isBase64Encoded"`

	// RuleCode is never set by the gateway. If it is present, the payload is a direct
	// invocation that has had an event merged into it, and must be refused.
	RuleCode jsontext.Value `json:"ruleCode"`
}

func (e *event) wellFormed() bool {
	return e.Version == "2.0" && e.RequestContext.HTTP.Method != "" && e.RuleCode == nil
}

func (e *event) body() ([]byte, error) {
	if e.IsBase64Encoded {
		return base64.StdEncoding.DecodeString(e.Body)
	}
	return []byte(e.Body), nil
}

// path drops the name of the stage, which rawPath has unless it is $default.
func (e *event) path() string {
	rest, named := strings.CutPrefix(e.RawPath, "/"+e.RequestContext.Stage)
	if named && strings.HasPrefix(rest, "/") {
		return rest
	}
	return e.RawPath
}

func encode(response *api.Response) ([]byte, error) {
	const roomForHeaders = 256
	out := make([]byte, 0, roomForHeaders+len(response.Body))
	out = append(out, `{"statusCode":`...)
	out = strconv.AppendInt(out, int64(response.Status), 10)
	out = append(out, `,"headers":{`...)
	for i, header := range response.Headers {
		if i > 0 {
			out = append(out, ',')
		}
		// Headers are the API's constants and request ids, with nothing to escape.
		out = append(out, '"')
		out = append(out, header.Name...)
		out = append(out, `":"`...)
		out = append(out, header.Values[0]...)
		out = append(out, '"')
	}
	out = append(out, `},"body":`...)
	out, err := jsontext.AppendQuote(out, response.Body)
	return append(out, '}'), err
}
