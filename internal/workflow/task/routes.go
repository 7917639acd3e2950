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

// API serves the workflow's own routes, the task routes, and the steps that its
// state machine invokes.
func (e *Engine) API(own map[string]api.Handler) (*api.API, error) {
	workflow := workflowapi.Workflow(e.Workflow)
	routes := map[string]api.Handler{
		workflow.PageTasksPath(): Paged(func(ctx context.Context, c api.Call, paging rowstore.Paging) (any, error) {
			return e.Page(ctx, c.Tenant(), State(c.Query("state")), c.Query("group"), paging)
		}),
		workflow.GetTaskPath(): func(ctx context.Context, c api.Call) (any, error) {
			return e.Get(ctx, c.Tenant(), c.Query("id"))
		},
		workflow.RetryTaskPath(): WithBody(func(ctx context.Context, c api.Call, choice Choice) (any, error) {
			return e.Retry(ctx, c.Tenant(), choice.ID, c.Caller())
		}),
		workflow.CloseTaskPath(): WithBody(func(ctx context.Context, c api.Call, choice Choice) (any, error) {
			if err := inputrules.Remark.Check("reason", choice.Reason); err != nil {
				return nil, err
			}
			return e.Close(ctx, c.Tenant(), choice.ID, c.Caller(), choice.Reason)
		}),
	}
	maps.Copy(routes, own)
	steps := map[string]api.Handler{
		workflowapi.ScanAction: WithBody(func(ctx context.Context, _ api.Call, round Round) (any, error) {
			return e.Scan(ctx, round)
		}),
		workflowapi.WorkAction: WithBody(func(ctx context.Context, _ api.Call, request WorkRequest) (any, error) {
			return e.Work(ctx, request)
		}),
	}
	return api.Mount(e.Log, workflow.Routes(), withErrorCodes(routes), withErrorCodes(steps))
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

// ForTenant is [WithBody] for a function that needs only the tenant and the body.
func ForTenant[Body, Result any](do func(ctx context.Context, tenant string, body Body) (Result, error)) api.Handler {
	return WithBody(func(ctx context.Context, c api.Call, body Body) (any, error) {
		return do(ctx, c.Tenant(), body)
	})
}

// Paged reads the parameters cursor and limit for a handler.
func Paged(handle func(context.Context, api.Call, rowstore.Paging) (any, error)) api.Handler {
	return func(ctx context.Context, c api.Call) (any, error) {
		limit, err := c.Integer("limit", 1, wire.MaxPageSize, defaultLimit)
		if err != nil {
			return nil, err
		}
		if err := inputrules.ID.Optional("cursor", c.Query("cursor")); err != nil {
			return nil, err
		}
		return handle(ctx, c, rowstore.Paging{Cursor: c.Query("cursor"), Limit: limit})
	}
}

// withErrorCodes passes every handler's error through [apiError].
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

// apiError turns a [failure.Error] into one of the API's error codes.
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
