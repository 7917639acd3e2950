// Command alert is the Lambda function that takes counter alerts and parked tasks to a webhook.
package main

import (
	"context"
	"os"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/observe/alert"
	"github.com/codegen/codegen/internal/observe/logging"
)

func main() {
	log := logging.ForLambda()
	secret, err := openSecret(context.Background())
	if err != nil {
		log.Error("cannot start", "error", err)
		os.Exit(1)
	}
	forwarder := &alert.Forwarder{Stage: os.Getenv(envname.Stage), Setting: secret.read, Log: log}
	lambda.Start(forwarder.Handle)
}
