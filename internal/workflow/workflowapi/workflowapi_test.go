package workflowapi

import (
	"slices"
	"testing"

	"github.com/codegen/codegen/internal/api"
)

// A plan or a shop holds an address, which only those who manage may set or read.
func TestOnlyIntakeIsOpenToThoseWhoGenerate(t *testing.T) {
	intake := []string{SubmitOrderPath, SubmitOrdersPath, SubmitShipmentPath}
	for _, route := range slices.Concat(Billing.Routes(), OrderPull.Routes()) {
		if (route.Right == api.RightGenerate) != slices.Contains(intake, route.Path) {
			t.Errorf("%s needs the right %s", route.Path, route.Right)
		}
	}
}
