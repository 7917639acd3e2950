package cdk

import (
	"time"

	sfn "github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctionstasks"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/codegen/codegen/pkg/codegen"
)

// transientErrors may follow a call that took effect, so the call must be safe to repeat.
var transientErrors = []string{
	codegen.ErrUnavailable.Name(),
	"Lambda.ServiceException",
	"Lambda.AWSLambdaException",
	"Lambda.SdkClientException",
	"Lambda.ClientExecutionTimeoutException",
	"Lambda.TooManyRequestsException",
	"Lambda.Unknown",
	"Sandbox.Timedout",
	"Runtime.ExitError",
	"States.Timeout",
}

// newRetriedInvoke is a state that calls a function, and retries transient errors.
// timeout is the function's own. The state's result is the function's, unwrapped.
func newRetriedInvoke(
	scope constructs.Construct, id string, timeout time.Duration, props awsstepfunctionstasks.LambdaInvokeProps,
) awsstepfunctionstasks.LambdaInvoke {
	props.PayloadResponseOnly, props.RetryOnServiceExceptions = new(true), new(false)
	props.TaskTimeout = sfn.Timeout_Duration(seconds(timeout.Seconds() + 10))
	invoke := awsstepfunctionstasks.NewLambdaInvoke(scope, &id, &props)
	invoke.AddRetry(&sfn.RetryProps{
		Errors:         jsii.Strings(transientErrors...),
		Interval:       seconds(1),
		BackoffRate:    jsii.Number(2),
		MaxDelay:       seconds(30),
		MaxAttempts:    jsii.Number(8),
		JitterStrategy: sfn.JitterType_FULL,
	})
	return invoke
}
