package main

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"net/http"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

// deliver fails unless the event is answered with status 200.
func deliver(ctx context.Context, handler lambda.Handler, event []byte) error {
	reply, err := handler.Invoke(ctx, event)
	if err == nil && !bytes.HasPrefix(reply, []byte(`{"statusCode":200,`)) {
		err = fmt.Errorf("got %s", reply)
	}
	return err
}

// gatewayEvent has all the members of a real event, since a handler spends time even on those that it skips.
func gatewayEvent(request codegen.Request) ([]byte, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	const host, route = "abcdef1234.execute-api.us-east-1.amazonaws.com", http.MethodPost + " " + wire.GeneratePath
	return json.Marshal(events.APIGatewayV2HTTPRequest{
		Version: "2.0", RouteKey: route, RawPath: wire.GeneratePath, Body: string(body),
		Headers: map[string]string{
			"accept": "*/*", "content-type": "application/json", "host": host, "user-agent": "curl/8.5.0",
			"x-forwarded-for": "192.0.2.1", "x-forwarded-port": "443", "x-forwarded-proto": "https",
		},
		RequestContext: events.APIGatewayV2HTTPRequestContext{
			AccountID: "123456789012", APIID: "abcdef1234", DomainName: host, RequestID: "JKJaXmPLvHcESHA=",
			RouteKey: route, Stage: "$default", Time: "15/Jul/2026:01:00:00 +0000", TimeEpoch: 1784077200000,
			Authorizer: &events.APIGatewayV2HTTPRequestContextAuthorizerDescription{
				IAM: &events.APIGatewayV2HTTPRequestContextAuthorizerIAMDescription{
					UserARN: "arn:aws:sts::123456789012:assumed-role/OrderService/orders",
				},
			},
			HTTP: events.APIGatewayV2HTTPRequestContextHTTPDescription{
				Method:    http.MethodPost,
				Path:      wire.GeneratePath,
				Protocol:  "HTTP/1.1",
				SourceIP:  "192.0.2.1",
				UserAgent: "curl/8.5.0",
			},
		},
	})
}
