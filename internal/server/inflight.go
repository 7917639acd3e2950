package server

import (
	"context"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/pkg/codegen"
)

// MaxInFlight is the most API requests that are worked on at once. Behind a
// slow store, more would only hold memory until they time out.
const MaxInFlight = 2048

var errOverloaded = codegen.ErrUnavailable.Errorf(
	"too many requests are under way, so this one was not started; retry after a pause")

// serveUnlessFull serves a request unless [MaxInFlight] are under way. Call it only
// once the body has been read, so that slow uploads do not count toward the limit.
func (h *Handler) serveUnlessFull(ctx context.Context, request api.Request) api.Response {
	defer h.inFlight.Add(-1)
	if h.inFlight.Add(1) > MaxInFlight {
		return api.Failure(errOverloaded)
	}
	return h.api.Serve(ctx, request)
}
