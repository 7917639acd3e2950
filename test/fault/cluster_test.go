package fault

import (
	"bufio"
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/dynamoproxy"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
)

const (
	processCount = 4
	callerCount  = 64
	// outageRefusals is how many 503s end an outage.
	outageRefusals = callerCount / 2
)

var (
	// usualFaults drop 20% of replies. Timeouts are few, as each takes a second.
	usualFaults = dynamoproxy.Mix{
		dynamoproxy.Disconnect:       10,
		dynamoproxy.ServerError:      10,
		dynamoproxy.Throttle:         5,
		dynamoproxy.LateAfterError:   10,
		dynamoproxy.LateAfterTimeout: 1,
	}
	// outageFaults let no reply through, though some writes apply. Under the
	// usual faults alone, the service's own retries would spare callers any 503.
	outageFaults = dynamoproxy.Mix{dynamoproxy.ServerError: 25, dynamoproxy.Throttle: 75}
)

// cluster is processes that share a table, behind one proxy.
type cluster struct {
	t         *testing.T
	seed      uint64
	proxy     *dynamoproxy.Proxy
	processes []apitest.Target

	// refusals counts the 503s that callers got.
	refusals atomic.Int64
	// numbersRefused sums the numbers asked for by requests that had no key and got a 503.
	numbersRefused atomic.Int64
	// outageUntil is the count of refusals at which the outage ends.
	outageUntil              atomic.Int64
	lateApplied, lateRefused atomic.Int64
}

func startCluster(t *testing.T, binary string, seed uint64) *cluster {
	t.Helper()
	c := &cluster{t: t, seed: seed}
	endpoint, table := dynamotest.NewTable(t)
	var err error
	if c.proxy, err = dynamoproxy.Start(endpoint, c.observe); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.proxy.Close)
	for range processCount {
		c.processes = append(c.processes, serve(t, binary, "--table", table, "--dynamodb-endpoint", c.proxy.URL))
	}
	return c
}

func (c *cluster) observe(call dynamoproxy.Call) {
	switch {
	case call.Fault.IsLate() && call.Status == http.StatusOK:
		c.lateApplied.Add(1)
	case call.Fault.IsLate() && call.Status == http.StatusBadRequest:
		c.lateRefused.Add(1)
	}
}

// underFaults runs work, and returns once every late write has landed.
func (c *cluster) underFaults(work func()) {
	c.t.Helper()
	usual, outage := dynamoproxy.Seeded(c.seed, usualFaults), dynamoproxy.Seeded(c.seed, outageFaults)
	c.proxy.Inject(func(call dynamoproxy.Call) dynamoproxy.Fate {
		if c.refusals.Load() < c.outageUntil.Load() {
			return outage(call)
		}
		return usual(call)
	})
	work()
	c.proxy.Inject(nil)
	c.proxy.Settle()

	counts := c.proxy.Counts()
	c.t.Logf("DynamoDB: %+v; late writes: %d applied, %d refused; 503s: %d",
		counts, c.lateApplied.Load(), c.lateRefused.Load(), c.refusals.Load())
	if c.t.Failed() {
		c.t.FailNow()
	}
	for fault := range usualFaults {
		if counts.Faults[fault] == 0 {
			c.t.Errorf("no call met the fault %q", fault)
		}
	}
	if c.lateRefused.Load() == 0 {
		c.t.Error("no late write came after its retry")
	}
}

func (c *cluster) beginOutage() { c.outageUntil.Store(c.refusals.Load() + outageRefusals) }

var (
	printedURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	// loggedFault matches what a process logs with a 500.
	loggedFault = regexp.MustCompile(`(?m)^.*(code=INTERNAL|panic).*$`)
)

// serve runs `codegen serve` until the test ends.
func serve(t *testing.T, binary string, flags ...string) apitest.Target {
	t.Helper()
	args := append([]string{"serve", "--addr", "127.0.0.1:0", "--time-zone", "UTC"}, flags...)
	process := exec.CommandContext(t.Context(), binary, args...)
	process.Env = append(append(os.Environ(), "CODEGEN_TOKEN="), dynamotest.Env()...)
	var log bytes.Buffer
	process.Stderr = &log
	stdout, err := process.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	banner, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("serve ended with %v: %s", process.Wait(), &log)
	}
	t.Cleanup(func() {
		// The test's context has ended by now, which kills the process.
		_ = process.Wait()
		for _, line := range loggedFault.FindAll(log.Bytes(), 3) {
			t.Errorf("a process logged: %s", line)
		}
	})
	return apitest.Target{
		URL:    printedURL.FindString(banner),
		Client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callerCount}, Timeout: time.Minute},
	}
}
