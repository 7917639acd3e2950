// Command generate is the Lambda function that issues codes.
package main

import (
	"os"
	_ "time/tzdata" // The Lambda runtime may have no zone files.

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/lambda/wiring"
	"github.com/codegen/codegen/internal/observe/logging"
)

func main() {
	log := logging.ForLambda()
	handler, err := wiring.Handler(log, api.RightGenerate)
	if err != nil {
		log.Error("cannot start", "error", err)
		os.Exit(1)
	}
	lambda.Start(handler)
}
