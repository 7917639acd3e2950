//go:build extra

package stack_test

import (
	"context"
	"testing"

	"github.com/codegen/codegen/template-local/internal/demo"
)

func TestDemos(t *testing.T) {
	demos := map[string]func(context.Context, demo.Environment) error{"Billing": demo.Billing, "Pull": demo.Pull}
	for name, run := range demos {
		t.Run(name, func(t *testing.T) {
			var rec recorder
			w := startWorkflows(t, rec.observe)
			w.runSchedules(t)
			if err := run(t.Context(), w.Environment); err != nil {
				t.Error(err)
			}
			for _, function := range []string{generate, billingFunction, pullFunction} {
				rec.check(t, w.template, function)
			}
		})
	}
}
