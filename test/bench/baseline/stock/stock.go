// Package stock is a baseline: the least that a typed Lambda handler does.
package stock

import (
	"context"
	"net/http"

	"github.com/aws/aws-lambda-go/events"
)

// Constant answers every event with the same code.
func Constant(context.Context, events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error) {
	return events.APIGatewayV2HTTPResponse{StatusCode: http.StatusOK, Body: "ORD202607150000000001"}, nil
}
