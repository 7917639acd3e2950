package task

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/input/validate"
	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/inputrules"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

const defaultLimit = 50

// Choice is the body that retries or closes a task.
type Choice struct {
	ID string `json:"id"`
	// Reason is required to close it.
	Reason string `json:"reason,omitzero"`
}

// API serves a workflow's own routes, those of its tasks, and its steps.
func (e *Engine) API(own map[string]api.Handler) (*api.API, error) {
	w := workflowapi.Workflow(e.Workflow)
	handlers := map[string]api.Handler{
		w.PageTasksPath(): Paged(func(ctx context.Context, c api.Call, paging rowstore.Paging) (any, error) {
			return e.Page(ctx, c.Tenant(), State(c.Query("state")), c.Query("group"), paging)
		}),
		w.GetTaskPath(): func(ctx context.Context, c api.Call) (any, error) { return e.Get(ctx, c.Tenant(), c.Query("id")) },
		w.RetryTaskPath(): WithBody(func(ctx context.Context, c api.Call, choice Choice) (any, error) {
			return e.Retry(ctx, c.Tenant(), choice.ID, c.Caller())
		}),
		w.CloseTaskPath(): WithBody(func(ctx context.Context, c api.Call, choice Choice) (any, error) {
			if err := inputrules.Remark.Check("reason", choice.Reason); err != nil {
				return nil, err
			}
			return e.Close(ctx, c.Tenant(), choice.ID, c.Caller(), choice.Reason)
		}),
	}
	maps.Copy(handlers, own)
	return api.Mount(e.Log, w.Routes(), withErrorCodes(handlers), withErrorCodes(map[string]api.Handler{
		workflowapi.ScanAction: WithBody(func(ctx context.Context, _ api.Call, round Round) (any, error) { return e.Scan(ctx, round) }),
		workflowapi.WorkAction: WithBody(func(ctx context.Context, _ api.Call, request WorkRequest) (any, error) { return e.Work(ctx, request) }),
	}))
}

// WithBody decodes the body for a handler.
func WithBody[T any](handle func(context.Context, api.Call, T) (any, error)) api.Handler {
	return func(ctx context.Context, c api.Call) (any, error) {
		var body T
		if err := c.Decode(&body); err != nil {
			return nil, err
		}
		return handle(ctx, c, body)
	}
}

// Paged reads the parameters cursor and limit for a handler.
func Paged(handle func(context.Context, api.Call, rowstore.Paging) (any, error)) api.Handler {
	return func(ctx context.Context, c api.Call) (any, error) {
		limit, err := c.Integer("limit", 1, wire.MaxPageSize, defaultLimit)
		if err = cmp.Or(err, inputrules.ID.Optional("cursor", c.Query("cursor"))); err != nil {
			return nil, err
		}
		return handle(ctx, c, rowstore.Paging{Cursor: c.Query("cursor"), Limit: limit})
	}
}

// withErrorCodes makes every handler fail with one of the API's error codes.
func withErrorCodes(handlers map[string]api.Handler) map[string]api.Handler {
	for name, handle := range handlers {
		handlers[name] = func(ctx context.Context, c api.Call) (any, error) {
			result, err := handle(ctx, c)
			if err != nil {
				return nil, apiError(err)
			}
			return result, nil
		}
	}
	return handlers
}

func apiError(err error) error {
	_, hasCode := errors.AsType[*codegen.Error](err)
	_, isBadInput := errors.AsType[*validate.Error](err)
	if hasCode || isBadInput {
		return err
	}
	switch failed := failure.Of(err); {
	case failed.Cause == failure.Internal:
		return cmp.Or(failed.Detail, err)
	case failed.Class == failure.Permanent:
		return codegen.ErrBadRequest.Errorf("%s", failed.Reason)
	default:
		message := failed.Reason + "; it is safe to try again"
		return &codegen.Error{Code: codegen.ErrUnavailable, Message: message, Cause: failed.Detail}
	}
}
