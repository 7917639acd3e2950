package cli

import (
	"cmp"
	"crypto/rand"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/rulefile"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	firstPoll   = 100 * time.Millisecond
	longestPoll = 2 * time.Second
)

type actionFlags struct {
	params []string
	key    string
	wait   time.Duration
}

func newActionCommand() *cobra.Command {
	var f actionFlags
	command := &cobra.Command{
		Use:   "action SHOP [ACTION] [FILE]",
		Short: "Queue one of a connector's actions, or read its result",
		Long: `Queue one of the connector's actions. Its input is the object in a JSON or YAML FILE,
or else the --param flags. Without ACTION, show the action that --key names.

Exits with 2 if its task is parked or closed, and with 5 if --wait ends first.`,
		Example: "  codegen pull action tmall changeTracking " +
			`-p orderId=2001 -p carrier=SF -p trackingNo=SF1 -p newTrackingNo=SF2
  codegen pull action tmall changeAddress address.yaml --key move-2001
  codegen pull action tmall --key move-2001 --wait 5m`,
	}
	command.Flags().StringArrayVarP(&f.params, "param", "p", nil,
		"a text member of the input as `NAME=VALUE`; repeat for more")
	command.Flags().StringVar(&f.key, "key", "",
		"a `KEY` that names the request, so that it is safe to repeat (default: a random one)")
	command.Flags().DurationVar(&f.wait, "wait", 0, "wait for the result for up to `DURATION`, such as 5m")
	return pullWorkflow.verb(command, f.run)
}

func (f *actionFlags) run(c workflowCall) error {
	input, err := f.input(c)
	if err = cmp.Or(refuseEmpty(c.command, "key"), err); err != nil {
		return err
	}
	key := cmp.Or(f.key, rand.Text())
	var status jsontext.Value
	read := func() error {
		return c.ask(workflowapi.GetActionPath, url.Values{"shop": {c.arg(0)}, "key": {key}}, nil, &status)
	}
	if c.arg(1) == "" {
		err = read()
	} else {
		request := map[string]any{"shop": c.arg(0), "action": c.arg(1), "key": key, "input": input}
		err = c.ask(workflowapi.SubmitActionPath, nil, request, &status)
	}
	deadline, pause := time.Now().Add(f.wait), firstPoll
	for err == nil && isUnderWay(status) && time.Now().Before(deadline) {
		select {
		case <-c.ctx.Done():
			c.notef("The action goes on. Read it with --key %s", key)
			return c.ctx.Err()
		case <-time.After(min(pause, time.Until(deadline))):
			err = read()
		}
		pause = min(2*pause, longestPoll)
	}
	if err != nil {
		return withKey(err, key)
	}
	return f.report(c, status, key)
}

func (f *actionFlags) input(c workflowCall) (any, error) {
	switch {
	case c.arg(1) == "" && (f.key == "" || f.params != nil):
		return nil, fmt.Errorf("give ACTION, or --key alone; see `%s --help`", c.command.CommandPath())
	case c.arg(2) == "":
		return parseParams(f.params)
	case f.params != nil:
		return nil, errors.New("give the input either as FILE or with --param")
	}
	inputs, err := c.parseFiles(rulefile.Kind{Noun: "input", Typed: ".*"}.Read, c.arg(2))
	if err != nil {
		return nil, err
	} else if len(inputs) != 1 {
		return nil, fmt.Errorf("%s must hold one object, not %d", c.arg(2), len(inputs))
	}
	return inputs[0].JSON, nil
}

func stateOfAction(action object) string { return action.child("task").text("state") }

// isUnderWay reports whether an action has no result yet, and may still get one. A task
// that is done is not enough: the service reads the result first, so it may lag behind.
func isUnderWay(status jsontext.Value) bool {
	action := decoded[object](status)
	return action["result"] == nil && !hasStopped(action)
}

func hasStopped(action object) bool {
	return stateOfAction(action) == "parked" || stateOfAction(action) == "closed"
}

func (f *actionFlags) report(c workflowCall, status jsontext.Value, key string) error {
	err := detail{
		fields: []column{
			textColumn("ACTION", "action"),
			textColumn("KEY", "key"),
			textColumn("TASK", "taskId"),
			{"STATE", stateOfAction},
		},
		raw: []string{"result"},
	}.print(c.invocation, status)
	switch action := decoded[object](status); {
	case hasStopped(action):
		return answerNo("the action's task is %s: %s", stateOfAction(action), lastError(action.child("task")))
	case f.wait > 0 && isUnderWay(status):
		return withKey(codegen.ErrUnavailable.Errorf("the action has no result after %v, and goes on", f.wait), key)
	}
	return err
}
