package stress

import (
	"flag"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/internal/testkit/servertest"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	// hangTimeout turns a hang into a failure.
	hangTimeout = time.Minute
	digits      = 9
)

var (
	seed  = flag.Uint64("seed", rand.Uint64(), "seed of the requests and the faults")
	quiet = slog.New(slog.DiscardHandler)
)

// newRandom returns one of the seed's streams.
func newRandom(t *testing.T, stream int) *rand.Rand {
	if stream == 0 {
		t.Logf("-seed %d", *seed)
	}
	return rand.New(rand.NewPCG(*seed, uint64(stream)))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newGenerator stands for one process. A nil clock means the real one.
func newGenerator(t *testing.T, store codegen.Store, clock func() time.Time, rules ...codegen.Rule) *codegen.Generator {
	t.Helper()
	generator, err := codegen.New(store, codegen.Options{TimeZone: "UTC", Logger: quiet, Now: clock})
	check(t, err)
	for _, rule := range rules {
		_, err := generator.CreateRule(t.Context(), rule)
		check(t, err)
	}
	return generator
}

// serve runs the real server on loopback until the test ends.
func serve(t *testing.T, generator *codegen.Generator) apitest.Target {
	t.Helper()
	handler := server.NewHandler(api.New(generator, quiet, api.RightGenerate, api.RightManage), "")
	target := targetAt(servertest.Start(t, handler))
	t.Cleanup(target.Client.CloseIdleConnections)
	return target
}

func targetAt(url string) apitest.Target {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}, Timeout: hangTimeout}
	return apitest.Target{URL: url, Client: client}
}

// numbered returns a rule that prints its own code and a number.
func numbered(code string, strategy codegen.Strategy) codegen.Rule {
	return ruletest.Rule(code, strategy, ruletest.Text(code), ruletest.Sequence(digits, codegen.Global))
}

// audit fails the test on any number that the ledger lacks.
func audit(t *testing.T, target apitest.Target, ruleCode, resetKey string) codegen.Tally {
	t.Helper()
	found := target.Do(t, apitest.Audit+"?ruleCode="+ruleCode+"&resetKey="+resetKey, "").Data[codegen.Audit](t)
	if found.Unaccounted != 0 {
		t.Errorf("the ledger of %s lacks numbers: %+v", ruleCode, found)
	}
	return found.Tally
}

func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(time.Millisecond) {
		if t.Failed() || time.Since(began) > hangTimeout {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
