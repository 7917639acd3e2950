//go:build extra

package stack_test

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/template-local/internal/assembly"
)

// stepFunctions calls moto over plain HTTP, so that the module needs no SDK for it.
type stepFunctions struct{ apitest.Target }

// startMoto has a Task call Lambda's Invoke API at lambdaURL.
func startMoto(t *testing.T, lambdaURL string) stepFunctions {
	t.Helper()
	t.Setenv("MOTO_PORT", must(url.Parse(lambdaURL))(t).Port())
	return stepFunctions{apitest.Target{URL: dynamotest.Moto(t), Client: &http.Client{Timeout: time.Minute}}}
}

// execute runs a definition to its end, which must be a success.
func (s stepFunctions) execute(t *testing.T, definition, input string) (output, history string) {
	t.Helper()
	// moto runs one execution between resets.
	s.Do(t, "POST /moto-api/reset", "")
	config := `{"lambda":{"use_docker":false},"stepfunctions":{"execute_state_machine":true}}`
	reply := s.Do(t, "POST /moto-api/config", config, "Content-Type: application/json")
	if reply.Status != http.StatusCreated {
		t.Fatalf("configuring moto: %d %s", reply.Status, reply.Body)
	}

	var state struct{ StateMachineArn, ExecutionArn, Status, Output string }
	anyCase := json.MatchCaseInsensitiveNames(true)
	call := func(action string, request map[string]string) string {
		t.Helper()
		// moto picks the service and the region from the signature's scope.
		scope := fmt.Sprintf("local/20260101/%s/states/aws4_request", assembly.Region)
		reply := s.Do(t, "POST /", string(must(json.Marshal(request))(t)),
			"Content-Type: application/x-amz-json-1.0", "X-Amz-Target: AWSStepFunctions."+action,
			"Authorization: AWS4-HMAC-SHA256 Credential="+scope+", SignedHeaders=host, Signature=0")
		err := json.Unmarshal([]byte(reply.Body), &state, anyCase)
		if err != nil || reply.Status != http.StatusOK {
			t.Fatalf("%s: %d %s", action, reply.Status, reply.Body)
		}
		return reply.Body
	}
	call("CreateStateMachine", map[string]string{
		"name": "example", "definition": definition, "roleArn": "arn:aws:iam::" + assembly.Account + ":role/example",
	})
	call("StartExecution", map[string]string{"stateMachineArn": state.StateMachineArn, "input": input})
	execution := map[string]string{"executionArn": state.ExecutionArn}
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		call("DescribeExecution", execution)
		if state.Status != "RUNNING" {
			break
		}
	}
	history = call("GetExecutionHistory", execution)
	if state.Status != "SUCCEEDED" {
		t.Fatalf("the execution is %s:\n%s", state.Status, history)
	}
	return state.Output, history
}
