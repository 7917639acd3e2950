//go:build extra

package stack_test

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/template-local/internal/assembly"
	"github.com/codegen/codegen/template-local/internal/caller"
	"github.com/codegen/codegen/template-local/internal/demo"
	"github.com/codegen/codegen/template-local/internal/stack"
)

const (
	billingFunction = "billing"
	pullFunction    = "orderpull"
)

// withWorkflows synthesizes a stack with both workflows, and builds their functions beside the others.
var withWorkflows = sync.OnceValues(func() (assembly.Template, error) {
	both, err := synthesize(filepath.Join(buildDir, "workflows.out"), map[string]any{
		"billing": true, "billingDelay": "0s", "billingFirstRetry": "1s",
		"orderPull": true, "orderPullFirstRetry": "1s",
	})
	if err == nil {
		_, err = stack.Build(context.Background(), both, buildDir)
	}
	return both, err
})

// workflowRig is a rig with both workflows.
type workflowRig struct {
	*rig
	demo.Environment
	// visited holds the path of each route that has answered with success.
	visited sync.Map
}

func startWorkflows(t *testing.T, observe observer) *workflowRig {
	t.Helper()
	w := &workflowRig{rig: start(t, must(withWorkflows())(t), observe)}
	service := must(client.New(w.URL, client.Options{HTTPClient: &http.Client{Transport: w}}))(t)
	w.Environment = demo.Environment{Service: service, Secrets: w.secrets, Out: t.Output()}
	return w
}

func (w *workflowRig) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusOK {
		w.visited.Store(request.URL.Path, true)
	}
	return response, err
}

// runSchedules goes on until the test ends.
func (w *workflowRig) runSchedules(t *testing.T) {
	var running sync.WaitGroup
	running.Go(func() { w.stack.RunSchedules(t.Context(), 500*time.Millisecond) })
	t.Cleanup(running.Wait)
}

// send calls a route with a body, which must succeed.
func (w *workflowRig) send(t *testing.T, path, format string, args ...any) string {
	t.Helper()
	body := jsontext.Value(fmt.Sprintf(format, args...))
	return string(must(caller.Send[jsontext.Value](t.Context(), w.Service, path, body))(t))
}

// await calls a route with a query until its data mentions a text.
func (w *workflowRig) await(t *testing.T, mention, path string, query ...string) {
	t.Helper()
	must(demo.Await(t.Context(), mention+" from "+path, func() (string, error) {
		data, err := caller.Ask[jsontext.Value](t.Context(), w.Service, path, query...)
		return string(data), err
	}, func(data string) bool { return strings.Contains(data, mention) }))(t)
}

// savePlan gives an order type two fees, whose amounts are the order's total.
func (w *workflowRig) savePlan(t *testing.T, orderType string) apitest.Rule {
	t.Helper()
	rule := w.NewRule(t, 4, apitest.Strict)
	w.send(t, workflowapi.SavePlanPath, `{"orderType":%q,"fees":[
		{"feeType":"goods","amount":"total","ruleCode":%[2]q},
		{"feeType":"tax","amount":"total","ruleCode":%[2]q}]}`, orderType, rule.Code)
	return rule
}

// saveShop starts a shop with one order. more holds further members of its stream.
func (w *workflowRig) saveShop(t *testing.T, name, more string) (*shoptest.Shop, shoptest.Order, apitest.Rule) {
	t.Helper()
	shop := shoptest.NewTaobao(shoptest.Options{})
	t.Cleanup(shop.Close)
	order, rule := shop.Place(shoptest.Order{Created: time.Now().Add(-time.Minute)}), w.NewRule(t, 4, apitest.Strict)
	if err := w.SetSecret(name, string(must(json.Marshal(shop.Credentials()))(t))); err != nil {
		t.Fatal(err)
	}
	w.send(t, workflowapi.SaveShopPath, `{"shop":%[1]q,"connector":%q,"baseUrl":%q,"credentials":%[1]q,"shipping":{},
		"streams":{"orders":{"ruleCode":%[4]q,"delay":"0s","history":"1h"%s}}}`,
		name, shop.Preset, shop.URL, rule.Code, more)
	return shop, order, rule
}
