package client

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

const maxReply = 32 << 20

var errForeignReply = errors.New("the reply is not a codegen service's")

type reply struct {
	status int
	header http.Header
	body   []byte
}

func readReply(response *http.Response) (reply, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	if len(body) > maxReply {
		err = fmt.Errorf("%w: it is over %d MiB", errForeignReply, maxReply>>20)
	}
	return reply{response.StatusCode, response.Header, body}, err
}

// envelope can hold the service's reply or API Gateway's.
type envelope struct {
	wire.Envelope[jsontext.Value]
	// Message is the only member of API Gateway's errors.
	Message string `json:"message"`
}

// decode ignores unknown fields, which a newer service may send.
func (r reply) decode(data any) error {
	var e envelope
	if err := json.Unmarshal(r.body, &e); err != nil || e.Code == nil || *e.Code != 0 {
		return fmt.Errorf("%w: %.80q", errForeignReply, r.body)
	}
	if err := json.Unmarshal(e.Data, data); err != nil {
		return fmt.Errorf("%w: %w", errForeignReply, err)
	}
	return nil
}

// text returns a bare code. It checks the content type, so that a proxy's sign-in
// page is not taken for a code.
func (r reply) text() (string, error) {
	if !strings.HasPrefix(r.header.Get("Content-Type"), "text/plain") || len(r.body) == 0 {
		return "", fmt.Errorf("%w: %.80q", errForeignReply, r.body)
	}
	return string(r.body), nil
}

func (r reply) failure() *failure {
	seconds, _ := strconv.ParseUint(r.header.Get("Retry-After"), 10, 16)
	serverFault := r.status >= http.StatusInternalServerError
	failed := &failure{
		transient:      serverFault || r.status == http.StatusTooManyRequests || r.status == http.StatusRequestTimeout,
		mayHaveApplied: serverFault,
		retryAfter:     time.Duration(seconds) * time.Second,
	}
	var e envelope
	if err := json.Unmarshal(r.body, &e); err != nil || !e.Failed() || e.Msg == "" {
		failed.err = r.gatewayError(e.Message, failed.transient)
		return failed
	}
	failed.err = &codegen.Error{Code: *e.Code, Message: e.Msg}
	if *e.Code == codegen.ErrMayRepeat && json.Unmarshal(e.Data, &failed.err.Collision) != nil {
		failed.err.Collision = nil
	}
	return failed
}

// gatewayError names a reply from API Gateway, or a proxy, in the service's terms.
func (r reply) gatewayError(message string, transient bool) *codegen.Error {
	location := r.header.Get("Location")
	code, advice := codegen.ErrBadRequest, "check the endpoint"
	switch {
	case transient:
		code, advice = codegen.ErrUnavailable, "try again later"
	case r.status == http.StatusUnauthorized:
		code, advice = codegen.ErrUnauthorized, "send a token that is valid and has not expired"
	case r.status == http.StatusForbidden:
		code, advice = codegen.ErrForbidden, "check the credentials, their region, and that they may call this route"
	case r.status == http.StatusNotFound:
		code = codegen.ErrNotFound
	case r.status == http.StatusMethodNotAllowed:
		code = codegen.ErrMethodNotAllowed
	case r.status == http.StatusRequestEntityTooLarge:
		code, advice = codegen.ErrTooLarge, "send less"
	case location != "":
		advice = fmt.Sprintf("redirects are not followed, so set the endpoint to the service's own address, "+
			"not one that leads to %.200q", location)
	}
	// Keep only the first line. After a bad signature, the rest quotes the session token.
	message, _, _ = strings.Cut(cmp.Or(message, http.StatusText(r.status)), "\n")
	message = fmt.Sprintf("the endpoint answered %d %.200q; %s", r.status, message, advice)
	return &codegen.Error{Code: code, Message: message}
}
