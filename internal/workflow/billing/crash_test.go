package billing_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/billing"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

var seed = flag.Uint64("seed", 1, "chooses the faults of TestManyOrdersAreBilledExactlyOnce")

func kill() error { return workflowtest.ErrKilled }

func TestAFaultAtAnyMomentOfAnOrdersLife(t *testing.T) {
	for name, fault := range map[string]error{"killed": workflowtest.ErrKilled, "failed": errOutage} {
		t.Run(name, func(t *testing.T) {
			atEachMoment(t, func(f fixture, interrupt func(func(), func() error)) {
				f.Receiver.Answer(func(d workflowtest.Delivery) int { return map[int]int{1: 500}[d.Attempt] })
				interrupt(func() {
					for f.ask(workflowapi.SubmitOrderPath, sale("1", 10, 4)) != nil {
						f.Pass(time.Second)
					}
					f.Pass(delay)
					f.tick()
					f.Pass(2 * workflowtest.FirstRetry)
					_ = f.Tick(f.t.Context(), task.Retries)
				}, func() error { return fault })
				f.settle()
				f.wantBilled()
				f.wantExactlyOnce(1, 1)
			})
		})
	}
}

func TestACrashAtAnyMomentOfParkingAndClosing(t *testing.T) {
	atEachMoment(t, func(f fixture, interrupt func(func(), func() error)) {
		f.answer(http.StatusBadRequest)
		f.submit(sale("1", 10, 4))
		interrupt(func() {
			f.tick()
			_ = f.ask(closePath, firstTask)
		}, kill)
		f.settle()
		f.must(f.ask(closePath, firstTask))
		f.wantReason(f.want(billing.Failed, "AR00001 10.00 closed", "AP00001 4.00 closed").Reason, "400")
		f.wantIssued(1, 1)
	})
}

// overtake lets a stalled worker's lease expire, and has others finish the task.
func (f fixture) overtake(then func() error) func() error {
	return func() error {
		f.Intercept(nil)
		f.Pass(task.Lease)
		if err := f.Settle(f.t.Context()); err != nil {
			f.t.Error(err)
		}
		if err := then(); err != nil {
			f.t.Error(err)
		}
		return nil
	}
}

func TestAWorkerThatWakesAtAnyMomentUndoesNothing(t *testing.T) {
	t.Run("billed", func(t *testing.T) {
		atEachMoment(t, func(f fixture, interrupt func(func(), func() error)) {
			f.submit(sale("1", 10, 4))
			interrupt(f.tick, f.overtake(func() error { f.answer(http.StatusInternalServerError); return nil }))
			f.settle()
			f.wantBilled()
			f.wantExactlyOnce(1, 1)
		})
	})
	t.Run("closed", func(t *testing.T) {
		atEachMoment(t, func(f fixture, interrupt func(func(), func() error)) {
			f.answer(http.StatusBadRequest)
			f.submit(sale("1", 10, 0))
			interrupt(f.tick, f.overtake(func() error {
				defer f.answer(http.StatusInternalServerError)
				return f.ask(closePath, firstTask)
			}))
			f.settle()
			f.wantTask(task.Closed)
			f.wantReason(f.want(billing.Failed, "AR00001 10.00 closed").Reason, "400")
		})
	})
}

func TestAWorkerThatWakesAfterTheCloseLeavesNoNumberWithoutADocument(t *testing.T) {
	for stalledAt, documents := range map[string][]string{
		`"action":"check"`:    nil,
		`"action":"generate"`: {"AR00001 10.00 closed"},
	} {
		f := start(t)
		f.submit(sale("1", 10, 0))
		f.on(workflowtest.Invoke, false, stalledAt, func() error {
			f.Intercept(nil)
			if err := f.ask(workflowapi.DeletePlanPath+"?orderType=sale", nil); err != nil {
				t.Error(err)
			}
			return f.overtake(func() error { return f.ask(closePath, firstTask) })()
		})
		f.settle()
		f.want(billing.Failed, documents...)
		f.wantIssued(len(documents))
		f.wantCounts(0, 1)
	}
}

// faultInjector kills workers and fails calls at random. It counts each kind of call
// separately, so that rare kinds are hit too.
type faultInjector struct {
	mu     sync.Mutex
	random *rand.Rand
	// countdown holds, for each kind of call, how many more pass before the next kill.
	countdown, kills map[string]int
	spacing          int
}

func (in *faultInjector) decide(_ context.Context, call workflowtest.Call) error {
	row, _, _ := strings.Cut(call.Item.Key.Partition, "#")
	kind := fmt.Sprint(call.Operation, " ", row, " ", call.Applied)
	in.mu.Lock()
	defer in.mu.Unlock()
	in.countdown[kind]--
	if in.countdown[kind] < 0 {
		in.kills[kind]++
		in.countdown[kind] = in.random.IntN(2 * in.spacing)
		return workflowtest.ErrKilled
	}
	if call.Operation != "Query" && in.random.IntN(1000) == 0 {
		return errOutage
	}
	return nil
}

func TestManyOrdersAreBilledExactlyOnce(t *testing.T) {
	orders := 10_000
	if testing.Short() {
		orders = 1000
	}
	t.Log("seed", *seed)
	f, random := start(t), rand.New(rand.NewPCG(*seed, 0))
	var submissions []billing.Submission
	payables := 0
	for i := range orders {
		cost := random.IntN(3)
		payables += min(cost, 1)
		submissions = append(submissions, sale(fmt.Sprint(i), i, cost))
	}

	f.Table.Lag = 200
	f.Receiver.Answer(workflowtest.Flaky(*seed, 10))
	injector := &faultInjector{
		random:    random,
		countdown: map[string]int{},
		kills:     map[string]int{},
		spacing:   max(orders/20, 120),
	}
	overlappingTicks := func() {
		var ticks sync.WaitGroup
		for _, queue := range []task.Queue{task.New, task.New, task.New, task.Retries, task.Retries} {
			ticks.Go(func() {
				if err := f.Tick(t.Context(), queue); err != nil {
					t.Error(err)
				}
			})
		}
		// Leases expire under workers that are still alive.
		ticks.Go(func() { f.Pass(task.Lease) })
		ticks.Wait()
	}
	for batch := range slices.Chunk(submissions, orders/10) {
		f.Intercept(nil)
		f.must(f.ask(workflowapi.SubmitOrdersPath, billing.Batch{Orders: batch}))
		f.Intercept(injector.decide)
		f.Pass(delay)
		overlappingTicks()
	}
	for queued := true; queued; _, queued = f.NextDue() {
		f.runDue()
		f.Pass(4 * workflowtest.FirstRetry)
		overlappingTicks()
	}
	f.Intercept(nil)
	f.Receiver.Answer(nil)
	f.settle()

	// A few orders fail four times, or lose ten workers, and a person retries them.
	parked := f.list[task.Task](workflowapi.Billing.PageTasksPath() + "?state=parked")
	for _, stuck := range parked {
		alerted := slices.ContainsFunc(f.Alerts(), func(alert task.Alert) bool { return alert.TaskID == stuck.ID })
		if !alerted || len(parked) > orders/10 {
			t.Fatalf("%d tasks are parked, perhaps with no alert: %+v", len(parked), stuck)
		}
		f.must(f.ask(retryPath, task.Choice{ID: stuck.ID}))
	}
	f.settle()

	for _, delivery := range f.wantExactlyOnce(orders, payables) {
		if delivery.FeeType == "receivable" && delivery.Amount != delivery.OrderNo+".00" {
			t.Fatalf("billed wrongly: %+v", delivery)
		}
	}
	kills := 0
	for _, count := range injector.kills {
		kills += count
	}
	t.Logf("%d kills at %d kinds of moment, %d deliveries of %d documents, %d tasks parked",
		kills, len(injector.kills), len(f.Receiver.Deliveries()), orders+payables, len(parked))
	for _, call := range []string{
		"GetItem order", "PutItem order", "GetItem task", "PutItem task",
		"GetItem plan", "GetItem document", "PutItem document", "Invoke ", "Send ",
	} {
		if before, after := injector.kills[call+" false"], injector.kills[call+" true"]; before < 2 || after < 2 {
			t.Errorf("%d workers were killed before a %s, and %d after", before, call, after)
		}
	}
}
