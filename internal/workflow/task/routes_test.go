package task_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

var (
	pagePath  = workflowapi.Billing.PageTasksPath()
	getPath   = workflowapi.Billing.GetTaskPath()
	retryPath = workflowapi.Billing.RetryTaskPath()
	closePath = workflowapi.Billing.CloseTaskPath()

	choice = task.Choice{ID: "t", Reason: "paid by hand"}
)

func (f *fixture) ask(tenant, target string, body any) error {
	_, err := workflowtest.Ask[any](f.t.Context(), f.Function, tenant, target, body)
	return err
}

func (f *fixture) wantListed(tenant, query string, want ...string) {
	f.t.Helper()
	var got []string
	for cursor, more := "", true; more; more = cursor != "" {
		target := pagePath + "?limit=2&cursor=" + cursor + "&" + query
		page, err := workflowtest.Ask[rowstore.Page[task.Task]](f.t.Context(), f.Function, tenant, target, nil)
		f.must(err)
		for _, listed := range page.List {
			got = append(got, listed.ID)
		}
		cursor = page.Cursor
	}
	if !slices.Equal(got, want) {
		f.t.Errorf("%q of %q lists %v, want %v", query, tenant, got, want)
	}
}

func TestRetryGivesAllAttemptsAgain(t *testing.T) {
	f := withTask(t, fails(errOutage))
	f.settle()
	f.must(f.ask("", retryPath, choice))
	f.must(f.ask("", retryPath, choice))
	got := f.want(task.Pending, 0, 4)
	if got.Restarts != 1 || got.Updater != workflowtest.Caller || len(got.Errors) != 4 {
		t.Errorf("got %+v", got)
	}
	ruletest.WantError(t, f.ask("", closePath, choice), codegen.ErrVersionConflict, "only a parked task")
	f.settle()
	f.want(task.Parked, 4, 8)
	f.must(f.ask("", retryPath, choice))
	f.settle()
	f.wantAlerts(3)
	if got := f.want(task.Parked, 4, 12); len(got.Errors) != 10 {
		t.Errorf("%d errors are kept, want 10", len(got.Errors))
	}
}

func TestAClosedTaskRestsUntilItIsRetried(t *testing.T) {
	f := withTask(t, fails(errRefused))
	f.settle()
	f.must(f.ask("", closePath, choice))
	f.must(f.ask("", closePath, task.Choice{ID: "t", Reason: "again"}))
	f.settle()
	f.wantAlerts(1)
	got := f.want(task.Closed, 1, 1)
	if got.Remark != choice.Reason || got.Updater != workflowtest.Caller || f.stops.Load() != 2 {
		t.Errorf("got %+v, with its kind told %d times", got, f.stops.Load())
	}

	f.run = fails(nil)
	f.must(f.ask("", retryPath, choice))
	f.settle()
	f.want(task.Done, 0, 2)
	ruletest.WantError(t, f.ask("", retryPath, choice), codegen.ErrVersionConflict, "is done")
	ruletest.WantError(t, f.ask("", closePath, choice), codegen.ErrVersionConflict, "is done")
}

func TestAWorkerFinishesACloseThatCouldNotTellTheKind(t *testing.T) {
	f := withTask(t, fails(errRefused))
	f.settle()
	f.stopped = fails(errOutage)
	f.must(f.ask("", closePath, choice))
	var told task.State
	f.stopped = func(_ context.Context, run *task.Run) error { told = run.State; return nil }
	f.settle()
	if told != task.Closed {
		t.Errorf("the kind was told %q", told)
	}
}

func TestListsAndTenants(t *testing.T) {
	f := start(t, func(_ context.Context, run *task.Run) error {
		return map[string]error{"t": errRefused, "waits": errOutage}[run.ID]
	})
	for _, spec := range []task.Spec{
		{ID: "t", Group: "a"},
		{ID: "waits", Group: "b"},
		{ID: "done", Group: "a"},
		{Tenant: "acme", ID: "done"},
	} {
		f.add(spec)
		f.Pass(time.Second)
	}
	f.runDue()
	f.wantListed("", "", "done", "waits", "t")
	f.wantListed("", "group=a", "done", "t")
	f.wantListed("", "state=pending", "waits")
	f.wantListed("", "state=parked&group=a", "t")
	f.wantListed("", "state=closed")
	f.wantListed("acme", "", "done")
	f.wantListed("ACME", "")
	var labels []task.Label
	for label, err := range f.engine.Labels(t.Context(), "", task.Parked) {
		f.must(err)
		labels = append(labels, label)
	}
	if want := []task.Label{{Group: "a", Kind: "job", Cause: failure.Refused}}; !slices.Equal(labels, want) {
		t.Errorf("got the labels %v, want %v", labels, want)
	}

	for target, body := range map[string]any{getPath + "?id=t": nil, retryPath: choice, closePath: choice} {
		ruletest.WantError(t, f.ask("acme", target, body), codegen.ErrNotFound, "no task")
	}
	f.want(task.Parked, 1, 4)
}

func TestBadRequests(t *testing.T) {
	f := withTask(t, nil)
	for _, test := range []struct{ target, body, mention string }{
		{pagePath + "?state=running", "", "state is"},
		{pagePath + "?limit=0", "", "limit"},
		{pagePath + "?limit=201", "", "limit"},
		{pagePath + "?limit=many", "", "limit"},
		{pagePath + "?cursor=2", "", "cursor"},
		{pagePath + "?status=done", "", "status"},
		{getPath, "", "id is required"},
		{retryPath, "", "body"},
		{retryPath, `{}`, "id is required"},
		{retryPath, `{"id":7}`, "id"},
		{retryPath, `{"taskId":"t"}`, "unknown field"},
		{closePath, `{"id":"t"}`, "reason is required"},
		{closePath, `{"id":"t","reason":"a\nb"}`, "reason must be"},
	} {
		ruletest.WantError(t, f.ask("", test.target, test.body), codegen.ErrBadRequest, test.mention)
	}
	ruletest.WantError(t, f.ask("a#b", pagePath, nil), codegen.ErrBadRequest, "tenant")
	ruletest.WantError(t, f.ask("", getPath+"?id="+strings.Repeat("x", 5000), nil), codegen.ErrNotFound)
}

func TestAnOutageIsUnavailableAndABugInternal(t *testing.T) {
	f := withTask(t, nil)
	for cause, want := range map[error]codegen.ErrorCode{
		errOutage:            codegen.ErrUnavailable,
		errThrottled:         codegen.ErrUnavailable,
		rowstore.ErrConflict: codegen.ErrInternal,
	} {
		f.Intercept(func(context.Context, workflowtest.Call) error { return cause })
		ruletest.WantError(t, f.ask("", getPath+"?id=t", nil), want, "request id")
	}
}
