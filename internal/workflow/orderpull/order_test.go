package orderpull_test

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/billing"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

// wantDelivered checks that the webhook has each order's latest revision, and one body for each key.
func (w *world) wantDelivered() {
	w.t.Helper()
	bodies := map[string]string{}
	for _, delivery := range w.Receiver.Deliveries() {
		if earlier, repeated := bodies[delivery.Key]; repeated && earlier != delivery.Body {
			w.t.Errorf("the key %s came with %s and with %s", delivery.Key, earlier, delivery.Body)
		} else if delivery.Accepted() {
			bodies[delivery.Key] = delivery.Body
		}
	}
	for _, order := range w.pulled() {
		var got orderpull.Order
		key := strings.TrimSuffix(fmt.Sprint(order.Number, ":", order.Revision), ":1")
		if err := json.Unmarshal([]byte(bodies[key]), &got); err != nil || got.OrderSummary != order {
			w.t.Fatalf("under %s the webhook has %q, want %+v", key, bodies[key], order)
		}
	}
}

func TestTheWebhookGetsEachRevision(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.settings.Webhook = w.Webhook(w.tenant)
		w.save()
		w.settle()
		w.Pass(4 * time.Minute)
		id := w.shop.Place(shoptest.Order{BuyerName: "<张\u2028\"无忌\">"}).ID
		w.Pass(2 * time.Minute)
		w.settle()
		details := w.shop.Calls(shoptest.Detail)
		w.pull()
		equal(t, "details after the overlap listed it again", w.shop.Calls(shoptest.Detail), details)
		w.edit(id)
		w.pull()
		w.wantDelivered()
		var got []string
		for _, delivery := range w.Receiver.Deliveries() {
			got = append(got, delivery.Key, gjson.Get(delivery.Body, "data.total").Str)
		}
		equal(t, "deliveries", got, []string{"ORD00001", "19.90", "ORD00001:2", "19.91"})
	})
}

func TestAnOlderVersionNeverReplacesANewer(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		old, _ := w.shop.Order(w.place(1, 1)[0])
		w.save()
		w.settle()
		w.edit(old.ID)
		w.pull()
		newer := w.order(old.ID)

		// A replica that is behind answers a backfill.
		w.shop.Edit(old.ID, old.Modified, func(o *shoptest.Order) { o.Lines = old.Lines })
		w.backfill(orderpull.Backfill{Shop: "main", OrderIDs: []string{old.ID}})
		w.backfill(orderpull.Backfill{From: rowstore.At(old.Modified)})
		equal(t, "the order", w.order(old.ID), newer)
	})
}

func TestADetailThatLagsItsListIsFetchedAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, taobao, 1)
	old, _ := w.shop.Order(w.place(1, 1)[0])
	w.save(noOverlap)
	w.settle()
	editedAt := w.Now()
	w.edit(old.ID)
	lag := sync.OnceFunc(func() {
		w.shop.Edit(old.ID, old.Modified, func(o *shoptest.Order) { o.Lines[0].UnitCents-- })
	})
	w.shop.SetHook(func(request shoptest.Request) shoptest.Fault {
		if request.Kind == shoptest.Detail {
			lag()
		}
		return shoptest.NoFault
	})
	w.Pass(period)
	w.runDue()
	w.shop.Edit(old.ID, editedAt, func(o *shoptest.Order) { o.Lines[0].UnitCents++ })
	w.pull()
	w.wantAll()
}

func TestASecondEditWithinOneSecondIsFound(t *testing.T) {
	onEachPlatform(t, func(_ *testing.T, w *world) {
		id := w.place(1, 1)[0]
		w.edit(id)
		w.save()
		w.settle()
		w.edit(id)
		w.pull()
		w.wantAll()
	})
}

func TestAChangeOfRuleGivesNoSecondNumber(t *testing.T) {
	t.Parallel()
	for _, deleted := range []bool{false, true} {
		w := newWorld(t, woocommerce, 1)
		w.must(w.CreateRules(t.Context(), w.tenant, numbered("NEW")))
		id := w.place(1, 1)[0]
		w.save()
		w.Intercept(func(_ context.Context, call workflowtest.Call) error {
			if call.Operation == workflowtest.Invoke && call.Applied {
				return workflowtest.ErrKilled
			}
			return nil
		})
		w.runDue()
		w.Intercept(nil)
		equal(t, "the number, taken but not stored", w.order(id).Number, "")

		w.save(func(s *orderpull.Stream) { s.RuleCode = "NEW" })
		if deleted {
			w.deleteRule(rule)
		}
		w.backfill(orderpull.Backfill{Shop: "main", OrderIDs: []string{id}})
		w.wantAll()
		next := w.placeNow(1, 1)[0]
		w.pull()
		equal(t, "the new rule's first number", w.order(next).Number, "NEW00001")
	}
}

func (w *world) deleteRule(code string) {
	codes, err := w.Codes.ForTenant(w.tenant)
	w.must(err)
	found, err := codes.RuleByCode(w.t.Context(), code)
	w.must(err)
	w.must(codes.DeleteRule(w.t.Context(), found.ID))
}

func TestAnEditToAShopLeavesItsTasksAlone(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.must(w.CreateRules(t.Context(), w.tenant, numbered("NEW")))
		w.place(7, 1)
		w.save()
		w.scan()
		w.settings.Webhook = w.Webhook(w.tenant)
		w.save(func(s *orderpull.Stream) { s.RuleCode = "NEW" })
		w.settle()
		w.wantAll()
		equal(t, "deliveries", len(w.Receiver.Deliveries()), 0)
	})
}

func TestARetryTakesTheFixedSettings(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.must(w.CreateRules(t.Context(), w.tenant, numbered("NEW")))
		w.place(3, 1)
		w.settings.BaseURL += "/mistyped"
		w.save()
		w.settle()
		w.settings.BaseURL = w.shop.URL
		w.save()
		w.deleteRule(rule)
		w.retry(w.parked(1)...)
		equal(t, "failures", w.counts().Failed, map[failure.Cause]int{failure.Numbering: 3})

		w.save(func(s *orderpull.Stream) { s.RuleCode = "NEW" })
		w.retry(w.parked(3)...)
		w.wantLatest()
		w.wantGapless("NEW", w.pulled())
	})
}

func TestOrdersFeedBilling(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		ctx := t.Context()
		bills, err := w.Deploy(billing.New(w.Host, w.Generator, w.Sender, 0).API())
		w.must(err)
		w.must(w.CreateRules(ctx, w.tenant, numbered("AR")))
		_, err = workflowtest.Ask[billing.Plan](ctx, bills, w.tenant, workflowapi.SavePlanPath, billing.Plan{
			OrderType: "SALE", Fees: []billing.Fee{{FeeType: "RECEIVABLE", Amount: "total", RuleCode: "AR"}},
		})
		w.must(err)
		w.functions = append(w.functions, bills)
		documents := func() (got []string) {
			page, err := workflowtest.Ask[rowstore.Page[billing.Document]](
				ctx, bills, w.tenant, workflowapi.PageDocumentsPath, nil)
			w.must(err)
			for _, document := range page.List {
				got = append(got, fmt.Sprintf("%s %s %s %s",
					document.Number, document.OrderNo, document.Amount, document.Status))
			}
			return got
		}

		w.place(1, 1)
		recent := w.Now().Add(-10 * time.Minute)
		paid := w.shop.Place(shoptest.Order{Created: recent})
		unpaid := w.shop.Place(shoptest.Order{Created: recent, Status: shoptest.Unpaid})
		// A webhook that is down must not hold billing up.
		w.settings.Webhook = w.Webhook(w.tenant)
		w.Receiver.Answer(func(workflowtest.Delivery) int { return http.StatusBadRequest })
		w.save(func(s *orderpull.Stream) {
			s.Billing = &orderpull.Feed{OrderType: "SALE", Statuses: []string{"paid"}, CreatedFrom: rowstore.At(recent)}
		})
		w.settle()
		w.settle()
		first := "AR00001 " + w.order(paid.ID).Number + " 19.90 succeeded"
		equal(t, "documents", documents(), []string{first})

		w.edit(paid.ID)
		w.shop.Edit(unpaid.ID, time.Time{}, func(o *shoptest.Order) { o.Status = shoptest.Paid })
		w.pull()
		w.settle()
		equal(t, "documents", documents(), []string{"AR00002 " + w.order(unpaid.ID).Number + " 19.90 succeeded", first})

		w.functions[0], err = w.Deploy(orderpull.New(w.Host, w.Generator, w.Sender, false).API())
		w.must(err)
		w.refuses(workflowapi.SaveShopPath, w.settings, codegen.ErrBadRequest, "billing workflow is off")
	})
}

func TestAnOrderThatBillingRefusesIsParkedWithTheReason(t *testing.T) {
	t.Parallel()
	w := newWorld(t, woocommerce, 1)
	plans := billing.New(w.Host, w.Generator, w.Sender, 0)
	_, err := plans.SavePlan(t.Context(), w.tenant, "", billing.Plan{
		OrderType: "SALE", Fees: []billing.Fee{{FeeType: "RECEIVABLE", Amount: "total", RuleCode: rule}},
	})
	w.must(err)
	w.save(func(s *orderpull.Stream) { s.Billing = &orderpull.Feed{OrderType: "SALE", Statuses: []string{"paid"}} })
	w.must(plans.DeletePlan(t.Context(), w.tenant, "SALE"))
	w.place(1, 1)
	w.settle()
	last := w.parked(1)[0].LastError()
	equal(t, "the cause", last.Cause, failure.Refused)
	equal(t, "the reason", last.Reason,
		`billing refused the order: orderType: no plan has the orderType "SALE", in that letter case; save one first`)
}
