package codegen_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

func TestEachAlertIsRaisedOnceAcrossProcesses(t *testing.T) {
	for _, strategy := range ruletest.Strategies {
		store := memstore.New()
		admin := ruletest.Start(t, store)
		rule := admin.Create(ruletest.Rule("P", strategy, ruletest.Ranged(2, 11, 20)))
		var alerts []string
		call := func(times int) {
			for i := range times {
				g, err := codegen.New(store, codegen.Options{OnAlert: func(_ context.Context, alert codegen.Alert) {
					alerts = append(alerts, fmt.Sprintf("%s %s %s %d/%d",
						alert.Kind, alert.RuleCode, alert.ResetKey, alert.Used, alert.Size))
				}})
				admin.Must(err)
				request := requestP
				if i%2 == 1 {
					request.IdempotencyKey = fmt.Sprint(times, i)
				}
				_, _ = g.Generate(t.Context(), request) // the last calls are meant to fail
			}
		}

		call(15)
		admin.Edit(rule, func(r *codegen.Rule) { r.Segments[0], r.WarnAt = ruletest.Ranged(2, 11, 30), 60 })
		call(14)
		want := []string{
			"warning P GLOBAL 8/10", "exhausted P GLOBAL 10/10", "warning P GLOBAL 12/20", "exhausted P GLOBAL 20/20",
		}
		if !slices.Equal(alerts, want) {
			t.Errorf("%s: got %q; want %q", strategy, alerts, want)
		}
	}
}
