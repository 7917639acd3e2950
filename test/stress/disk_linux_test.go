package stress

import (
	"bufio"
	"encoding/json/v2"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/pkg/codegen"
)

// Only Linux can change the file-size limit of a process that is running.
func TestAFullDiskGives503AndLosesNothing(t *testing.T) {
	t.Parallel()
	binary := apitest.Build(t, "../../cmd/codegen")
	store := []string{"--data", t.TempDir(), "--mark-dir", t.TempDir()}
	check(t, exec.CommandContext(t.Context(), binary, append([]string{"init"}, store...)...).Run())
	process, target := serveBinary(t, binary, store)
	for _, rule := range usualRules(numbered) {
		body, err := json.Marshal(rule)
		check(t, err)
		target.Do(t, apitest.CreateRule, string(body)).Data[codegen.Int](t)
	}
	var original unix.Rlimit
	small := unix.Rlimit{Cur: 512 << 10, Max: hardFileLimit(t)}
	check(t, unix.Prlimit(process.Process.Pid, unix.RLIMIT_FSIZE, &small, &original))

	l := newLoad(t, []apitest.Target{target}, http.StatusServiceUnavailable).start(usualStreams...)
	l.await(2, http.StatusServiceUnavailable, keyedStream)
	audit(t, target, keyedStream.ruleCode, "GLOBAL") // reading needs no space
	check(t, unix.Prlimit(process.Process.Pid, unix.RLIMIT_FSIZE, &original, nil))
	l.await(100, http.StatusOK, usualStreams...)
	l.stop()

	check(t, process.Process.Kill())
	_ = process.Wait() // it reports the kill
	_, restarted := serveBinary(t, binary, store)
	l.wantAccounted(restarted, usualStreams...)
	l.wantReplays(restarted, keyedStream)
}

func hardFileLimit(t *testing.T) uint64 {
	var limit unix.Rlimit
	check(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	return limit.Max
}

var printedURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

func serveBinary(t *testing.T, binary string, storeFlags []string) (*exec.Cmd, apitest.Target) {
	t.Helper()
	args := append([]string{"serve", "--addr", "127.0.0.1:0", "--time-zone", "UTC"}, storeFlags...)
	process := exec.CommandContext(t.Context(), binary, args...)
	process.Env = append(os.Environ(), "CODEGEN_TOKEN=", "CODEGEN_ALERT_WEBHOOK=")
	process.Stderr = t.Output()
	stdout, err := process.StdoutPipe()
	check(t, err)
	check(t, process.Start())
	// The test's context has ended by then, which kills the process.
	t.Cleanup(func() { _ = process.Wait() })
	banner, err := bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	return process, targetAt(printedURL.FindString(banner))
}
