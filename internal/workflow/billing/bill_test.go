package billing_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/billing"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

func (f fixture) wantBilled() billing.OrderDetail {
	f.t.Helper()
	f.wantTask(task.Done)
	f.wantIssued(1, 1)
	return f.want(billing.Succeeded, "AR00001 10.00 succeeded", "AP00001 4.00 succeeded")
}

func (f fixture) answer(status int) {
	f.Receiver.Answer(func(workflowtest.Delivery) int { return status })
}

func (f fixture) wantCounts(deliveries, alerts int) {
	f.t.Helper()
	if got := f.Receiver.Deliveries(); len(got) != deliveries || len(f.Alerts()) != alerts {
		f.t.Fatalf("got %v and %v; want %d deliveries and %d alerts", got, f.Alerts(), deliveries, alerts)
	}
}

func (f fixture) wantReason(got string, mentions ...string) {
	f.t.Helper()
	for _, mention := range mentions {
		if !strings.Contains(got, mention) || strings.Contains(got, private) {
			f.t.Errorf("the reason is %q, want it to mention %q", got, mention)
		}
	}
}

func TestAnOrderIsBilledAfterTheDelayAndNeverAgain(t *testing.T) {
	f := start(t)
	f.must(f.ask(workflowapi.SubmitOrderPath, sale("1", 10, 4)))
	f.Pass(delay - time.Millisecond)
	f.settle()
	f.want(billing.NotGenerated)
	f.Pass(400 * 24 * time.Hour)
	f.must(f.Tick(t.Context(), task.New))
	f.wantBilled()

	f.submit(sale("1", 99, 9))
	f.settle()
	order := f.wantBilled()
	if order.Revision != 2 || order.BilledRevision != 1 ||
		string(order.BilledData) != string(sale("1", 10, 4).Data) {
		t.Errorf("got %+v", order)
	}
	f.wantCounts(2, 0)
	const want = `{"tenant":"","number":"AR00001","orderType":"sale","orderNo":"1",` +
		`"feeType":"receivable","amount":"10.00","ruleCode":"AR",` +
		`"order":{"buyer":"Zhang Wei","cost":4,"total":10}}`
	if got := f.Receiver.Deliveries(); got[0].Body != want && got[1].Body != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestFeesFollowTheirConditionsAndRoundExactly(t *testing.T) {
	f := start(t)
	f.savePlan(func(p *billing.Plan) { p.Fees[0].Condition, p.Webhook = "total > 0", nil })
	f.submit(sale("1", 1.005, 0))
	f.submit(sale("2", 0, 0))
	f.settle()
	f.want(billing.Succeeded, "AR00001 1.01 succeeded")
	if free := f.order("2"); free.FeeStatus != billing.Succeeded || len(free.Documents) > 0 {
		t.Errorf("an order with no fee became %+v", free)
	}
	f.wantIssued(1, 0)
	f.wantCounts(0, 0)
}

// withShopRule numbers payables by the order's shop and day.
func (f fixture) withShopRule() {
	f.must(f.CreateRules(f.t.Context(), "", ruletest.Rule("SHOP", codegen.Strict,
		codegen.BizField{Field: "shop", Pattern: "[X-Z]{2}"},
		ruletest.Date("yyyyMMdd"), ruletest.Sequence(2, codegen.Day))))
	f.savePlan(func(p *billing.Plan) {
		p.Fees[1].RuleCode, p.Fees[1].BizParams, p.Fees[1].BizDate = "SHOP", map[string]string{"shop": "shop"}, "day"
	})
}

func saleWith(members string) billing.Submission {
	s := sale("1", 10, 4)
	s.Data = append([]byte("{"+members+","), s.Data[1:]...)
	return s
}

func TestANumberTakesFieldsAndDateFromTheOrder(t *testing.T) {
	f := start(t)
	f.withShopRule()
	f.submit(saleWith(`"shop":"XY","day":"2026-01-31"`))
	f.settle()
	f.want(billing.Succeeded, "AR00001 10.00 succeeded", "XY2026013101 4.00 succeeded")
}

func TestNothingIsNumberedIfAnyFeeIsInvalid(t *testing.T) {
	for mention, prepare := range map[string]func(fixture) billing.Submission{
		"payable: condition": func(fixture) billing.Submission { return sale("1", 10, private) },
		"payable: bizParams.shop": func(f fixture) billing.Submission {
			f.withShopRule()
			return saleWith(`"shop":"` + private + `","day":"2026-01-31"`)
		},
		"payable: bizDate": func(f fixture) billing.Submission {
			f.withShopRule()
			return saleWith(`"shop":"XY","day":"` + private + `"`)
		},
		"disabled": func(f fixture) billing.Submission {
			f.editRule("AP", func(rule *codegen.Rule) { rule.Status = codegen.Disabled })
			return sale("1", 10, 4)
		},
	} {
		t.Run(mention, func(t *testing.T) {
			f := start(t)
			f.submit(prepare(f))
			f.settle()
			f.wantIssued(0, 0)
			f.wantReason(f.want(billing.Failed).Reason, mention)
			f.wantTask(task.Parked)
			f.wantCounts(0, 1)
		})
	}
}

func TestTwoFailingFeesAreBothRetried(t *testing.T) {
	f := start(t)
	f.Receiver.Answer(func(d workflowtest.Delivery) int {
		if d.Attempt > 1 {
			return http.StatusOK
		}
		return map[string]int{"AR00001": 500, "AP00001": 503}[d.Key]
	})
	f.submit(sale("1", 10, 4))
	f.runDue()
	order := f.want(billing.Failed, "AR00001 10.00 failed", "AP00001 4.00 failed")
	f.wantReason(order.Reason, "receivable: the webhook: answered HTTP 500", "payable: the webhook: answered HTTP 503")
	f.wantReason(order.Documents[0].Reason, "500")
	f.wantReason(order.Documents[1].Reason, "503")
	f.settle()
	if order := f.wantBilled(); order.Reason != "" {
		t.Errorf("the reason %q outlived the failure", order.Reason)
	}
	f.wantExactlyOnce(1, 1)
	f.wantCounts(4, 0)
}

func TestADocumentIsRetriedThreeTimesAndThenParked(t *testing.T) {
	f := start(t)
	f.Receiver.Answer(func(d workflowtest.Delivery) int { return map[string]int{"AP00001": 500}[d.Key] })
	f.submit(sale("1", 10, 4))
	f.settle()
	order := f.want(billing.Failed, "AR00001 10.00 succeeded", "AP00001 4.00 parked")
	f.wantCounts(1+4, 1)
	for _, reason := range []string{order.Reason, order.Documents[1].Reason, f.Alerts()[0].Reason} {
		f.wantReason(reason, "answered HTTP 500")
	}
	if failures := order.Documents[1].Failures; failures != 4 || f.wantTask(task.Parked).Attempts != 4 {
		t.Errorf("the document counts %d failures", failures)
	}

	f.must(f.ask(closePath, firstTask))
	f.want(billing.Failed, "AR00001 10.00 succeeded", "AP00001 4.00 closed")
	f.answer(http.StatusOK)
	f.must(f.ask(retryPath, firstTask))
	f.settle()
	f.wantBilled()
	f.wantExactlyOnce(1, 1)
	f.wantCounts(1+4+1, 1)
}

func TestARefusedFeeDoesNotCostAnotherItsRetries(t *testing.T) {
	f := start(t)
	f.Receiver.Answer(func(d workflowtest.Delivery) int {
		if d.Key == "AR00001" {
			return http.StatusBadRequest
		}
		return map[int]int{1: 500, 2: 429}[d.Attempt]
	})
	f.submit(sale("1", 10, 4))
	f.settle()
	f.want(billing.Failed, "AR00001 10.00 parked", "AP00001 4.00 succeeded")
	f.wantCounts(6, 1)
}

func TestAThrottledWebhookFailsNothing(t *testing.T) {
	f := start(t)
	f.answer(http.StatusTooManyRequests)
	f.submit(sale("1", 10, 4))
	for range 8 {
		f.runDue()
		f.Pass(time.Minute)
	}
	f.want(billing.Generating, "AR00001 10.00 issued", "AP00001 4.00 issued")
	f.answer(http.StatusOK)
	f.settle()
	f.wantBilled()
	f.wantCounts(18, 0)
}

func TestARetryUsesTheNewWebhookAndTheOldFees(t *testing.T) {
	f := start(t)
	f.SetSecret("", "wrong", "not the receiver's")
	f.savePlan(func(p *billing.Plan) { p.Webhook.Secret = "wrong" })
	f.submit(sale("1", 10, 4))
	f.settle()
	f.wantReason(f.want(billing.Failed, "AR00001 10.00 parked", "AP00001 4.00 parked").Reason, "401")
	f.savePlan(func(p *billing.Plan) { p.Fees = []billing.Fee{{FeeType: "other", Amount: "1", RuleCode: "AR"}} })
	f.must(f.ask(retryPath, firstTask))
	f.settle()
	f.wantBilled()
}

func TestAnOrderWhosePlanIsDeletedWaitsForANewOne(t *testing.T) {
	f := start(t)
	f.submit(sale("1", 10, 4))
	f.must(f.ask(workflowapi.DeletePlanPath+"?orderType=sale", nil))
	f.settle()
	f.wantReason(f.want(billing.Failed).Reason, "no plan")
	f.savePlan(func(*billing.Plan) {})
	f.must(f.ask(retryPath, firstTask))
	f.settle()
	f.wantBilled()
}

func TestAVoidedNumberIsNotDelivered(t *testing.T) {
	f := start(t)
	f.answer(http.StatusBadRequest)
	f.submit(sale("1", 10, 0))
	f.settle()
	f.must(f.Codes.Void(t.Context(), "AR", "AR00001", "cancelled"))
	f.answer(http.StatusOK)
	f.must(f.ask(retryPath, firstTask))
	f.settle()
	f.wantReason(f.want(billing.Failed, "AR00001 10.00 parked").Documents[0].Reason, "voided")
	f.wantCounts(1, 2)
}

func TestANumberVoidedBetweenAutomaticRetriesIsNotDelivered(t *testing.T) {
	for _, status := range []int{http.StatusServiceUnavailable, http.StatusTooManyRequests} {
		f := start(t)
		f.answer(status)
		f.submit(sale("1", 10, 0))
		f.runDue()
		f.must(f.Codes.Void(t.Context(), "AR", "AR00001", "cancelled"))
		f.answer(http.StatusOK)
		f.settle()
		f.wantReason(f.want(billing.Failed, "AR00001 10.00 parked").Documents[0].Reason, "voided")
		f.wantCounts(1, 1)
	}
}

func TestANumberWhoseReplyWasLostEndsOnItsDocument(t *testing.T) {
	lose := func() error { return errOutage }
	t.Run("parked", func(t *testing.T) {
		f := start(t)
		f.on(workflowtest.Invoke, true, `"action":"generate"`, lose)
		f.submit(sale("1", 10, 4))
		f.settle()
		f.want(billing.Failed, "AR00001 10.00 parked", "AP00001 4.00 parked")
		f.wantIssued(1, 1)
	})
	t.Run("closed during a long outage", func(t *testing.T) {
		f := start(t)
		f.on(workflowtest.Invoke, true, "idempotencyKey", lose)
		f.submit(sale("1", 10, 4))
		wait := func() {
			for range 20 {
				f.runDue()
				f.Pass(2 * time.Hour)
			}
		}
		wait()
		f.must(f.ask(closePath, firstTask))
		wait()
		f.want(billing.Failed, "unnumbered 10.00 closed", "unnumbered 4.00 closed")
		f.Intercept(nil)
		f.settle()
		f.want(billing.Failed, "AR00001 10.00 closed", "AP00001 4.00 closed")
		f.wantIssued(1, 1)
		f.wantCounts(0, 1)
	})
}
