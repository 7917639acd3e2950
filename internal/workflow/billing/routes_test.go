package billing_test

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/billing"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

func versioned(version codegen.Int, total int) billing.Submission {
	s := sale("1", total, 4)
	s.Version = version
	return s
}

func TestSubmissionsAreSafeToRepeat(t *testing.T) {
	f := start(t)
	respelled := versioned(2, 0)
	respelled.Data = jsontext.Value(`{ "total": 9, "buyer": "Zhang\u0020Wei", "cost": 4 }`)
	for _, step := range []struct {
		submission billing.Submission
		result     string
		revision   int
	}{
		{versioned(2, 9), "created", 1},
		{versioned(2, 9), "unchanged", 1},
		{respelled, "unchanged", 1},
		{versioned(1, 8), "outdated", 1},
		{versioned(4, 9), "unchanged", 1},
		{versioned(3, 7), "outdated", 1},
		{versioned(5, 10), "updated", 2},
	} {
		if got := f.submit(step.submission); got.Result != step.result || got.Revision != step.revision {
			t.Errorf("got %+v, want %s at revision %d", got, step.result, step.revision)
		}
	}
	f.settle()
	f.wantBilled()
}

func TestIntakeLeavesItsCallersDataAlone(t *testing.T) {
	const data = `{ "total": 1, "cost": 0 }`
	f, orders := start(t), []billing.Submission{sale("1", 0, 0)}
	orders[0].Data = jsontext.Value(data)
	_, err := billing.Intake{Host: f.Host}.SubmitAll(t.Context(), "", orders)
	if err != nil || string(orders[0].Data) != data {
		t.Errorf("got %v, and the data became %s", err, orders[0].Data)
	}
}

func TestBatches(t *testing.T) {
	f := start(t)
	send := func(orders ...billing.Submission) error {
		return f.ask(workflowapi.SubmitOrdersPath, billing.Batch{Orders: orders})
	}
	ruletest.WantError(t, send(), codegen.ErrBadRequest, "1 to 1000")
	tooMany := slices.Repeat([]billing.Submission{sale("1", 1, 1)}, 1001)
	ruletest.WantError(t, send(tooMany...), codegen.ErrBadRequest, "1001 entries")
	ruletest.WantError(t, send(sale("1", 1, 1), sale("", 1, 1)), codegen.ErrBadRequest, "orders[1].orderNo is required")
	ruletest.WantError(t, send(sale("1", 1, 1), sale("1", 2, 1)),
		codegen.ErrBadRequest, "orders[1].orderNo is in the batch twice")
	ruletest.WantError(t, send(versioned(1, 1), versioned(2, 2), versioned(2, 3)),
		codegen.ErrBadRequest, "orders[2].orderNo is in the batch twice")
	if stored := f.list[billing.OrderSummary](workflowapi.PageOrdersPath + "?"); len(stored) > 0 {
		t.Fatalf("a refused batch stored %v", stored)
	}

	batch := billing.Batch{Orders: []billing.Submission{
		versioned(1, 1), versioned(3, 10), versioned(2, 2), versioned(3, 10), sale("2", 5, 0),
	}}
	for _, want := range []string{"created", "unchanged"} {
		got := f.get[[]billing.Receipt](workflowapi.SubmitOrdersPath, batch)
		if len(got) != 5 || got[4].OrderNo != "2" || got[4].Result != want {
			t.Errorf("got %+v, want the last %s", got, want)
		}
	}
	f.Pass(delay)
	f.settle()
	f.wantExactlyOnce(2, 1)
	if got := f.order("1").Documents[0].Amount; got != "10.00" {
		t.Errorf("the amount is %s, which is not the latest version's", got)
	}
}

func TestAwkwardOrdersAreBilled(t *testing.T) {
	f := start(t)
	numbers := []string{"a#b", "a/b", "A/b", "a b&c=%2F", strings.Repeat("单", 128)}
	for _, orderNo := range numbers {
		s := sale(orderNo, 0, 0)
		s.Data = jsontext.Value(`{"cost":0,"id":9007199254740993,"total":12345678901234567.895}`)
		f.submit(s)
		f.settle()
		got := f.order(orderNo)
		if string(got.Data) != string(s.Data) || got.Documents[0].Amount != "12345678901234567.90" {
			t.Errorf("got %+v", got)
		}
	}
	f.wantExactlyOnce(len(numbers), 0)
}

func TestANullMemberIsTakenAsAbsent(t *testing.T) {
	f := start(t)
	f.submit(saleWith(`"note":null,"id":9007199254740993,"list":[null]`))
	const want = `{"buyer":"Zhang Wei","cost":4,"id":9007199254740993,"list":[null],"total":10}`
	if got := string(f.order("1").Data); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheLargestOrderCanChangeAfterItIsBilled(t *testing.T) {
	f := start(t)
	for _, letter := range []string{"a", "b"} {
		f.submit(saleWith(`"note":"` + strings.Repeat(letter, 128<<10-60) + `"`))
		f.settle()
		f.wantBilled()
	}
}

func TestBadOrdersAndQueries(t *testing.T) {
	f := start(t)
	order := func(members string) string { return `{"orderType":"sale","orderNo":"1",` + members + `}` }
	for body, mention := range map[string]string{
		``:                          "body",
		`[]`:                        "object",
		`{"orderNo":"1","data":{}}`: "orderType is required",
		`{"orderType":"a#b","orderNo":"1","data":{}}`:                "orderType must be",
		`{"orderType":"Sale","orderNo":"1","data":{}}`:               "no plan",
		`{"orderType":"sale","orderNo":" 1","data":{}}`:              "orderNo must be",
		`{"orderType":"sale","orderNo":1,"data":{}}`:                 "orderNo",
		order(`"data":null`):                                         "data is required",
		order(`"data":[]`):                                           "must be an object",
		order(`"data":{"a":1,"a":2}`):                                "twice",
		order(`"data":{"a":1e999}`):                                  "data",
		order(`"data":{},"version":-1`):                              "version",
		order(`"data":{},"feeStatus":3`):                             "unknown field",
		order(`"data":{"a":"` + strings.Repeat("x", 128<<10) + `"}`): "the limit is",
	} {
		ruletest.WantError(t, f.ask(workflowapi.SubmitOrderPath, body), codegen.ErrBadRequest, mention)
	}
	for target, mention := range map[string]string{
		workflowapi.GetOrderPath + "?orderNo=1":          "orderType is required",
		workflowapi.GetOrderPath + "?orderType=sale":     "orderNo is required",
		workflowapi.GetPlanPath:                          "orderType is required",
		workflowapi.DeletePlanPath + "?orderType=a%23b":  "orderType must be",
		workflowapi.PagePlansPath + "?cursor=%00":        "cursor",
		workflowapi.PageOrdersPath + "?feeStatus=5":      "feeStatus",
		workflowapi.PageOrdersPath + "?cursor=x":         "cursor",
		workflowapi.PageDocumentsPath + "?status=voided": "status is",
		workflowapi.PageDocumentsPath + "?limit=201":     "limit",
	} {
		ruletest.WantError(t, f.ask(target, nil), codegen.ErrBadRequest, mention)
	}
	oversized := strings.Repeat(" ", workflowapi.MaxOrderBody+1)
	ruletest.WantError(t, f.ask(workflowapi.SubmitOrdersPath, oversized), codegen.ErrTooLarge)
	ruletest.WantError(t, f.ask(workflowapi.GetOrderPath+"?orderType=sale&orderNo=1", nil), codegen.ErrNotFound)
}

func TestBadPlans(t *testing.T) {
	f := start(t)
	f.withShopRule()
	for mention, edit := range map[string]func(*billing.Plan){
		"orderType is required":          func(p *billing.Plan) { p.OrderType = "" },
		"name must be":                   func(p *billing.Plan) { p.Name = "a\n" },
		"fees has 0":                     func(p *billing.Plan) { p.Fees = nil },
		"fees has 18":                    func(p *billing.Plan) { p.Fees = slices.Repeat(p.Fees, 9) },
		"fees[1].feeType must be":        func(p *billing.Plan) { p.Fees[1].FeeType = "a/b" },
		"feeType receivable is repeated": func(p *billing.Plan) { p.Fees[1].FeeType = "receivable" },
		"fees[0].amount is required":     func(p *billing.Plan) { p.Fees[0].Amount = "" },
		"fees[0].amount: ":               func(p *billing.Plan) { p.Fees[0].Amount = "total *" },
		"fees[1].condition: ":            func(p *billing.Plan) { p.Fees[1].Condition = "1 + 1" },
		"fees[1].bizDate: ":              func(p *billing.Plan) { p.Fees[1].BizDate = "(" },
		"fees[1].bizParams.a: ":          func(p *billing.Plan) { p.Fees[1].BizParams = map[string]string{"a": ""} },
		"fees[0].places":                 func(p *billing.Plan) { p.Fees[0].Places = new(9) },
		"fees[1].ruleCode: no rule":      func(p *billing.Plan) { p.Fees[1].RuleCode = "ABSENT" },
		"prints the field shop":          func(p *billing.Plan) { p.Fees[1].RuleCode = "SHOP" },
		"example: payable: condition":    func(p *billing.Plan) { p.Example = []byte(`{"total":1}`) },
		"example: receivable: bizDate": func(p *billing.Plan) {
			p.Example, p.Fees[0].BizDate = sale("", 1, 1).Data, "buyer"
		},
		"webhook.url must":           func(p *billing.Plan) { p.Webhook.URL = "http://shop.example/" },
		"webhook.secret is required": func(p *billing.Plan) { p.Webhook.Secret = "" },
		"absent does not exist":      func(p *billing.Plan) { p.Webhook.Secret = "absent" },
	} {
		ruletest.WantError(t, f.ask(workflowapi.SavePlanPath, f.plan(edit)), codegen.ErrBadRequest, mention)
	}
	if plan := f.get[billing.Plan](workflowapi.GetPlanPath+"?orderType=sale", nil); plan.Version != 2 {
		t.Errorf("a refused plan was saved: %+v", plan)
	}
	f.on(workflowtest.Invoke, false, "", func() error { return errOutage })
	ruletest.WantError(t, f.ask(workflowapi.SavePlanPath, f.plan(func(*billing.Plan) {})), codegen.ErrUnavailable)
}

func TestPlansAreVersionedPagedAndDeleted(t *testing.T) {
	f := start(t)
	atFirst := func(p *billing.Plan) { p.Version, p.Example = 1, sale("", 1, 1).Data }
	if saved := f.savePlan(atFirst); saved.Version != 2 || saved.Updater != workflowtest.Caller {
		t.Errorf("got %+v", saved)
	}
	ruletest.WantError(t, f.ask(workflowapi.SavePlanPath, f.plan(atFirst)), codegen.ErrVersionConflict, "version 2")

	f.savePlan(func(p *billing.Plan) { p.OrderType = "return" })
	first := f.get[rowstore.Page[billing.Plan]](workflowapi.PagePlansPath+"?limit=1", nil)
	rest := f.get[rowstore.Page[billing.Plan]](workflowapi.PagePlansPath+"?cursor="+first.Cursor, nil)
	all := slices.Concat(first.List, rest.List)
	if len(all) != 2 || all[0].OrderType != "return" || all[1].OrderType != "sale" || rest.Cursor != "" {
		t.Errorf("got %+v and %+v", first, rest)
	}

	f.must(f.ask(workflowapi.DeletePlanPath+"?orderType=sale", nil))
	ruletest.WantError(t, f.ask(workflowapi.DeletePlanPath+"?orderType=sale", nil), codegen.ErrNotFound)
	ruletest.WantError(t, f.ask(workflowapi.SubmitOrderPath, sale("1", 1, 1)), codegen.ErrBadRequest, "no plan")
}

func TestListsAreFiltered(t *testing.T) {
	f := start(t)
	f.Receiver.Answer(func(d workflowtest.Delivery) int { return map[string]int{"AP00001": 400}[d.Key] })
	for i, s := range []billing.Submission{sale("1", 1, 1), sale("2", 1, 0), sale("3", 1, 0)} {
		f.submit(s)
		if i < 2 {
			f.settle()
		}
	}
	for query, want := range map[string]string{
		"":                           "[3 2 1]",
		"feeStatus=1":                "[3]",
		"feeStatus=2":                "[]",
		"feeStatus=3":                "[2]",
		"feeStatus=4&orderType=sale": "[1]",
		"orderType=return":           "[]",
	} {
		var got []string
		for _, order := range f.list[billing.OrderSummary](workflowapi.PageOrdersPath + "?" + query) {
			got = append(got, order.OrderNo)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%q lists the orders %v, want %s", query, got, want)
		}
	}
	for query, want := range map[string]string{
		"status=parked":                    "[AP00001]",
		"feeType=receivable":               "[AR00002 AR00001]",
		"status=succeeded&feeType=payable": "[]",
	} {
		var got []string
		for _, document := range f.list[billing.Document](workflowapi.PageDocumentsPath + "?" + query) {
			got = append(got, document.Number)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%q lists the documents %v, want %s", query, got, want)
		}
	}
}

func TestTenantsAreApart(t *testing.T) {
	f := start(t)
	f.submit(sale("1", 10, 4))
	f.settle()

	stranger := f
	stranger.tenant = "acme"
	for _, target := range []string{
		workflowapi.GetOrderPath + "?orderNo=1&",
		workflowapi.GetPlanPath + "?",
		workflowapi.DeletePlanPath + "?",
	} {
		ruletest.WantError(t, stranger.ask(target+"orderType=sale", nil), codegen.ErrNotFound)
	}
	for _, path := range []string{
		workflowapi.PageOrdersPath,
		workflowapi.PageDocumentsPath,
		workflowapi.PagePlansPath,
		workflowapi.Billing.PageTasksPath(),
	} {
		if got := stranger.list[any](path + "?"); len(got) > 0 {
			t.Errorf("%s shows another tenant %v", path, got)
		}
	}
	ruletest.WantError(t, stranger.ask(workflowapi.SubmitOrderPath, sale("1", 1, 1)), codegen.ErrBadRequest, "no plan")
	plan := f.plan(func(*billing.Plan) {})
	ruletest.WantError(t, stranger.ask(workflowapi.SavePlanPath, plan), codegen.ErrBadRequest, "no rule")

	acme := f.withTenant("acme")
	f.SetSecret("", "mine", "secret")
	plan = f.plan(func(p *billing.Plan) { p.Webhook.Secret = "mine" })
	ruletest.WantError(t, acme.ask(workflowapi.SavePlanPath, plan), codegen.ErrBadRequest, "tenant/acme/mine")
	acme.submit(sale("1", 70, 0))
	f.settle()
	acme.want(billing.Succeeded, "AR00001 70.00 succeeded")
	acme.wantIssued(1, 0)
	f.wantBilled()
	if last := f.Receiver.Deliveries()[2].Body; !strings.HasPrefix(last, `{"tenant":"acme",`) {
		t.Errorf("delivered %s", last)
	}
}
