package emulator_test

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/codegen/codegen/template-local/internal/emulator"
)

// slowEmulatorVariable makes the test binary run slowEmulator.
const slowEmulatorVariable = "CODEGEN_TEST_SLOW_EMULATOR"

// slowEmulator takes calls well before it opens its Runtime API. The result of
// a call says whether a function could have connected by then.
func slowEmulator() {
	flag.String("log-level", "", "")
	address := flag.String("runtime-interface-emulator-address", "", "")
	runtimeAPI := flag.String("runtime-api-address", "", "")
	flag.Parse()
	time.AfterFunc(300*time.Millisecond, func() { log.Fatal(http.ListenAndServe(*runtimeAPI, nil)) })
	log.Fatal(http.ListenAndServe(*address, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, err := net.Dial("tcp", *runtimeAPI)
		fmt.Fprint(w, err == nil)
	})))
}

func TestTheFirstCallWaitsForTheRuntimeAPI(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	pool := emulator.NewPool(emulator.Function{
		Name: "slow", Emulator: self, Bootstrap: self, Env: []string{slowEmulatorVariable + "=1"},
		Timeout: 3 * time.Second, Log: log.New(t.Output(), "", 0),
	}, 1)
	defer pool.Close()
	if open, err := pool.Invoke(t.Context(), []byte("{}")); err != nil || string(open) != "true" {
		t.Errorf("the Runtime API was open at the first call: %s, %v", open, err)
	}
}
