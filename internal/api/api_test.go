package api_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/observe/logging"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

func newAPI(t *testing.T, store codegen.Store, rights ...api.Right) (*api.API, *strings.Builder) {
	t.Helper()
	generator, err := codegen.New(store, codegen.Options{TimeZone: "UTC", Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	return api.New(generator, logging.New(&log), rights...), &log
}

func TestRightsFollowPaths(t *testing.T) {
	prefixes := map[api.Right]string{api.RightGenerate: "/api/", api.RightManage: "/base/"}
	for right, prefix := range prefixes {
		service, _ := newAPI(t, memstore.New(), right)
		for _, route := range api.Routes() {
			response := service.Serve(t.Context(), api.Request{Method: route.Method, Path: route.Path})
			served := response.Status != 404
			if want := strings.HasPrefix(route.Path, prefix); served != want || (route.Right == right) != want {
				t.Errorf("with the right to %s, %s (right: %s) answers %d",
					right, route.Path, route.Right, response.Status)
			}
		}
	}
}

func TestActionsFollowRights(t *testing.T) {
	service, _ := newAPI(t, memstore.New(), api.RightManage)
	for _, payload := range []string{`{"ruleCode":"A"}`, `{"action":"generate","ruleCode":"A"}`} {
		err := service.Invoke(t.Context(), []byte(payload)).Err
		if err == nil || err.Message != `action is "generate"; this function takes void` {
			t.Errorf("%s: got %v", payload, err)
		}
	}
}

func TestStatusOfEachError(t *testing.T) {
	for code, want := range map[codegen.ErrorCode]int{
		9: 404, 10: 409, 11: 409, 12: 422, 13: 409, 14: 422, 15: 422, 16: 409, 17: 409,
		400: 400, 401: 401, 403: 403, 404: 404, 405: 405, 413: 413, 500: 500, 503: 503,
	} {
		got := api.Failure(code.Errorf("no %s", "\xff"))
		body := fmt.Sprintf("{\"code\":%d,\"msg\":\"no \uFFFD\",\"data\":null}", code)
		if got.Status != want || got.Body != body {
			t.Errorf("got %d %s, want %d %s", got.Status, got.Body, want, body)
		}
	}
}

type brokenStore struct {
	codegen.Store
	fail func() error
}

func (s brokenStore) Get(context.Context, driver.Key) ([]byte, error) { return nil, s.fail() }

func (s brokenStore) Query(context.Context, driver.Query) ([]driver.Record, bool, error) {
	return nil, false, s.fail()
}

func TestCausesGoToTheLogOnly(t *testing.T) {
	const secret = "arn:aws:dynamodb:table/private"
	for name, test := range map[string]struct {
		fail   func() error
		status int
	}{
		"permanent": {func() error { return errors.New(secret + "\nlevel=INFO msg=forged") }, 500},
		"transient": {func() error { return fmt.Errorf("%w: %s", driver.ErrTransient, secret) }, 503},
		"panic":     {func() error { panic(secret) }, 500},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				service, log := newAPI(t, brokenStore{memstore.New(), test.fail}, api.RightManage)
				got := service.Serve(t.Context(), api.Request{Method: "GET", Path: "/base/code-rule/page"})

				if got.Status != test.status || strings.Contains(got.Body, secret) {
					t.Errorf("got %d %s, want %d without the cause", got.Status, got.Body, test.status)
				}
				if !strings.Contains(log.String(), secret) || strings.Count(log.String(), "\n") != 1 {
					t.Errorf("the log is %q, want one line with the cause", log)
				}
				id := got.Headers[len(got.Headers)-1]
				if id.Name != "X-Request-Id" || len(id.Values[0]) < 16 || !strings.Contains(got.Body, id.Values[0]) ||
					!strings.Contains(log.String(), `"requestId":"`+id.Values[0]+`"`) {
					t.Errorf("want one id in the header %v, the body %s and the log %s", id, got.Body, log)
				}
				retry := slices.ContainsFunc(got.Headers, func(h api.Header) bool { return h.Name == "Retry-After" })
				if retry != (test.status == 503) {
					t.Errorf("a %d has the headers %v", got.Status, got.Headers)
				}
			})
		})
	}
}
