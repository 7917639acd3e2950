package cli

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/workflow/task"
)

type shopStack struct {
	stack
	shop     *shoptest.Shop
	order    shoptest.Order
	shopYAML string
}

func newShopStack(t *testing.T) shopStack {
	s := shopStack{stack: newStack(t, pullWorkflow)}
	s.shop = shoptest.NewTaobao(shoptest.Options{Now: s.Now})
	t.Cleanup(s.shop.Close)
	credentials, err := json.Marshal(s.shop.Credentials())
	s.must(err)
	s.SetSecret("", "tmall", string(credentials))
	s.order = s.shop.Place(shoptest.Order{Created: s.Now().Add(-time.Hour)})
	s.shopYAML = fmt.Sprintf(`shop: tmall
connector: taobao
baseUrl: %s
credentials: tmall
callsPerSecond: 5000
streams:
  orders: {ruleCode: N, pageSize: 50, details: true, history: 2d}
shipping: {level: order}
`, s.shop.URL)
	return s
}

func (s shopStack) pull() {
	s.Helper()
	s.run(exitOK, "pull apply", s.file("shop.yaml", s.shopYAML)).says("saved tmall")
	s.run(exitOK, "pull shops").says("tmall taobao active orders: not begun")
	s.settle()
}

func TestTestingAShop(t *testing.T) {
	s := newShopStack(t)
	file := s.file("shop.yaml", s.shopYAML)
	out := s.run(exitOK, "pull test --order "+s.order.ID+" --file", file)
	out.says("> POST "+s.shop.URL, "[hidden]", "< 200", "Mapped 1", `"id": "`+s.order.ID)
	if strings.Contains(out.stdout, shoptest.SecretMark) {
		t.Errorf("a secret shows in %s", out.stdout)
	}
	s.run(exitOK, "pull shops --json").lists(0)
	s.run(exitRefused, "pull test -f", s.file("shop.yaml", s.shopYAML+"pasued: true")).
		says("shop.yaml:9: tmall: pasued is an unknown field")
	s.run(exitFailed, "pull test other -f", file).says("0 shops")
	s.run(exitFailed, "pull test").says("give SHOP or --file")

	s.pull()
	s.run(exitOK, "pull test tmall").says("Mapped 1 of the 1")
	s.shop.SetHook(func(shoptest.Request) shoptest.Fault { return shoptest.Refuse })
	s.run(exitAnswerNo, "pull test tmall --json").says(`"exchanges"`, "the test found problems")
}

func TestAShopAndItsPresetRoundTrip(t *testing.T) {
	s := newShopStack(t)
	s.pull()
	preset := strings.ReplaceAll("\n"+s.run(exitOK, "pull preset taobao").stdout, "\n", "\n  ")
	s.run(exitOK, "pull apply", s.file("own.yaml", strings.Replace(s.shopYAML, " taobao", preset, 1)))
	saved := s.file("saved.yaml", s.run(exitOK, "pull shop tmall").stdout)
	s.run(exitOK, "pull apply", saved).says("saved tmall, version 3")
	s.run(exitOK, "pull apply", saved).says("unchanged tmall, version 3")
	s.run(exitOK, "pull test tmall").says("Mapped 1")
	s.run(exitOK, "pull shops").says("its own active orders: 2026-07-1", "behind")
	s.run(exitOK, "pull counts tmall").says("pulled orders 1 in flight 0 failed 0")
	s.run(exitOK, "pull orders tmall").says("N202607150001 orders " + s.order.ID)
	s.run(exitOK, "pull order tmall", s.order.ID).says("NUMBER N202607150001", "data:")
}

func TestBackfillIsQueuedOnce(t *testing.T) {
	s := newShopStack(t)
	s.pull()
	const line = "pull backfill --from 2026-07-10 --to 2026-07-11 --time-zone Asia/Shanghai --by created"
	s.loseReplies(unsettledAttempts)
	_, key, _ := strings.Cut(s.run(exitUnavailable, line).stderr, "--key ")
	id := strings.TrimSpace(s.run(exitOK, line+" --key", strings.Fields(key)[0]).stdout)
	s.run(exitOK, "pull tasks --state pending --shop tmall --json").lists(1)
	from := time.Date(2026, 7, 9, 16, 0, 0, 0, time.UTC)
	s.run(exitOK, "pull task", id).
		says(fmt.Sprintf(`"from": %d, "to": %d`, from.UnixMilli(), from.AddDate(0, 0, 2).UnixMilli()))

	s.run(exitOK, "pull backfill tmall --order 1 --order 2").says("detail/tmall/orders/")
	s.settle()
	s.run(exitOK, "pull retry --parked --shop other --json").lists(0)
	s.run(exitOK, "pull retry --parked --shop tmall --json").lists(2)
	s.run(exitFailed, "pull backfill tmall").says("give either")
	s.run(exitFailed, "pull backfill --from 2026-07-10", "").says("an argument is empty")
	s.run(exitFailed, "pull backfill --from 10/07/2026").says("must be like")
}

func TestMomentsAsTheyAreTyped(t *testing.T) {
	want := time.Date(2026, 7, 15, 0, 30, 0, 0, time.UTC).UnixMilli()
	texts := []string{"2026-07-15 08:30", "2026-07-15T08:30:00", "2026-07-15T00:30:00Z", "2026-07-15 02:30:00 +02:00"}
	for _, text := range texts {
		if got, err := parseMoment("--to", text, time.FixedZone("", 8*60*60), 1); err != nil || got != want {
			t.Errorf("%s is %d (%v), want %d", text, got, err, want)
		}
	}
}

func TestShipAndChangeTheTrackingNumber(t *testing.T) {
	s := newShopStack(t)
	s.pull()
	message := fmt.Sprintf("shop: tmall\norderId: %s\ninternalOrder: 1\n"+
		"carrier: SF\nparcels: [{trackingNo: 0012345678901234567890}]\n", s.order.ID)
	s.run(exitRefused, "pull ship", s.file("s.yaml", "shop: tmall\n---\n"+message)).
		says("s.yaml:1: orderId is required", "ship/tmall/")
	s.settle()
	s.run(exitOK, "pull shipment tmall", s.order.ID).says("SF 0012345678901234567890 order sent")

	change := "pull action tmall changeTracking -p carrier=SF -p trackingNo=0012345678901234567890 " +
		"-p newTrackingNo=B --key k -p orderId=" + s.order.ID
	s.run(exitOK, change).says("STATE pending")
	s.run(exitUnavailable, change+" --wait 1ms").says("--key k")
	s.around(func(w http.ResponseWriter, r *http.Request) {
		s.routes.ServeHTTP(w, r)
		if err := s.function.Tick(r.Context(), task.New); err != nil {
			t.Error(err)
		}
	})
	s.run(exitOK, "pull action tmall --key k --wait 1m").says("STATE done", "result:")
	if got := s.shop.Shipments(); len(got) != 1 || got[0].TrackingNo != "B" {
		t.Errorf("the shop has %+v", got)
	}
	s.shop.SetHook(func(shoptest.Request) shoptest.Fault { return shoptest.Refuse })
	input := s.file("input.yaml", "{orderId: "+s.order.ID+", carrier: SF, trackingNo: B, newTrackingNo: C}")
	s.run(exitAnswerNo, "pull action tmall changeTracking --wait 1m", input).says("task is parked: refused")
	s.run(exitFailed, "pull action tmall").says("give ACTION")
}
