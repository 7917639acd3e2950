// Command billing is the Lambda function of the billing workflow: its routes,
// and the steps of its state machine.
package main

import (
	"errors"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/workflow/billing"
	"github.com/codegen/codegen/internal/workflow/workflowhost"
)

func main() {
	workflowhost.Start(func(parts workflowhost.Parts) (*api.API, error) {
		delay, delayErr := workflowhost.Duration(envname.BillingDelay)
		service, err := billing.New(parts.Host, parts.Generator, parts.Sender, delay).API()
		return service, errors.Join(delayErr, err)
	})
}
