package stack_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/dynamoproxy"
)

// killer is a client's transport that has every fourth request killed, with
// all of its function's containers, at its first call to DynamoDB. That call is
// refused, which is what makes it safe to send even a request with no key again.
type killer struct {
	rig *rig
	// alone keeps other requests out of the containers that are about to die.
	alone           sync.RWMutex
	requests, kills atomic.Int64
}

func (k *killer) observe(r *rig, function string, call dynamoproxy.Call) {
	if call.Fault == dynamoproxy.Throttle {
		k.kills.Add(1)
		r.stack.Kill(function)
	}
}

func (k *killer) RoundTrip(request *http.Request) (*http.Response, error) {
	if k.requests.Add(1)%4 != 0 {
		k.alone.RLock()
		defer k.alone.RUnlock()
		return http.DefaultTransport.RoundTrip(request)
	}
	k.alone.Lock()
	defer k.alone.Unlock()
	before := k.kills.Load()
	k.rig.inject(func(dynamoproxy.Call) dynamoproxy.Fate { return dynamoproxy.Fate{Fault: dynamoproxy.Throttle} })
	response, err := http.DefaultTransport.RoundTrip(request)
	k.rig.inject(nil)
	if err != nil || k.kills.Load() == before {
		return response, err
	}
	response.Body.Close()
	if response.StatusCode != http.StatusInternalServerError {
		return nil, fmt.Errorf("a killed call got %s, want the gateway's 500", response.Status)
	}
	again := request.Clone(request.Context())
	if request.GetBody != nil {
		again.Body, _ = request.GetBody()
	}
	return http.DefaultTransport.RoundTrip(again)
}

func TestSuiteWithContainersKilled(t *testing.T) {
	k := new(killer)
	k.rig = start(t, template, k.observe)
	k.rig.runSuite(t, k)
	t.Logf("%d of %d requests were killed", k.kills.Load(), k.requests.Load())
	if k.kills.Load() < 10 {
		t.Error("too few kills to show anything")
	}
}

func TestKeyedStrictNumbersSurviveKills(t *testing.T) {
	const callers, documents, writesBetweenKills = 4, 200, 17
	var writes, failures atomic.Int64
	r := start(t, template, func(r *rig, function string, call dynamoproxy.Call) {
		// This write has been applied; the other containers die wherever they are.
		applied := function == generate && call.IsWrite() && call.Status == http.StatusOK
		if applied && writes.Add(1)%writesBetweenKills == 0 {
			r.stack.Kill(generate)
		}
	})
	rule := r.NewRule(t, 4, apitest.Strict)
	number := func(document int) string {
		for range 50 {
			reply, err := r.Send(t.Context(), apitest.Generate, keyed(rule, document))
			if err != nil {
				return err.Error()
			}
			if reply.Status < 500 {
				return reply.Body
			}
			failures.Add(1)
		}
		return "every try failed"
	}

	codes, want := make([]string, documents), make([]string, documents)
	var running sync.WaitGroup
	for caller := range callers {
		running.Go(func() {
			for document := caller; document < documents; document += callers {
				codes[document], want[document] = number(document), fmt.Sprintf("%s%04d", rule.Code, document+1)
			}
		})
	}
	running.Wait()
	if got := slices.Sorted(slices.Values(codes)); !slices.Equal(got, want) {
		t.Fatalf("got %v, want exactly 1 to %d", got, documents)
	}
	for document, first := range codes {
		if again := number(document); again != first {
			t.Errorf("document %d got %s and then %s", document, first, again)
		}
	}
	if next, want := number(documents), fmt.Sprintf("%s%04d", rule.Code, documents+1); next != want {
		t.Errorf("the next code is %s, want %s", next, want)
	}
	kills := writes.Load() / writesBetweenKills
	t.Logf("%d kills failed %d calls", kills, failures.Load())
	if kills < 20 || failures.Load() < kills {
		t.Error("too few calls were cut short to show anything")
	}
}
