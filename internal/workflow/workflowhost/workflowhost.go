// Package workflowhost wires a workflow's Lambda function from its environment.
package workflowhost

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	runtime "github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/lambda/gateway"
	"github.com/codegen/codegen/internal/lambda/wiring"
	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/observe/logging"
	"github.com/codegen/codegen/internal/observe/metrics"
	"github.com/codegen/codegen/internal/workflow/numbering"
	"github.com/codegen/codegen/internal/workflow/rowstore/dynamorows"
	"github.com/codegen/codegen/internal/workflow/secrets"
	"github.com/codegen/codegen/internal/workflow/task"
	"github.com/codegen/codegen/internal/workflow/webhook"
	"github.com/codegen/codegen/pkg/codegen/dynamostore"
)

// The SDK has no timeout for one attempt, and a connection can die unnoticed.
const (
	callTimeout   = 3 * time.Second
	invokeTimeout = 28 * time.Second
)

// Parts are what both workflows are built from.
type Parts struct {
	Host      *task.Host
	Generator numbering.Generator
	Sender    webhook.Sender
}

// Start serves the API that build returns. It does not return.
func Start(build func(Parts) (*api.API, error)) {
	log := logging.ForLambda()
	handler, err := newHandler(log, build)
	if err != nil {
		log.Error("cannot start", "error", err)
		os.Exit(1)
	}
	runtime.Start(handler)
}

func newHandler(log *slog.Logger, build func(Parts) (*api.API, error)) (*gateway.Handler, error) {
	parts, err := open(context.Background(), log)
	if err != nil {
		return nil, err
	}
	service, err := build(parts)
	if err != nil {
		return nil, err
	}
	return wiring.Serving(service)
}

func open(ctx context.Context, log *slog.Logger) (Parts, error) {
	for _, name := range []string{envname.WorkflowTable, envname.GenerateFunction, envname.SecretPrefix} {
		if os.Getenv(name) == "" {
			return Parts{}, fmt.Errorf("the environment variable %s is not set", name)
		}
	}
	firstRetry, retryErr := Duration(envname.FirstRetry)
	httpClient := dynamostore.NewHTTPClient().WithTimeout(callTimeout)
	settings, err := config.LoadDefaultConfig(ctx, config.WithHTTPClient(httpClient))
	if err := errors.Join(retryErr, err); err != nil {
		return Parts{}, err
	}
	functions := lambda.NewFromConfig(settings, func(options *lambda.Options) {
		options.HTTPClient = dynamostore.NewHTTPClient().WithTimeout(invokeTimeout)
	})
	local := os.Getenv(envname.Local) == "true"
	var indexLag time.Duration
	if !local {
		// AWS gives a second as the usual bound. The local servers have no lag.
		indexLag = time.Second
	}
	format := metrics.NewFormat(os.Getenv(envname.Stage))
	table := dynamorows.Table{Client: dynamodb.NewFromConfig(settings), Name: os.Getenv(envname.WorkflowTable)}
	vault := secrets.Vault{
		Prefix: os.Getenv(envname.SecretPrefix),
		Fetch:  newSecretCache(secretsmanager.NewFromConfig(settings)).fetch,
	}
	return Parts{
		Host: &task.Host{
			Table:      table,
			Now:        time.Now,
			Log:        log,
			FirstRetry: firstRetry,
			IndexLag:   indexLag,
			OnParked: func(ctx context.Context, parked task.Alert) {
				log.WarnContext(ctx, "task parked", "parked", parked, format.One(metrics.TasksParked))
			},
			OnFault: func(ctx context.Context, err error) {
				failed, metric := failure.Of(err), metrics.UnavailableErrors
				if failed.Class == failure.Permanent {
					metric = metrics.InternalErrors
				}
				log.ErrorContext(ctx, "work postponed",
					"reason", failed.Reason, "error", failed.Detail, format.One(metric))
			},
		},
		Generator: invoker(functions, os.Getenv(envname.GenerateFunction)),
		Sender:    webhook.Sender{Vault: vault, Local: local},
	}, nil
}

// Duration reads a duration, such as 5m, from an environment variable.
func Duration(name string) (time.Duration, error) {
	duration, err := time.ParseDuration(os.Getenv(name))
	if err != nil || duration < 0 {
		return 0, fmt.Errorf("the environment variable %s must be a duration such as 5m", name)
	}
	return duration, nil
}
