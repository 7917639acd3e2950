//go:build extra

package stack_test

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/dynamoproxy"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

const (
	// slowCall is within the function's timeout for a call to DynamoDB.
	slowCall = 2 * time.Second
	// slowFor outlasts the time in which a step takes work.
	slowFor = 21 * time.Second
)

// obstacles stands between moto and the stack. It has the first Work killed
// before it leases a task, and slows the second until its time runs out.
type obstacles struct {
	rig *workflowRig
	// meanwhile is called once the slow step has ended.
	meanwhile func()

	kill      atomic.Bool
	slowUntil atomic.Int64

	mu sync.Mutex
	// steps holds each action, and for Work its result.
	steps []string
}

func (o *obstacles) observe(r *rig, function string, _ dynamoproxy.Call) {
	if o.kill.CompareAndSwap(true, false) {
		r.stack.Kill(function)
	} else if function != generate && time.Now().UnixMilli() < o.slowUntil.Load() {
		time.Sleep(slowCall)
	}
}

func (o *obstacles) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	payload, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(payload))
	var shift task.WorkRequest
	_ = json.Unmarshal(payload, &shift) // The function refuses what is malformed.

	o.kill.Store(len(o.steps) == 1)
	slow := len(o.steps) == 2
	if slow {
		o.slowUntil.Store(time.Now().Add(slowFor).UnixMilli())
	}
	reply := httptest.NewRecorder()
	o.rig.stack.ServeHTTP(reply, r)
	if slow {
		o.meanwhile()
	}
	step := shift.Action
	if reply.Header().Get("X-Amz-Function-Error") != "" {
		step += " failed"
	} else if step == workflowapi.WorkAction {
		step += " " + reply.Body.String()
	}
	o.steps = append(o.steps, step)
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}

func TestWorkflowStateMachines(t *testing.T) {
	var current atomic.Pointer[obstacles]
	lambda := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		current.Load().ServeHTTP(w, r)
	}))
	defer lambda.Close()
	moto := startMoto(t, lambda.URL)

	// Each gives one lane work for two rounds, and returns a check of the outcome.
	for function, prepare := range map[string]func(*testing.T, *obstacles) func(){
		billingFunction: func(t *testing.T, o *obstacles) func() {
			const order = `{"orderType":"sale","orderNo":"%d","data":{"total":1}}`
			rule := o.rig.savePlan(t, "sale")
			o.rig.send(t, workflowapi.SubmitOrderPath, order, 1)
			o.meanwhile = func() {
				reply, err := o.rig.Send(t.Context(), "POST "+workflowapi.SubmitOrderPath, fmt.Sprintf(order, 2))
				if err != nil || reply.Status != http.StatusOK {
					t.Errorf("submitting the second order: %v %s", err, reply.Body)
				}
			}
			return func() {
				o.rig.await(t, rule.Code+"0004", workflowapi.GetOrderPath, "orderType", "sale", "orderNo", "2")
			}
		},
		pullFunction: func(t *testing.T, o *obstacles) func() {
			_, order, rule := o.rig.saveShop(t, "tea", "")
			return func() {
				o.rig.await(t, rule.Code+"0001", workflowapi.GetPulledOrderPath, "shop", "tea", "orderId", order.ID)
			}
		},
	} {
		t.Run(function, func(t *testing.T) {
			o := &obstacles{meanwhile: func() {}}
			o.rig = startWorkflows(t, o.observe)
			current.Store(o)
			checkOutcome := prepare(t, o)

			var history string
			for _, schedule := range must(o.rig.template.Schedules())(t) {
				if schedule.Function == function {
					_, events := moto.execute(t, schedule.Definition, schedule.Input)
					history += events
				}
			}
			o.mu.Lock()
			defer o.mu.Unlock()
			// The last scan is the whole execution of the schedule for retries.
			wanted := []string{"scan", "work failed", "work true", "scan", "work false", "scan", "scan"}
			if !slices.Equal(o.steps, wanted) || !strings.Contains(history, "Runtime.ExitError") {
				t.Fatalf("the steps were %q, want %q, in:\n%s", o.steps, wanted, history)
			}
			checkOutcome()
		})
	}
}
