// Command orderpull is the Lambda function of the order-pull workflow: its
// routes, and the steps of its state machine.
package main

import (
	"os"
	_ "time/tzdata" // The Lambda runtime may have no zone files.

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/workflow/orderpull"
	"github.com/codegen/codegen/internal/workflow/workflowhost"
)

func main() {
	workflowhost.Start(func(parts workflowhost.Parts) (*api.API, error) {
		return orderpull.New(parts.Host, parts.Generator, parts.Sender, os.Getenv(envname.BillingOn) == "true").API()
	})
}
