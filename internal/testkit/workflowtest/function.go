package workflowtest

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/openapi"
	"github.com/codegen/codegen/internal/lambda/gateway"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

// Function is a workflow's Lambda function.
type Function struct {
	rig     *Rig
	handler *gateway.Handler

	mu sync.Mutex
	// checked is the transport that enforces the OpenAPI document. The first [Ask] builds it.
	checked http.RoundTripper
}

// Deploy makes a Function from the two results of a workflow's API method.
func (r *Rig) Deploy(service *api.API, err error) (*Function, error) {
	if err != nil {
		return nil, err
	}
	handler, err := gateway.New(service, gateway.Options{Log: r.Log})
	return &Function{rig: r, handler: handler}, err
}

// DeployTasks deploys an engine with only its steps and the routes of its tasks.
func (r *Rig) DeployTasks(engine *task.Engine) (*Function, error) {
	workflow := workflowapi.Workflow(engine.Workflow)
	absent, described := map[string]api.Handler{}, map[string]openapi.Operation{}
	for _, route := range workflow.Routes() {
		if !strings.Contains(route.Path, "/task/") {
			described[route.Path] = openapi.Describe[openapi.None, bool](route.Path, "Not deployed")
			absent[route.Path] = func(context.Context, api.Call) (any, error) {
				return nil, codegen.ErrNotFound.Errorf("not deployed")
			}
		}
	}
	absent[workflow.OpenAPIPath()] = engine.Document("Runs tasks.", described, nil)
	return r.Deploy(engine.API(absent))
}

// Invoke answers an event as one worker.
func (f *Function) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	return f.rig.asWorker(ctx, func(ctx context.Context) ([]byte, error) { return f.handler.Invoke(ctx, payload) })
}

// Step is a [task.Invoker]. It logs the payload and the result, as Step Functions
// would keep them, so that tests can search them for secrets.
func (f *Function) Step(ctx context.Context, payload []byte) ([]byte, error) {
	result, err := f.Invoke(ctx, payload)
	f.rig.Host.Log.InfoContext(ctx, "step", "payload", string(payload), "result", string(result), "error", err)
	return result, err
}
