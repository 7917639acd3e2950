//go:build extra

package console_test

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/console"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/billing"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

// markup is in every text that a user or a platform chooses.
const markup = "<img src=x onerror=alert(1)>"

// TestBrowserWorkflows relays the console to both workflows, which have work in each state.
func TestBrowserWorkflows(t *testing.T) {
	s := seeder{T: t, Rig: workflowtest.Start(t)}
	log := slog.New(slog.DiscardHandler)
	billingAPI, err := billing.New(s.Host, s.Generator, s.Sender, 0).API()
	s.billing, err = s.Deploy(billingAPI, err)
	s.must(err)
	pullAPI, err := orderpull.New(s.Host, s.Generator, s.Sender, false).API()
	s.pull, err = s.Deploy(pullAPI, err)
	s.must(err)
	for _, tenant := range []string{"clerk", "pages"} {
		rules := []codegen.Rule{ruletest.Daily("AR", codegen.Strict), ruletest.Daily("SO", codegen.Strict)}
		s.must(s.CreateRules(t.Context(), tenant, rules...))
		s.bill(tenant)
		s.pullShop(tenant)
	}

	gateway := routed{core: api.New(s.Codes, log, api.RightManage), billing: billingAPI, pull: pullAPI}
	endpoint := httptest.NewServer(server.NewHandler(gateway, ""))
	defer endpoint.Close()
	remote, err := client.New(endpoint.URL, client.Options{})
	s.must(err)
	config := console.Config{Auth: console.AuthToken}
	pages := httptest.NewServer(console.NewHandler(console.Relay{Client: remote}, token, config, log))
	defer pages.Close()
	runScenarios(t, "workflows.test.mjs", pages.URL)
}

// routed sends each request to its function's API, as the gateway does.
type routed struct{ core, billing, pull *api.API }

func (r routed) Serve(ctx context.Context, request api.Request) api.Response {
	switch {
	case strings.Contains(request.Path, "/"+string(workflowapi.Billing)+"/"):
		return r.billing.Serve(ctx, request)
	case strings.Contains(request.Path, "/"+string(workflowapi.OrderPull)+"/"):
		return r.pull.Serve(ctx, request)
	}
	return r.core.Serve(ctx, request)
}

type seeder struct {
	*testing.T
	*workflowtest.Rig
	billing, pull *workflowtest.Function
}

func (s seeder) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s seeder) send(function *workflowtest.Function, tenant, path, format string, args ...any) {
	s.Helper()
	_, err := workflowtest.Ask[any](s.Context(), function, tenant, path, fmt.Sprintf(format, args...))
	s.must(err)
}

// bill leaves 22 orders billed, and two newer ones parked.
func (s seeder) bill(tenant string) {
	hook := s.Webhook(tenant)
	s.Receiver.Answer(func(delivery workflowtest.Delivery) int {
		if strings.Contains(delivery.Body, "doomed") {
			return http.StatusInternalServerError
		}
		return http.StatusOK
	})
	s.send(s.billing, tenant, workflowapi.SavePlanPath,
		`{"orderType":"sale","name":%q,"fees":[{"feeType":"receivable","amount":"total","ruleCode":"AR"}],
		"webhook":{"url":%q,"secret":%q}}`, markup, hook.URL, hook.Secret)
	submit := func(orderNo, data string) {
		const order = `{"orderType":"sale","orderNo":%q,"data":%s}`
		s.send(s.billing, tenant, workflowapi.SubmitOrderPath, order, orderNo, data)
		s.Pass(time.Second)
	}
	for i := range 22 {
		submit(fmt.Sprintf("SO-%02d", i+1), `{"total":12.50,"buyerId":12345678901234567891}`)
	}
	submit("SO-LATE", `{"total":7,"doomed":true}`)
	submit(markup, fmt.Sprintf(`{"total":7,"doomed":%q}`, markup))
	s.must(s.billing.Settle(s.Context()))
}

// pullShop leaves two orders pulled, and a malformed one parked.
func (s seeder) pullShop(tenant string) {
	shop := shoptest.NewTaobao(shoptest.Options{Now: s.Now})
	s.Cleanup(shop.Close)
	credentials, err := json.Marshal(shop.Credentials())
	s.must(err)
	s.SetSecret(tenant, "tmall", string(credentials))
	for i := range 3 {
		shop.Place(shoptest.Order{Created: s.Now().Add(-time.Hour), BuyerName: markup, Malformed: i == 2})
	}
	s.send(s.pull, tenant, workflowapi.SaveShopPath,
		`{"shop":"tmall","name":%q,"connector":"taobao","baseUrl":%q,"credentials":"tmall","callsPerSecond":5000,
		"streams":{"orders":{"ruleCode":"SO","history":"1d"},"refunds":{"ruleCode":"SO","history":"1d"}}}`,
		markup, shop.URL)
	s.must(s.pull.Settle(s.Context()))
}
