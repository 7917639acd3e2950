// Package stack stands a synthesized template up on one machine: its tables on a
// local DynamoDB, its functions in emulators, its routes in a small gateway, and
// its schedules on timers.
package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"os"

	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/template-local/internal/assembly"
	"github.com/codegen/codegen/template-local/internal/emulator"
)

// Options are the settings of a [Stack].
type Options struct {
	Template assembly.Template
	Programs Programs
	// URL is where the Stack is served. The functions' calls to any AWS service
	// but DynamoDB go there, so that none leaves the machine.
	URL string
	// DynamoDB is the server's URL. ProxyOf gives a function another, by its name.
	DynamoDB string
	ProxyOf  map[string]string
	// Containers is the most that each function may have, beside one for each
	// lane of each of its schedules.
	Containers int
	// Secrets holds a file for each secret, at its full name. It may be nil.
	Secrets fs.FS
	Log     *log.Logger
}

// Stack serves the template's routes, Lambda's Invoke API and Secrets Manager's GetSecretValue.
type Stack struct {
	functions map[string]*function
	routes    map[string]assembly.Route
	stage     string
	schedules []assembly.Schedule
	secrets   fs.FS
	log       *log.Logger
}

type function struct {
	assembly.Function
	pool *emulator.Pool
}

// New creates the tables that are absent. Containers start when calls need them.
func New(ctx context.Context, options Options) (*Stack, error) {
	functions, functionsErr := options.Template.Functions()
	routes, routesErr := options.Template.Routes()
	stage, stageErr := options.Template.Stage()
	schedules, schedulesErr := options.Template.Schedules()
	if err := errors.Join(functionsErr, routesErr, stageErr, schedulesErr); err != nil {
		return nil, err
	}
	s := &Stack{
		functions: map[string]*function{}, routes: map[string]assembly.Route{},
		stage: stage, schedules: schedules, secrets: options.Secrets, log: options.Log,
	}
	// A lane's step can last a minute, and must not keep a route waiting.
	lanes := map[string]int{}
	for _, schedule := range schedules {
		lanes[schedule.Function] += task.Lanes
	}
	for _, f := range functions {
		s.functions[f.Name] = &function{f, emulator.NewPool(emulator.Function{
			Name:      f.Name,
			Emulator:  options.Programs.emulator,
			Bootstrap: options.Programs.bootstrap(f),
			Env:       options.environment(f),
			Timeout:   f.Timeout,
			Log:       options.Log,
		}, options.Containers+lanes[f.Name])}
	}
	for _, route := range routes {
		if s.functions[route.Function] == nil {
			return nil, fmt.Errorf("route %s goes to %s, which is not one of this module's functions",
				route.Key, route.Function)
		}
		s.routes[route.Key] = route
	}
	if err := options.createTables(ctx, functions); err != nil {
		return nil, fmt.Errorf("creating the tables at %s: %w", options.DynamoDB, err)
	}
	return s, nil
}

// environment takes nothing from this process, whose keys may be real.
func (o *Options) environment(f assembly.Function) []string {
	var env []string
	for name, value := range f.Environment {
		env = append(env, name+"="+value)
	}
	return append(append(env, dynamotest.Env()...),
		"TZ=UTC",
		envname.Local+"=true",
		"AWS_CONFIG_FILE="+os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE="+os.DevNull,
		"AWS_ENDPOINT_URL="+o.URL,
		"AWS_ENDPOINT_URL_DYNAMODB="+cmp.Or(o.ProxyOf[f.Name], o.DynamoDB))
}

// ServeHTTP implements [http.Handler].
func (s *Stack) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !server.IsLocal(r) {
		refuse(w, http.StatusForbidden,
			"Forbidden: the request comes from another site's page, or its Host is not a loopback name")
		return
	}
	if match := invokePath.FindStringSubmatch(r.URL.Path); match != nil && r.Method == http.MethodPost {
		s.serveInvoke(w, r, assembly.FunctionName(match[1]))
		return
	}
	if r.Header.Get("X-Amz-Target") == getSecretValue && r.Method == http.MethodPost {
		s.serveSecret(w, r)
		return
	}
	s.serveRoute(w, r)
}

// Function returns the function with a name, if the template has it.
func (s *Stack) Function(name string) (assembly.Function, bool) {
	if f := s.functions[name]; f != nil {
		return f.Function, true
	}
	return assembly.Function{}, false
}

// Kill ends every container of a function, as a crash would.
func (s *Stack) Kill(function string) { s.functions[function].pool.Kill() }

// Close ends every container.
func (s *Stack) Close() {
	for _, f := range s.functions {
		f.pool.Close()
	}
}
