package stress

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/pkg/codegen"
)

const callersPerStream = 4

// stream is one kind of request. A keyed one is repeated until it is served.
type stream struct {
	ruleCode string
	keyed    bool
}

// The usual streams have a rule each.
var (
	keyedStream  = stream{"KEYED", true}
	plainStream  = stream{"PLAIN", false}
	leasedStream = stream{"LEASED", false}
	usualStreams = []stream{keyedStream, plainStream, leasedStream}
)

func usualRules(rule func(string, codegen.Strategy) codegen.Rule) []codegen.Rule {
	return []codegen.Rule{
		rule(keyedStream.ruleCode, codegen.Strict),
		rule(plainStream.ruleCode, codegen.Strict),
		rule(leasedStream.ruleCode, codegen.Leased),
	}
}

type outcome struct {
	stream
	status int
}

// load is callers that ask for codes over HTTP. It fails the test on a repeated
// code, a lost reply, or a status that it does not tolerate.
type load struct {
	t         *testing.T
	targets   []apitest.Target
	tolerated []int
	stopping  atomic.Bool
	callers   sync.WaitGroup

	mu       sync.Mutex
	outcomes map[outcome]int
	// requests holds the body that each code was given for.
	requests map[string]string
	codes    map[stream][]string
}

func newLoad(t *testing.T, targets []apitest.Target, tolerated ...int) *load {
	l := &load{
		t: t, targets: targets, tolerated: tolerated,
		outcomes: map[outcome]int{}, requests: map[string]string{}, codes: map[stream][]string{},
	}
	t.Cleanup(l.stop)
	return l
}

func (l *load) start(streams ...stream) *load {
	for caller, s := range slices.Repeat(streams, callersPerStream) {
		l.callers.Go(func() {
			for n := 0; !l.stopping.Load(); n++ {
				l.generate(s, fmt.Sprintf("%d-%d", caller, n), caller+n)
			}
		})
	}
	return l
}

// generate asks for one code. Each try goes to the next target.
func (l *load) generate(s stream, key string, try int) {
	body := fmt.Sprintf(`{"ruleCode":%q}`, s.ruleCode)
	if s.keyed {
		body = fmt.Sprintf(`{"ruleCode":%q,"idempotencyKey":%q}`, s.ruleCode, key)
	}
	for ; ; try++ {
		reply, err := l.targets[try%len(l.targets)].Send(l.t.Context(), apitest.Generate, body)
		if err != nil || reply.Status != http.StatusOK && !slices.Contains(l.tolerated, reply.Status) {
			l.failf("%s got %d %s, %v", body, reply.Status, reply.Body, err)
			return
		}
		l.record(s, body, reply)
		if reply.Status == http.StatusOK || !s.keyed {
			return
		}
	}
}

func (l *load) record(s stream, body string, reply apitest.Reply) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outcomes[outcome{s, reply.Status}]++
	if reply.Status != http.StatusOK {
		return
	}
	if first, repeated := l.requests[reply.Body]; repeated {
		l.failf("%s went to %s and to %s", reply.Body, first, body)
	}
	l.requests[reply.Body], l.codes[s] = body, append(l.codes[s], reply.Body)
}

// failf reports the first failure, and ends the load.
func (l *load) failf(format string, args ...any) {
	l.stopping.Store(true)
	if !l.t.Failed() {
		l.t.Errorf(format, args...)
	}
}

func (l *load) count(s stream, status int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.outcomes[outcome{s, status}]
}

// await returns once each stream has had so many more replies with a status.
func (l *load) await(more, status int, streams ...stream) {
	l.t.Helper()
	goals := map[stream]int{}
	for _, s := range streams {
		goals[s] = l.count(s, status) + more
	}
	for s, goal := range goals {
		waitUntil(l.t, fmt.Sprintf("%+v to get %d", s, status), func() bool { return l.count(s, status) >= goal })
	}
}

// stop lets the requests under way finish.
func (l *load) stop() {
	l.stopping.Store(true)
	l.callers.Wait()
}

// wantAccounted compares the ledger of a rule that never resets with what its
// stream received. Only a refusal with no key may have cost a strict number.
func (l *load) wantAccounted(target apitest.Target, streams ...stream) {
	l.t.Helper()
	for _, s := range streams {
		tally, received, mayBeLost := audit(l.t, target, s.ruleCode, "GLOBAL"), len(l.codes[s]), 0
		if !s.keyed {
			mayBeLost = l.count(s, http.StatusServiceUnavailable)
		}
		highest := numberIn(slices.Max(l.codes[s]))
		inRange := highest >= 1 && highest <= int(tally.Last)
		lost := int(tally.Issued) - received
		if !inRange || s != leasedStream && (lost < 0 || lost > mayBeLost) {
			l.t.Errorf("%+v received %d codes, up to %d, and may have lost %d; the audit has %+v",
				s, received, highest, mayBeLost, tally)
		}
	}
}

// wantReplays asks again with every key of a stream.
func (l *load) wantReplays(target apitest.Target, s stream) {
	l.t.Helper()
	for _, code := range l.codes[s] {
		target.Do(l.t, apitest.Generate, l.requests[code]).WantText(l.t, code)
	}
}

// numberIn returns 0 for a code that does not end in a number.
func numberIn(code string) int {
	number, _ := strconv.Atoi(code[max(len(code)-digits, 0):])
	return number
}
