package billing_test

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/billing"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	delay = 5 * time.Minute
	// private is in every order's data, and must reach nothing but the webhook and the order's own route.
	private = "Zhang Wei"
)

var (
	errOutage = failure.Transient.Errorf(failure.Service, "it is down")

	ruleCodes = []string{"AR", "AP"}
	retryPath = workflowapi.Billing.RetryTaskPath()
	closePath = workflowapi.Billing.CloseTaskPath()
	// firstTask is that of the order 1.
	firstTask = task.Choice{ID: "bill/sale/1", Reason: "billed by hand"}
)

// fixture has two rules and a plan for sales, with a receivable and a payable.
type fixture struct {
	*workflowtest.Rig
	*workflowtest.Function
	t      *testing.T
	tenant string
}

func start(t *testing.T) fixture {
	rig := workflowtest.Start(t)
	function, err := rig.Deploy(billing.New(rig.Host, rig.Generator, rig.Sender, delay).API())
	f := fixture{Rig: rig, Function: function, t: t}
	f.must(err)
	t.Cleanup(f.wantNoLeak)
	return f.withTenant("")
}

func (f fixture) withTenant(name string) fixture {
	f.tenant = name
	for _, code := range ruleCodes {
		rule := ruletest.Rule(code, codegen.Strict, ruletest.Text(code), ruletest.Sequence(5, codegen.Global))
		f.must(f.CreateRules(f.t.Context(), name, rule))
	}
	f.savePlan(func(*billing.Plan) {})
	return f
}

func (f fixture) plan(edit func(*billing.Plan)) billing.Plan {
	plan := billing.Plan{OrderType: "sale", Webhook: f.Webhook(f.tenant), Fees: []billing.Fee{
		{FeeType: "receivable", Amount: "total", RuleCode: "AR"},
		{FeeType: "payable", Condition: "cost > 0", Amount: "cost", RuleCode: "AP"},
	}}
	edit(&plan)
	return plan
}

func (f fixture) savePlan(edit func(*billing.Plan)) billing.Plan {
	f.t.Helper()
	return f.get[billing.Plan](workflowapi.SavePlanPath, f.plan(edit))
}

func (f fixture) editRule(code string, edit func(*codegen.Rule)) {
	f.t.Helper()
	rule, err := f.Codes.RuleByCode(f.t.Context(), code)
	f.must(err)
	_, err = f.Codes.UpdateRule(f.t.Context(), rule.ID, func(rule *codegen.Rule) error { edit(rule); return nil })
	f.must(err)
}

func (f fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) get[T any](target string, body any) T {
	f.t.Helper()
	data, err := workflowtest.Ask[T](f.t.Context(), f.Function, f.tenant, target, body)
	f.must(err)
	return data
}

func (f fixture) ask(target string, body any) error {
	_, err := workflowtest.Ask[any](f.t.Context(), f.Function, f.tenant, target, body)
	return err
}

// list reads every page. The target has a query, if only an empty one.
func (f fixture) list[T any](target string) (all []T) {
	f.t.Helper()
	for cursor, more := "", true; more; more = cursor != "" {
		page := f.get[rowstore.Page[T]](target+"&limit=200&cursor="+url.QueryEscape(cursor), nil)
		all, cursor = append(all, page.List...), page.Cursor
	}
	return all
}

func sale(orderNo string, total, cost any) billing.Submission {
	return billing.Submission{
		OrderType: "sale", OrderNo: orderNo,
		Data: jsontext.Value(fmt.Sprintf(`{"buyer":%q,"cost":%#v,"total":%#v}`, private, cost, total)),
	}
}

// submit returns once the order is old enough to be billed.
func (f fixture) submit(submission billing.Submission) billing.Receipt {
	f.t.Helper()
	defer f.Pass(delay)
	return f.get[billing.Receipt](workflowapi.SubmitOrderPath, submission)
}

func (f fixture) runDue() { f.t.Helper(); f.must(f.RunDue(f.t.Context())) }

func (f fixture) settle() { f.t.Helper(); f.must(f.Settle(f.t.Context())) }

// on calls act at each call of an operation whose key or payload holds a text.
func (f fixture) on(operation string, applied bool, text string, act func() error) {
	f.Intercept(func(_ context.Context, call workflowtest.Call) error {
		mentioned := strings.Contains(call.Item.Key.Partition+string(call.Payload), text)
		if call.Operation == operation && call.Applied == applied && mentioned {
			return act()
		}
		return nil
	})
}

func (f fixture) order(orderNo string) billing.OrderDetail {
	f.t.Helper()
	query := "?orderType=sale&orderNo=" + url.QueryEscape(orderNo)
	return f.get[billing.OrderDetail](workflowapi.GetOrderPath+query, nil)
}

// want checks the order 1. A document is given as its number, amount and status.
func (f fixture) want(status billing.FeeStatus, documents ...string) billing.OrderDetail {
	f.t.Helper()
	order := f.order("1")
	var got []string
	for _, d := range order.Documents {
		got = append(got, fmt.Sprint(cmp.Or(d.Number, "unnumbered"), " ", d.Amount, " ", d.Status))
	}
	if order.FeeStatus != status || !slices.Equal(got, documents) {
		f.t.Fatalf("the order has the status %d (%s) and %q; want %d and %q",
			order.FeeStatus, order.Reason, got, status, documents)
	}
	return order
}

func (f fixture) wantTask(state task.State) task.Task {
	f.t.Helper()
	got := f.get[task.Task](workflowapi.Billing.GetTaskPath()+"?id="+firstTask.ID, nil)
	if got.State != state {
		f.t.Fatalf("the task is %+v, want it %s", got, state)
	}
	return got
}

// wantIssued checks that each of ruleCodes has issued so many numbers, and has no gap.
func (f fixture) wantIssued(counts ...int) {
	f.t.Helper()
	codes, err := f.Codes.ForTenant(f.tenant)
	f.must(err)
	for i, count := range counts {
		audit, err := codes.Audit(f.t.Context(), ruleCodes[i], "GLOBAL", "")
		f.must(err)
		n := codegen.Int(count)
		if audit.Issued != n || audit.Last != n || audit.Leased+audit.Skipped+audit.Unaccounted != 0 {
			f.t.Fatalf("the audit of %s is %+v, want %d issued", ruleCodes[i], audit.Tally, count)
		}
	}
}

// wantExactlyOnce checks that every order is billed, with so many documents for
// each of ruleCodes. It returns what was delivered, by number.
func (f fixture) wantExactlyOnce(counts ...int) map[string]billing.Delivery {
	f.t.Helper()
	f.wantIssued(counts...)
	for _, order := range f.list[billing.OrderSummary](workflowapi.PageOrdersPath + "?") {
		if order.FeeStatus != billing.Succeeded {
			f.t.Fatalf("not billed: %+v", order)
		}
	}

	bodies, delivered := map[string]string{}, map[string]billing.Delivery{}
	for _, got := range f.Receiver.Deliveries() {
		if first, repeated := bodies[got.Key]; repeated && first != got.Body {
			f.t.Fatalf("%s was sent as %s, and then as %s", got.Key, first, got.Body)
		}
		bodies[got.Key] = got.Body
		if got.Accepted() {
			var delivery billing.Delivery
			f.must(json.Unmarshal([]byte(got.Body), &delivery))
			delivered[got.Key] = delivery
		}
	}

	unseen := map[string]bool{}
	for i, count := range counts {
		for n := range count {
			unseen[fmt.Sprintf("%s%05d", ruleCodes[i], n+1)] = true
		}
	}
	if len(bodies) != len(unseen) {
		f.t.Fatalf("%d numbers were sent, want %d", len(bodies), len(unseen))
	}
	fees := map[string]bool{}
	for _, d := range f.list[billing.Document](workflowapi.PageDocumentsPath + "?") {
		sent, fee := delivered[d.Number], d.OrderNo+" "+d.FeeType
		if !unseen[d.Number] || fees[fee] || d.Status != billing.DocumentSucceeded ||
			sent.Number != d.Number || sent.OrderID != d.OrderID ||
			sent.FeeType != d.FeeType || sent.Amount != d.Amount {
			f.t.Fatalf("the document %+v is a repeat, or was delivered as %+v", d, sent)
		}
		delete(unseen, d.Number)
		fees[fee] = true
	}
	if len(unseen) > 0 {
		f.t.Fatalf("%d numbers have no document", len(unseen))
	}
	return delivered
}

// wantNoLeak checks that no log, alert or task shows private data. It runs after every test.
func (f fixture) wantNoLeak() {
	shown := []string{f.Log.String(), fmt.Sprint(f.Alerts(), f.Faults())}
	for _, item := range f.Table.All() {
		if strings.HasPrefix(item.Key.Partition, "task#") {
			shown = append(shown, string(item.Value))
		}
	}
	for _, text := range shown {
		for _, secret := range []string{private, workflowtest.SigningSecret, "/hook", "127.0.0.1"} {
			if at := strings.Index(text, secret); at >= 0 {
				f.t.Errorf("%q is shown in %.400s", secret, text[max(at-200, 0):])
			}
		}
	}
}
