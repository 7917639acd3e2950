package stress

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/faultstore"
	"github.com/codegen/codegen/pkg/codegen/driver"
)

func TestTheStoreIsCutOffAndRestored(t *testing.T) {
	t.Parallel()
	var cut atomic.Bool
	var drawing sync.Mutex
	random := newRandom(t, 0)
	store := faultstore.Store{Inner: memstore.New(), Intercept: func(_ context.Context, call faultstore.Call) error {
		if !cut.Load() {
			return call.Apply()
		}
		drawing.Lock()
		defer drawing.Unlock()
		if random.IntN(4) == 0 {
			_ = call.Apply() // only the reply is lost
		}
		return driver.ErrTransient
	}}
	targets := []apitest.Target{
		serve(t, newGenerator(t, store, nil, usualRules(numbered)...)),
		serve(t, newGenerator(t, store, nil)),
	}

	l := newLoad(t, targets, http.StatusServiceUnavailable).start(usualStreams...)
	l.await(200, http.StatusOK, usualStreams...)
	for range 2 {
		cut.Store(true)
		l.await(2, http.StatusServiceUnavailable, usualStreams...)
		cut.Store(false)
		l.await(200, http.StatusOK, usualStreams...)
	}
	l.stop()
	l.wantAccounted(targets[0], usualStreams...)
	l.wantReplays(targets[1], keyedStream)
}
