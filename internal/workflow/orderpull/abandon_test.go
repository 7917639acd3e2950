package orderpull_test

import (
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

// closeAfter has the platform fail some requests of a message, and closes the task that this parks.
func (w *world) closeAfter(m orderpull.Message, fault shoptest.Fault, fails func(shoptest.Request) bool) task.Task {
	w.t.Helper()
	w.shop.SetHook(func(request shoptest.Request) shoptest.Fault {
		if fails(request) {
			return fault
		}
		return shoptest.NoFault
	})
	w.ship(m)
	w.shop.SetHook(nil)
	choice := task.Choice{ID: w.parked(1)[0].ID, Reason: "given up"}
	return w.ask[task.Task](workflowapi.OrderPull.CloseTaskPath(), choice)
}

func TestAClosedShipment(t *testing.T) {
	t.Parallel()
	for stage, kind := range map[string]shoptest.Kind{"held": shoptest.Detail, "planned": shoptest.Ship} {
		for _, then := range []string{"retried", "corrected", "corrected and retried", "sent by another"} {
			t.Run(stage+" and "+then, func(t *testing.T) {
				w := newShipper(t, taobao, orderpull.OrderLevel, orderpull.Immediately)
				id := w.sell("TEA*1")
				m := message(id, "A", "T1")
				closed := w.closeAfter(m, shoptest.Refuse, func(r shoptest.Request) bool { return r.Kind == kind })
				w.ship(m)
				w.wantShipped(id)
				equal(t, "counts", w.counts(), orderpull.Counts{})

				want := "T2"
				switch then {
				case "retried":
					want = "T1"
				case "sent by another":
					w.ship(message(id, "B", "T2"))
				default:
					w.ship(message(id, "A", "T2"))
				}
				if strings.HasSuffix(then, "retried") {
					w.retry(closed)
				}
				w.wantShipped(id, want)
				equal(t, "counts", w.counts(), orderpull.Counts{})
			})
		}
	}
}

func TestTheAbandonedPartOfAMessageCanBeSentByAnother(t *testing.T) {
	t.Parallel()
	w := newShipper(t, taobao, orderpull.ItemLevel, orderpull.Immediately)
	id := w.sell("TEA*1 RICE*1")
	isBad := func(r shoptest.Request) bool { return r.Params.Get("out_sid") == "BAD" }
	closed := w.closeAfter(message(id, "A", "T1 TEA*1", "BAD RICE*1"), shoptest.Refuse, isBad)
	w.ship(message(id, "B", "T2 RICE*1"))
	w.retry(closed)
	w.wantShipped(id, "T1 TEA", "T2 RICE")
	if reason := w.parked(1)[0].LastError().Reason; !strings.Contains(reason, "taken over") {
		t.Errorf("the retry failed with %q", reason)
	}
}

func TestASendInDoubtKeepsItsLinesWhenClosed(t *testing.T) {
	t.Parallel()
	w := newShipper(t, taobao, orderpull.OrderLevel, orderpull.Immediately)
	id := w.sell("TEA*1")
	notDetail := func(r shoptest.Request) bool { return r.Kind != shoptest.Detail }
	closed := w.closeAfter(message(id, "A", "T1"), shoptest.DropReply, notDetail)
	w.refuses(workflowapi.SubmitShipmentPath, message(id, "A", "T2"), codegen.ErrKeyReused)
	w.ship(message(id, "B", "T2"))
	w.retry(closed)
	w.wantShipped(id, "T1")
	equal(t, "the send", w.shipment(id).Sends[0].State, orderpull.Sent)
}
