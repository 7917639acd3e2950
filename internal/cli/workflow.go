package cli

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

// unsettledAttempts is how often a change is sent while its reply keeps getting lost.
const unsettledAttempts = 3

// workflow is an optional part of a stack. Its verbs pass JSON on and leave
// every judgement to the service, so the command carries none of its code.
type workflow struct {
	workflowapi.Workflow
	// setting is the CDK context key that turns it on.
	setting string
}

func (w workflow) howToTurnOn() string {
	return fmt.Sprintf("the stage's setting `\"%s\": true` in cdk.json and `make deploy`, "+
		"or on this machine `make run-stack WORKFLOWS=%[1]s`", w.setting)
}

func (w workflow) help(summary string) string {
	return summary + "\n\nThe workflow runs on a stack, and not in `codegen serve`. Turn it on with\n" +
		w.howToTurnOn() + "."
}

// workflowCall is one run of a workflow's verb.
type workflowCall struct {
	*invocation
	workflow
}

// verb is [serviceVerb] for a workflow.
func (w workflow) verb(command *cobra.Command, run func(workflowCall) error) *cobra.Command {
	return serviceVerb(command, func(in *invocation) error {
		// A script's unset variable must not come to mean every shop.
		if slices.Contains(in.args, "") {
			return fmt.Errorf("an argument is empty; see `%s --help`", command.CommandPath())
		}
		return run(workflowCall{in, w})
	})
}

// errWorkflowOff means that a 404 was for the route itself, and not for a task or an order.
var errWorkflowOff = errors.New("workflow is off")

// ask calls one of the workflow's routes, and decodes the reply's data.
func (c workflowCall) ask(path string, query url.Values, body, data any) error {
	routes := c.Routes()
	route := routes[slices.IndexFunc(routes, func(route api.Route) bool { return route.Path == path })]
	request := client.RawRequest{Method: route.Method, Path: path, Query: query.Encode(), Tenant: c.tenant}
	if body != nil {
		var err error
		if request.Body, err = json.Marshal(body); err != nil {
			return err
		}
	}
	reply, err := c.send(request)
	if errors.Is(err, codegen.ErrNotFound) && c.isOff() {
		advice := codegen.ErrNotFound.Errorf(
			"It does not run in `codegen serve`; check --endpoint, or turn it on with %s", c.howToTurnOn())
		return fmt.Errorf("the %s %w at this endpoint. %w", c.Workflow, errWorkflowOff, advice)
	} else if err != nil {
		trimMessage(err, "request body: ")
		return err
	}
	var envelope wire.Envelope[jsontext.Value]
	if json.Unmarshal([]byte(reply.Body), &envelope) != nil || json.Unmarshal(envelope.Data, data) != nil {
		return fmt.Errorf("the reply is not a codegen service's; check the endpoint: %.80q", reply.Body)
	}
	return nil
}

// trimMessage removes a prefix from the service's error, in place. The message then
// begins with a field's path, by which Document.Locate finds the line.
func trimMessage(err error, prefix string) {
	if failure, ok := errors.AsType[*codegen.Error](err); ok {
		failure.Message = strings.TrimPrefix(failure.Message, prefix)
	}
}

// send makes a request, and repeats it if the reply is lost. Every workflow route
// is safe to repeat, except a deletion.
func (c workflowCall) send(request client.RawRequest) (client.RawReply, error) {
	for attempt := 1; ; attempt++ {
		reply, err := c.service.Send(c.ctx, request)
		unsettled, isUnsettled := errors.AsType[*client.UnsettledError](err)
		if !isUnsettled || request.Method == http.MethodDelete {
			return reply, err
		} else if attempt == unsettledAttempts || c.ctx.Err() != nil {
			return reply, unsettled.Err
		}
	}
}

func (c workflowCall) isOff() bool {
	probe := client.RawRequest{Method: http.MethodGet, Path: c.PageTasksPath(), Query: "limit=1", Tenant: c.tenant}
	_, err := c.service.Send(c.ctx, probe)
	return errors.Is(err, codegen.ErrNotFound)
}

// refusesItem reports whether the service objects to what was sent, and might take something else.
func refusesItem(err error) bool {
	return exitStatus(err) == exitRefused && !errors.Is(err, errWorkflowOff)
}

// forEach calls do for each item, under a progress bar. It goes on past an item
// that the service refuses, and stops at a failure that the rest would meet too.
func (c workflowCall) forEach[T any](description string, items []T, do func(T) error) error {
	progress := newProgress(c.command, description, int64(len(items)))
	defer progress.Close()
	var problems []error
	for _, item := range items {
		err := do(item)
		if err != nil && !refusesItem(err) {
			// It comes first, since the first error chooses the exit status.
			return errors.Join(err, errors.Join(problems...))
		}
		problems = append(problems, err)
		_ = progress.Add(1)
	}
	return errors.Join(problems...)
}

// withKey adds to an error how to repeat the request, if it may have taken effect.
func withKey(err error, key string) error {
	if status := exitStatus(err); status == exitUnavailable || status == exitFailed {
		return fmt.Errorf("%w; it is safe to repeat with --key %s", err, key)
	}
	return err
}
