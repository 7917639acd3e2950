// Command constant is a baseline: a Lambda function that answers with a constant.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"github.com/codegen/codegen/test/bench/baseline/stock"
)

func main() { lambda.Start(stock.Constant) }
