package stack

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"

	"github.com/codegen/codegen/template-local/internal/emulator"
)

var invokePath = regexp.MustCompile(`^/2015-03-31/functions/([^/]+)/invocations$`)

// InvokePath is where Lambda's Invoke API takes calls to a function.
func InvokePath(function string) string { return "/2015-03-31/functions/" + function + "/invocations" }

func (s *Stack) serveInvoke(w http.ResponseWriter, r *http.Request, name string) {
	f := s.functions[name]
	if f == nil {
		refuseAs(w, http.StatusNotFound, "ResourceNotFoundException",
			fmt.Sprintf("Function not found: %q; the functions are %v", name, slices.Sorted(maps.Keys(s.functions))))
		return
	}
	if kind := r.Header.Get("X-Amz-Invocation-Type"); kind != "" && kind != "RequestResponse" {
		refuseAs(w, http.StatusBadRequest, "InvalidParameterValueException",
			"Only the invocation type RequestResponse runs locally")
		return
	}
	payload, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxPayload))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuseAs(w, http.StatusRequestEntityTooLarge, "RequestTooLargeException",
			fmt.Sprintf("The payload is over %d bytes", maxPayload))
		return
	}
	if len(payload) == 0 {
		payload = []byte("{}")
	}
	if err != nil || !emulator.IsJSON(payload) {
		refuseAs(w, http.StatusBadRequest, "InvalidRequestContentException", "Could not parse request body into json")
		return
	}

	result, err := f.pool.Invoke(r.Context(), payload)
	failure, failed := errors.AsType[*emulator.FunctionError](err)
	switch {
	case failed:
		w.Header().Set("X-Amz-Function-Error", "Unhandled")
		reply(w, http.StatusOK, failure)
	case err != nil:
		refuseAs(w, http.StatusInternalServerError, "ServiceException", err.Error())
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(result)
	}
}

// refuseAs names the exception that an SDK then returns.
func refuseAs(w http.ResponseWriter, status int, exception, message string) {
	w.Header().Set("X-Amzn-Errortype", exception)
	refuse(w, status, message)
}
