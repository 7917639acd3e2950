package fault

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/codegen/codegen/internal/testkit/apitest"
)

var seed = flag.Uint64("seed", rand.Uint64(), "seed of the requests and the faults")

func TestUnderFaults(t *testing.T) {
	t.Logf("-seed %d", *seed)
	binary := apitest.Build(t, "../../cmd/codegen")
	for _, scenario := range []struct {
		name string
		test func(*testing.T, *cluster)
	}{
		{"strict with keys is gapless", testStrictWithKeys},
		{"strict without keys never repeats", testStrictWithoutKeys},
		{"leased never repeats", testLeased},
		{"racing creates give one rule", testRacingCreates},
	} {
		t.Run(scenario.name, func(t *testing.T) { scenario.test(t, startCluster(t, binary, *seed)) })
	}
}
