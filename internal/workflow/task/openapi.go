package task

import (
	"context"
	"maps"
	"sync"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/openapi"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// Document returns the handler for the workflow's OpenAPI document. The arguments
// describe the workflow's own routes, as in [openapi.API]; the task routes are added.
func (e *Engine) Document(
	purpose string, operations map[string]openapi.Operation, numbers map[string]map[string]any,
) api.Handler {
	build := sync.OnceValues(func() (string, error) {
		workflow := workflowapi.Workflow(e.Workflow)
		described := openapi.API{
			Title:      "codegen " + e.Workflow,
			Purpose:    purpose,
			Routes:     workflow.Routes(),
			Operations: sharedOperations(workflow),
			Numbers: map[string]map[string]any{
				"limit": {"type": "integer", "minimum": 1, "maximum": wire.MaxPageSize, "default": defaultLimit},
			},
		}
		maps.Copy(described.Operations, operations)
		maps.Copy(described.Numbers, numbers)
		return described.Document()
	})
	return func(context.Context, api.Call) (any, error) {
		document, err := build()
		return api.JSON(document), err
	}
}

func sharedOperations(workflow workflowapi.Workflow) map[string]openapi.Operation {
	return map[string]openapi.Operation{
		workflow.OpenAPIPath(): openapi.Itself,
		workflow.PageTasksPath(): openapi.Describe[openapi.None, rowstore.Page[Task]](
			"pageTasks", "List tasks, newest first"),
		workflow.GetTaskPath(): openapi.Describe[openapi.None, Task](
			"getTask", "Read a task", "id"),
		workflow.RetryTaskPath(): openapi.Describe[Choice, Task](
			"retryTask", "Restart a task that is parked or closed", "id"),
		workflow.CloseTaskPath(): openapi.Describe[Choice, Task](
			"closeTask", "Give up a parked task", "id", "reason"),
	}
}
