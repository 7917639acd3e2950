package stress

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/pkg/codegen"
)

func TestOverloadIsRefusedAtOnce(t *testing.T) {
	const excess = 200
	var stalled atomic.Bool
	resumed := make(chan struct{})
	// The stall outlasts every deadline, so only the server's bound can answer.
	store := faultstore.Store{Inner: memstore.New(), Intercept: func(_ context.Context, call faultstore.Call) error {
		if stalled.Load() && call.Writes() {
			select {
			case <-resumed:
			case <-t.Context().Done():
			}
		}
		return call.Apply()
	}}
	target := serve(t, newGenerator(t, store, nil, usualRules(numbered)...))
	streams := []stream{keyedStream, plainStream}
	l := newLoad(t, []apitest.Target{target}, http.StatusServiceUnavailable)

	stalled.Store(true)
	for caller := range server.MaxInFlight + excess {
		// Only callers with a key retry. Keep them few, so that their retries do not hog the machine.
		s := streams[min(caller%16, 1)]
		l.callers.Go(func() { l.generate(s, fmt.Sprint(caller), 0) })
	}
	waitUntil(t, "refusals", func() bool {
		const refused = http.StatusServiceUnavailable
		return l.count(keyedStream, refused)+l.count(plainStream, refused) >= excess
	})
	refusal := target.Do(t, apitest.Generate, `{"ruleCode":"LEASED"}`)
	refusal.WantError(t, http.StatusServiceUnavailable, codegen.ErrUnavailable, "too many requests")
	target.Do(t, "GET /healthz", "").WantText(t, "ok\n")

	close(resumed)
	l.stop()
	// The first number shows that the refusal took none, and that the server works again.
	target.Do(t, apitest.Generate, `{"ruleCode":"LEASED"}`).WantText(t, "LEASED000000001")
	l.wantAccounted(target, streams...)
}
