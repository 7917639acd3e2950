package console

import (
	"net/http"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

var workflows = []workflowapi.Workflow{workflowapi.Billing, workflowapi.OrderPull}

// listWorkflows serves the names of the workflows that answer for the request's tenant.
// The pages could probe for themselves, but the browser would then log an error for each
// workflow that is off.
func listWorkflows(service server.Service) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var available []workflowapi.Workflow
		for _, workflow := range workflows {
			probe := api.Request{
				Method: http.MethodGet,
				Path:   workflow.PageTasksPath(),
				Query:  "state=parked&limit=1",
				Tenant: r.Header.Get(wire.HeaderTenant),
			}
			if service.Serve(r.Context(), probe).Status == http.StatusOK {
				available = append(available, workflow)
			}
		}
		sendJSON(w, available)
	}
}
