package workflowhost

import (
	"context"
	"encoding/json/v2"
	"errors"

	"github.com/aws/aws-lambda-go/lambda/messages"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/numbering"
)

func invoker(client *lambda.Client, function string) numbering.Generator {
	return func(ctx context.Context, payload []byte) ([]byte, error) {
		output, err := client.Invoke(ctx, &lambda.InvokeInput{FunctionName: &function, Payload: payload})
		if _, throttled := errors.AsType[*types.TooManyRequestsException](err); throttled {
			return nil, failure.Throttled.Errorf(failure.RateLimit, "the generator is throttled")
		}
		if err != nil {
			return nil, err
		}
		if output.FunctionError == nil {
			return output.Payload, nil
		}
		var thrown messages.InvokeResponse_Error
		if err := json.Unmarshal(output.Payload, &thrown); err != nil {
			return nil, err
		}
		return nil, thrown
	}
}
