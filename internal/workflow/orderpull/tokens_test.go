package orderpull_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/shoptest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// problemsOf has one process call the shop.
func (w *world) problemsOf(function *workflowtest.Function) []string {
	result, err := workflowtest.Ask[orderpull.TrialResult](
		w.t.Context(), function, w.tenant, workflowapi.TestShopPath, orderpull.Trial{Shop: "main"})
	if err != nil {
		return []string{err.Error()}
	}
	return result.Problems
}

func TestATokenThatExpiresMidwayIsRefreshedOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, taobao, 1)
	w.deploy()
	w.deploy()
	w.save()
	for round := 1; round <= 3; round++ {
		ids := w.placeNow(15, 1)
		expire := sync.OnceFunc(w.shop.ExpireToken)
		w.shop.SetHook(func(request shoptest.Request) shoptest.Fault {
			if request.OrderID == ids[7] {
				expire()
			}
			return shoptest.NoFault
		})
		w.pull()
		w.parked(0)
		w.wantAll()
		equal(t, "refreshes", w.shop.Calls(shoptest.Refresh), round)
	}
}

func TestASecondProcessWaitsForARefreshUnderWay(t *testing.T) {
	t.Parallel()
	w := newWorld(t, taobao, 1)
	w.save()
	w.shop.ExpireToken()
	// The first refresh is held until the second process waits for it, or makes its own.
	refreshing, secondCame, firstDone := make(chan struct{}), make(chan struct{}), make(chan struct{})
	came := sync.OnceFunc(func() { close(secondCame) })
	w.deploy().SetSleep(func(_ context.Context, pause time.Duration) error {
		if pause > 50*time.Millisecond {
			came()
			<-firstDone
		}
		return nil
	})
	w.shop.SetHook(func(request shoptest.Request) shoptest.Fault {
		if request.Kind == shoptest.Refresh && w.shop.Calls(shoptest.Refresh) == 1 {
			close(refreshing)
			<-secondCame
		}
		return shoptest.NoFault
	})
	go func() {
		defer close(firstDone)
		equal(t, "the first's problems", w.problemsOf(w.functions[0]), nil)
	}()
	<-refreshing
	equal(t, "the second's problems", w.problemsOf(w.functions[1]), nil)
	came()
	<-firstDone
	equal(t, "refreshes", w.shop.Calls(shoptest.Refresh), 1)
}

func TestAProcessThatMissedATokensWholeLifeCatchesUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t, taobao, 1)
	w.deploy()
	w.save()
	for _, process := range []int{0, 1, 0} {
		w.shop.ExpireToken()
		equal(t, "problems", w.problemsOf(w.functions[process]), nil)
	}
	equal(t, "refreshes", w.shop.Calls(shoptest.Refresh), 3)
}

func TestARotatedTokenOutlivesAnEditToTheRestOfTheSecret(t *testing.T) {
	t.Parallel()
	w := newWorld(t, taobao, 1)
	w.save()
	spent := w.shop.Credentials()
	w.shop.ExpireToken()
	equal(t, "problems", w.problemsOf(w.functions[0]), nil)
	spent["note"] = "renewed in July"
	w.setCredentials(spent)
	equal(t, "problems after the edit", w.problemsOf(w.functions[0]), nil)
}

func TestAShopThatIsAuthorizedAgainCatchesUp(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.save(noOverlap)
		w.settle()
		w.placeNow(4, 1)
		renewed := w.shop.Reauthorize()
		w.pull()
		equal(t, "the cause", w.parked(1)[0].LastError().Cause, failure.Credentials)
		w.setCredentials(renewed)
		w.retry(w.parked(1)...)
		w.wantAll()
	})
}
