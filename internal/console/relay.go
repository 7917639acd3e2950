package console

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

var relayed = slices.Concat(api.Routes(), workflowapi.Billing.Routes(), workflowapi.OrderPull.Routes())

// Relay forwards the API's routes, and nothing else, to a remote service, using the
// client's credentials.
type Relay struct{ Client *client.Client }

// MaxBody implements [server.LargeBodyService].
func (Relay) MaxBody() int {
	largest := wire.MaxBody
	for _, route := range relayed {
		largest = max(largest, route.MaxBody)
	}
	return largest
}

// Serve returns the remote service's answer. An error from a gateway in front of it is
// put in the API's JSON envelope.
func (r Relay) Serve(ctx context.Context, request api.Request) api.Response {
	if refusal, refused := api.Screen(relayed, request); refused {
		return refusal
	}
	reply, err := r.Client.Send(ctx, client.RawRequest{
		Method: request.Method, Path: request.Path, Query: request.Query,
		Tenant: request.Tenant, IdempotencyKey: request.IdempotencyKey,
		// The transport may still be reading it after the server has reused the buffer.
		Body: slices.Clone(request.Body),
	})
	if err != nil {
		return failure(explain(err))
	}
	response := api.Text(reply.Body)
	if reply.IsJSON {
		response = api.JSON(reply.Body)
	}
	if reply.Voided {
		voided := api.Header{Name: wire.HeaderVoided, Values: []string{"true"}}
		response.Headers = append(slices.Clip(response.Headers), voided)
	}
	return response
}

// explain adds the error's cause to its message. The API hides causes from its callers,
// but the person who reads this one also runs the relay.
func explain(err error) error {
	explained := *codegen.AsError(err)
	if explained.Cause != nil {
		explained.Message += ": " + explained.Cause.Error()
	}
	if _, unsettled := errors.AsType[*client.UnsettledError](err); unsettled {
		explained.Message += " (the request may have taken effect: check before repeating it)"
	}
	// On a 401 the pages ask for their own token again, which would not help here.
	if explained.Code == codegen.ErrUnauthorized {
		explained.Code = codegen.ErrForbidden
		explained.Message = "restart `codegen console` with credentials that the endpoint accepts: " + explained.Message
	}
	return &explained
}

// failure is [api.Failure], but answers 502 for an error code that this build does not
// know, such as one from a newer service.
func failure(err error) api.Response {
	response := api.Failure(err)
	if response.Status < http.StatusBadRequest || response.Status > 599 {
		response.Status = http.StatusBadGateway
	}
	return response
}
