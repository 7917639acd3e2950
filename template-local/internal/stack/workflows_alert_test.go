//go:build extra

package stack_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/observe/alert"
	"github.com/codegen/codegen/internal/observe/logging"
	"github.com/codegen/codegen/internal/testkit/logtest"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

func TestAParkedTasksLineReachesTheAlertWebhook(t *testing.T) {
	w := startWorkflows(t, nil)
	w.runSchedules(t)
	w.savePlan(t, "sale")
	w.send(t, workflowapi.SubmitOrderPath, `{"orderType":"sale","orderNo":"bad","data":{}}`)
	w.await(t, `"state":"parked"`, workflowapi.Billing.PageTasksPath())
	w.log.Await(t, "task parked")

	var logGroup logtest.Log
	fmt.Fprint(&logGroup, strings.ReplaceAll(w.log.String(), billingFunction+": {", "{"))
	bodies := make(chan []byte, 1)
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
	}))
	defer webhook.Close()
	forwarder := alert.Forwarder{
		Stage:   "prod",
		Setting: func(context.Context) (string, error) { return webhook.URL, nil },
		Log:     logging.New(t.Output()),
	}
	if err := forwarder.Handle(t.Context(), logGroup.Subscription(t)); err != nil || len(bodies) == 0 {
		t.Fatalf("no message was sent: %v", err)
	}
	const wanted = `{"stage":"prod","parked":[{"workflow":"billing","tenant":"","taskId":"bill/sale/bad",` +
		`"cause":"malformed","reason":"goods: amount:`
	if got := string(<-bodies); !strings.HasPrefix(got, wanted) {
		t.Errorf("the webhook got %s", got)
	}
}
