package cli

import (
	"encoding/json/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"sync/atomic"
	"testing"

	"github.com/codegen/codegen/internal/testkit/gatewaytest"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/billing"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/pkg/codegen"
)

// stack is a shell whose endpoint runs one workflow.
type stack struct {
	*shell
	*workflowtest.Rig
	function *workflowtest.Function
	routes   http.Handler
}

func newStack(t *testing.T, w workflow) stack {
	t.Helper()
	s := stack{shell: newShell(t, ""), Rig: workflowtest.Start(t)}
	routes, err := billing.New(s.Host, s.Generator, s.Sender, 0).API()
	if w == pullWorkflow {
		routes, err = orderpull.New(s.Host, s.Generator, s.Sender, false).API()
	}
	s.function, err = s.Deploy(routes, err)
	s.must(err)
	s.must(s.CreateRules(t.Context(), "", ruletest.Daily("N", codegen.Strict)))
	s.routes = &httputil.ReverseProxy{
		Rewrite:   func(*httputil.ProxyRequest) {},
		Transport: gatewaytest.Transport{Stage: "$default", Generate: s.function, Rules: s.function},
	}
	s.around(s.routes.ServeHTTP)
	return s
}

func (s stack) around(serve http.HandlerFunc) {
	s.intercept.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
		serve(w, r)
		return true
	}))
}

// loseReplies lets the next requests take effect, and answers as a gateway that gave up.
func (s stack) loseReplies(count int64) {
	var seen atomic.Int64
	s.around(func(w http.ResponseWriter, r *http.Request) {
		if seen.Add(1) > count {
			s.routes.ServeHTTP(w, r)
			return
		}
		s.routes.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusGatewayTimeout)
	})
}

func (s stack) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s stack) settle() {
	s.Helper()
	s.must(s.function.Settle(s.Context()))
}

func (p printed) objects() (list []object) {
	p.Helper()
	if err := json.Unmarshal([]byte(p.stdout), &list); err != nil {
		p.Fatalf("%v in %s", err, p.stdout)
	}
	return list
}

func (p printed) lists(count int) printed {
	p.Helper()
	if got := len(p.objects()); got != count {
		p.Errorf("listed %d, want %d", got, count)
	}
	return p
}
