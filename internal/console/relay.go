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

// Relay passes the API's routes, and nothing else, to a service elsewhere, with
// the credentials of a client.
type Relay struct{ Client *client.Client }

// MaxBody implements [server.LargeBodyService].
func (Relay) MaxBody() int {
	largest := wire.MaxBody
	for _, route := range relayed {
		largest = max(largest, route.MaxBody)
	}
	return largest
}

// Serve answers as the service does. A gateway's own errors get the envelope.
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
		response.Headers = append(slices.Clip(response.Headers), api.Header{Name: wire.HeaderVoided, Values: []string{"true"}})
	}
	return response
}

// explain puts the cause in the message, since the reader is the one who runs the relay.
func explain(err error) error {
	explained := *codegen.AsError(err)
	if explained.Cause != nil {
		explained.Message += ": " + explained.Cause.Error()
	}
	if _, unsettled := errors.AsType[*client.UnsettledError](err); unsettled {
		explained.Message += " (the request may have taken effect: check before repeating it)"
	}
	// To the pages a 401 means that their own token is wrong.
	if explained.Code == codegen.ErrUnauthorized {
		explained.Code = codegen.ErrForbidden
		explained.Message = "restart `codegen console` with credentials that the endpoint accepts: " + explained.Message
	}
	return &explained
}

// failure allows for a newer service's error code, whose status is not known here.
func failure(err error) api.Response {
	response := api.Failure(err)
	if response.Status < http.StatusBadRequest || response.Status > 599 {
		response.Status = http.StatusBadGateway
	}
	return response
}
