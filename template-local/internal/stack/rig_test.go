package stack_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/dynamoproxy"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/internal/testkit/logtest"
	"github.com/codegen/codegen/template-local/internal/assembly"
	"github.com/codegen/codegen/template-local/internal/stack"
)

const (
	generate = "generate"
	rules    = "rules"
)

// What TestMain makes for every test.
var (
	buildDir, cdkOut string
	template         assembly.Template
	programs         stack.Programs
)

func TestMain(m *testing.M) {
	directory, err := os.MkdirTemp("", "codegen-stack")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(directory)
	if err := prepare(directory); err != nil {
		panic(err)
	}
	m.Run()
}

func prepare(directory string) (err error) {
	buildDir, cdkOut = directory, filepath.Join(directory, "cdk.out")
	template, err = synthesize(cdkOut, map[string]any{"example": true})
	if err == nil {
		programs, err = stack.Build(context.Background(), template, directory)
	}
	return err
}

func synthesize(directory string, settings map[string]any) (assembly.Template, error) {
	settings["timeZone"] = "Asia/Kolkata"
	return assembly.Synthesize(context.Background(), directory, settings)
}

// rig is a running stack with new tables, and a proxy between it and each function.
type rig struct {
	apitest.Target
	stack    *stack.Stack
	template assembly.Template
	proxies  map[string]*dynamoproxy.Proxy
	// secrets is the directory that the stack reads secrets from.
	secrets string
	log     logtest.Log
}

// observer sees a DynamoDB call before the function that made it gets the reply.
type observer func(r *rig, function string, call dynamoproxy.Call)

func start(t *testing.T, template assembly.Template, observe observer) *rig {
	t.Helper()
	endpoint := dynamotest.Endpoint(t)
	template.TableName = dynamotest.TableName(t, endpoint)
	template.WorkflowTableName = dynamotest.TableName(t, endpoint)
	r := &rig{template: template, proxies: map[string]*dynamoproxy.Proxy{}, secrets: t.TempDir()}
	server := httptest.NewUnstartedServer(nil)
	t.Cleanup(server.Close)
	r.URL, r.Client = "http://"+server.Listener.Addr().String(), &http.Client{Timeout: time.Minute}

	proxyOf := map[string]string{}
	for _, function := range must(template.Functions())(t) {
		proxy := must(dynamoproxy.Start(endpoint, func(call dynamoproxy.Call) {
			if observe != nil {
				observe(r, function.Name, call)
			}
		}))(t)
		t.Cleanup(proxy.Close)
		r.proxies[function.Name], proxyOf[function.Name] = proxy, proxy.URL
	}
	r.stack = must(stack.New(t.Context(), stack.Options{
		Template: template, Programs: programs, URL: r.URL, DynamoDB: endpoint, ProxyOf: proxyOf,
		Containers: 4, Secrets: os.DirFS(r.secrets), Log: log.New(io.MultiWriter(t.Output(), &r.log), "", 0),
	}))(t)
	t.Cleanup(r.stack.Close)
	server.Config.Handler = r.stack
	server.Start()
	return r
}

func (r *rig) inject(plan dynamoproxy.Plan) {
	for _, proxy := range r.proxies {
		proxy.Settle()
		proxy.Inject(plan)
	}
}

func keyed(rule apitest.Rule, key any) string {
	return rule.Request(fmt.Sprintf(`"idempotencyKey":"%v"`, key))
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
