package console

import (
	"encoding/json/v2"
	"net/http"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// answeringWorkflows lists those that answer the request's tenant. Were the pages
// to ask for themselves, the browser would log an error for each that is off.
func answeringWorkflows(service server.Service) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var answering []workflowapi.Workflow
		for _, workflow := range []workflowapi.Workflow{workflowapi.Billing, workflowapi.OrderPull} {
			probe := api.Request{Method: http.MethodGet, Path: workflow.PageTasksPath(), Query: "state=parked&limit=1", Tenant: r.Header.Get(wire.HeaderTenant)}
			if service.Serve(r.Context(), probe).Status == http.StatusOK {
				answering = append(answering, workflow)
			}
		}
		w.Header().Set("Content-Type", jsonType)
		// A failed write means that the caller has gone.
		_ = json.MarshalWrite(w, answering)
	}
}
