// Package wiring wires the API's Lambda functions from their environment.
package wiring

import (
	"fmt"
	"log/slog"
	"os"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/lambda/gateway"
	"github.com/codegen/codegen/internal/observe/alertlog"
	"github.com/codegen/codegen/internal/observe/metrics"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/dynamostore"
)

// Handler serves the routes and actions of one right, from the function's DynamoDB table.
func Handler(log *slog.Logger, right api.Right) (*gateway.Handler, error) {
	for _, name := range []string{envname.Table, envname.TimeZone, awsRegion, awsKeyID, awsSecretKey} {
		if os.Getenv(name) == "" {
			return nil, fmt.Errorf("the environment variable %s is not set", name)
		}
	}
	store := dynamostore.New(dynamodb.New(clientOptions()), os.Getenv(envname.Table))
	options := codegen.Options{TimeZone: os.Getenv(envname.TimeZone), Logger: log}
	// Each alert is raised only once, and only the generate function's log is forwarded
	// to the webhook. An alert raised by another function would be lost.
	if right == api.RightGenerate {
		options.OnAlert = alertlog.LogAndCount(log, metrics.NewFormat(os.Getenv(envname.Stage)))
	}
	generator, err := codegen.New(store, options)
	if err != nil {
		return nil, err
	}
	return Serving(api.New(generator, log, right))
}

// Serving carries an API over Lambda, with the function's settings for tenants.
func Serving(service *api.API) (*gateway.Handler, error) {
	return gateway.New(service, gateway.Options{
		Stage:       os.Getenv(envname.Stage),
		TenantClaim: os.Getenv(envname.TenantClaim),
		RoleTenants: os.Getenv(envname.RoleTenants),
		Log:         os.Stdout,
	})
}
