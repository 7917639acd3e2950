package orderpull_test

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	rule = "ORD"
	// period is longer than a stream's default interval and delay together.
	period = 7 * time.Minute
)

type platform func(shoptest.Options) *shoptest.Shop

var (
	taobao      platform = shoptest.NewTaobao
	woocommerce platform = shoptest.NewWooCommerce
	platforms            = map[string]platform{"taobao": taobao, "woocommerce": woocommerce}
)

// world is a tenant with one shop, which is not saved until [world.save].
type world struct {
	*workflowtest.Rig
	t        *testing.T
	tenant   string
	shop     *shoptest.Shop
	settings orderpull.Settings
	// functions stand for separate processes, each with its own caches.
	functions []*workflowtest.Function
}

func span(d time.Duration) *strictjson.Duration { return new(strictjson.Duration(d)) }

func numbered(code string) codegen.Rule {
	return ruletest.Rule(code, codegen.Strict, ruletest.Text(code), ruletest.Ranged(5, 1, 99999))
}

func newTenant(t *testing.T) *world {
	w := &world{Rig: workflowtest.Start(t), t: t, tenant: "acme"}
	watch(t, w.Rig)
	w.must(w.CreateRules(t.Context(), w.tenant, numbered(rule)))
	w.deploy()
	return w
}

// newWorld's shop is not in UTC, and orders its ties anew for each request.
func newWorld(t *testing.T, start platform, seed uint64) *world {
	w := newTenant(t)
	w.open("main", start, seed)
	return w
}

func onEachPlatform(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	for name, start := range platforms {
		t.Run(name, func(t *testing.T) { test(t, newWorld(t, start, 1)) })
	}
}

func (w *world) open(name string, start platform, seed uint64) {
	zone, err := time.LoadLocation("Asia/Kathmandu")
	w.must(err)
	w.shop = start(shoptest.Options{Now: w.Now, Seed: seed, Zone: zone, ShuffleTies: true})
	w.t.Cleanup(w.shop.Close)
	w.settings = orderpull.Settings{
		Shop: name, Connector: jsontext.Value(strconv.Quote(w.shop.Preset)),
		BaseURL: w.shop.URL, Params: w.shop.Params(),
		Credentials: name, CallsPerSecond: 10_000,
		Streams: map[string]orderpull.Stream{"orders": {RuleCode: rule, PageSize: 5, History: span(48 * time.Hour)}},
	}
	w.setCredentials(w.shop.Credentials())
}

// neighbour is another shop on the same workers.
func (w *world) neighbour(tenant, name string, start platform) *world {
	other := *w
	other.tenant = tenant
	if tenant != w.tenant {
		w.must(w.CreateRules(w.t.Context(), tenant, numbered(rule)))
	}
	other.open(name, start, 2)
	return &other
}

func (w *world) deploy() *orderpull.Service {
	service := orderpull.New(w.Host, w.Generator, w.Sender, true)
	service.SetSleep(func(context.Context, time.Duration) error {
		runtime.Gosched()
		return nil
	})
	function, err := w.Deploy(service.API())
	w.must(err)
	w.functions = append(w.functions, function)
	return service
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) setCredentials(credentials map[string]string) {
	secret, err := json.Marshal(credentials)
	w.must(err)
	w.SetSecret(w.tenant, w.settings.Credentials, string(secret))
}

func (w *world) try[T any](target string, body any) (T, error) {
	return workflowtest.Ask[T](w.t.Context(), w.functions[0], w.tenant, target, body)
}

func (w *world) ask[T any](target string, body any) T {
	w.t.Helper()
	data, err := w.try[T](target, body)
	w.must(err)
	return data
}

func (w *world) refuses(target string, body any, want codegen.ErrorCode, mentions ...string) {
	w.t.Helper()
	_, err := w.try[jsontext.Value](target, body)
	ruletest.WantError(w.t, err, want, mentions...)
}

func (w *world) forShop(path string) string { return path + "?shop=" + w.settings.Shop }

// save stores the shop, after any changes to its stream of orders.
func (w *world) save(changes ...func(*orderpull.Stream)) orderpull.Shop {
	w.t.Helper()
	stream := w.settings.Streams["orders"]
	for _, change := range changes {
		change(&stream)
	}
	w.settings.Streams["orders"] = stream
	return w.ask[orderpull.Shop](workflowapi.SaveShopPath, w.settings)
}

// place adds orders that were created about an hour ago. Each group of ties orders
// shares one second.
func (w *world) place(count, ties int) (ids []string) {
	for i := range count {
		created := w.Now().Add(-time.Hour + time.Duration(i/ties)*time.Second)
		ids = append(ids, w.shop.Place(shoptest.Order{Created: created}).ID)
	}
	return ids
}

// placeNow adds orders that only the next window holds.
func (w *world) placeNow(count, ties int) (ids []string) {
	for i := range count {
		if i%ties == 0 {
			w.Pass(time.Second)
		}
		ids = append(ids, w.shop.Place(shoptest.Order{}).ID)
	}
	return ids
}

// edit changes an order's total.
func (w *world) edit(id string) {
	w.shop.Edit(id, time.Time{}, func(o *shoptest.Order) { o.Lines[0].UnitCents++ })
}

// runDue has every process tick at once.
func (w *world) runDue() {
	w.t.Helper()
	var ticks sync.WaitGroup
	errs := make([]error, len(w.functions))
	for i, function := range w.functions {
		ticks.Go(func() { errs[i] = function.RunDue(w.t.Context()) })
	}
	ticks.Wait()
	w.must(errors.Join(errs...))
}

func (w *world) settle() {
	w.t.Helper()
	w.runDue()
	w.must(w.functions[0].Settle(w.t.Context()))
}

// pull runs the next window to its end.
func (w *world) pull() {
	w.t.Helper()
	w.Pass(period)
	w.settle()
}

// scan creates the windows that are due, and runs none.
func (w *world) scan() {
	payload, err := json.Marshal(task.FirstRound(task.New, time.Minute))
	w.must(err)
	_, err = w.functions[0].Step(w.t.Context(), payload)
	w.must(err)
}

// killAt is like [workflowtest.Rig.KillAt], but does not count reads. A kill at a read
// has the same effect as one just before the next write or call.
func (w *world) killAt(n int) (killed func() bool) {
	var moments atomic.Int64
	w.Intercept(func(_ context.Context, call workflowtest.Call) error {
		if call.Operation != "GetItem" && call.Operation != "Query" && moments.Add(1) == int64(n) {
			return workflowtest.ErrKilled
		}
		return nil
	})
	return func() bool { return moments.Load() >= int64(n) }
}

// atEveryMoment repeats a scenario, with its worker killed later each time, until the
// scenario ends before the kill.
func atEveryMoment(t *testing.T, scenario func(t *testing.T, moment int) (killed bool)) {
	moment := 1
	for killed := true; killed && !t.Failed(); moment += scaled(1, 7) {
		t.Run(strconv.Itoa(moment), func(t *testing.T) { killed = scenario(t, moment) })
	}
	if moment < 10 {
		t.Errorf("the scenario ended at moment %d", moment)
	}
}

// scaled chooses a size by the -short flag.
func scaled(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

// failFirst makes the shop answer the next few requests of a kind with a fault.
func (w *world) failFirst(kind shoptest.Kind, times int64, fault shoptest.Fault) {
	var seen atomic.Int64
	w.shop.SetHook(func(request shoptest.Request) shoptest.Fault {
		if request.Kind == kind && seen.Add(1) <= times {
			return fault
		}
		return shoptest.NoFault
	})
}

func (w *world) all[T any](target string) (list []T) {
	w.t.Helper()
	for cursor := ""; ; {
		page := w.ask[rowstore.Page[T]](target+"&limit=100&cursor="+cursor, nil)
		list, cursor = append(list, page.List...), page.Cursor
		if cursor == "" {
			return list
		}
	}
}

func (w *world) tasks(state task.State) []task.Task {
	return w.all[task.Task](workflowapi.OrderPull.PageTasksPath() + "?state=" + string(state))
}

func (w *world) parked(want int) []task.Task {
	w.t.Helper()
	parked := w.tasks(task.Parked)
	if len(parked) != want {
		w.t.Fatalf("%d tasks are parked, want %d: %v", len(parked), want, w.Alerts())
	}
	return parked
}

func (w *world) retry(tasks ...task.Task) {
	w.t.Helper()
	for _, each := range tasks {
		w.ask[task.Task](workflowapi.OrderPull.RetryTaskPath(), task.Choice{ID: each.ID})
	}
	w.settle()
}

func (w *world) pulled() []orderpull.OrderSummary {
	return w.all[orderpull.OrderSummary](w.forShop(workflowapi.PagePulledOrdersPath) + "&type=orders")
}

func (w *world) order(id string) orderpull.Order {
	w.t.Helper()
	return w.ask[orderpull.Order](w.forShop(workflowapi.GetPulledOrderPath)+"&orderId="+id, nil)
}

func (w *world) cursor() orderpull.Cursor {
	return w.ask[orderpull.Shop](w.forShop(workflowapi.GetShopPath), nil).Cursors["orders"]
}

func (w *world) counts() orderpull.Counts {
	return w.ask[orderpull.Counts](w.forShop(workflowapi.ShopCountsPath), nil)
}

// wantLatest checks that each of the shop's orders has been pulled in its latest version.
func (w *world) wantLatest() {
	w.t.Helper()
	for _, there := range w.shop.Orders() {
		here, err := w.try[orderpull.Order](w.forShop(workflowapi.GetPulledOrderPath)+"&orderId="+there.ID, nil)
		if err != nil {
			w.t.Fatalf("order %s is lost: %v", there.ID, err)
		}
		total := gjson.GetBytes(here.Data, "total").Str
		if here.Modified != rowstore.At(there.Modified) || total != there.Total() || here.Number == "" {
			w.t.Fatalf("got %+v with the total %s, want %+v", here.OrderSummary, total, there)
		}
	}
}

// wantGapless checks that the rule has issued these orders' numbers, and no others.
func (w *world) wantGapless(ruleCode string, orders []orderpull.OrderSummary) {
	w.t.Helper()
	slices.SortFunc(orders, func(a, b orderpull.OrderSummary) int { return cmp.Compare(a.Number, b.Number) })
	for i, order := range orders {
		if want := fmt.Sprintf("%s%05d", ruleCode, i+1); order.Number != want {
			w.t.Fatalf("got %+v, want the number %s", order, want)
		}
	}
	codes, err := w.Codes.ForTenant(w.tenant)
	w.must(err)
	first, err := codes.Lookup(w.t.Context(), ruleCode, "pull/"+orders[0].Shop+"/"+orders[0].Type+"/"+orders[0].OrderID)
	w.must(err)
	audit, err := codes.Audit(w.t.Context(), ruleCode, first.ResetKey, "")
	if err != nil || int(audit.Issued) != len(orders) || audit.Unaccounted != 0 {
		w.t.Fatalf("the audit of %d orders is %+v (%v)", len(orders), audit.Tally, err)
	}
}

// wantAll checks the workflow's promise: every order is up to date, and numbered without gaps.
func (w *world) wantAll() {
	w.t.Helper()
	w.wantLatest()
	w.wantGapless(rule, w.pulled())
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
