package fault

import (
	"encoding/json/v2"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/pkg/codegen"
)

// retryTimeout fails the test if the service never comes back.
const retryTimeout = 2 * time.Minute

// caller is one client. Its methods may be used outside the test's goroutine.
type caller struct {
	*cluster
	random *rand.Rand
}

// runJobs has the callers take the jobs numbered from 0, in that order, until
// one fails.
func (c *cluster) runJobs(jobs int, do func(caller caller, job int) error) {
	queue := make(chan int, jobs)
	for job := range jobs {
		queue <- job
	}
	close(queue)
	var callers sync.WaitGroup
	var failure sync.Once
	for n := range callerCount {
		callers.Go(func() {
			caller := caller{c, rand.New(rand.NewPCG(c.seed, uint64(n)+1))}
			for job := range queue {
				if c.t.Failed() {
					return
				}
				if err := do(caller, job); err != nil {
					failure.Do(func() { c.t.Error(err) })
				}
			}
		})
	}
	callers.Wait()
}

// send repeats a request, each time to any process, while it gets 503.
func (c caller) send(route string, request any) (reply apitest.Reply, retried bool, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return reply, false, err
	}
	for began := time.Now(); time.Since(began) < retryTimeout; retried = true {
		reply, err = c.processes[c.random.IntN(processCount)].Send(c.t.Context(), route, string(body))
		if err != nil || reply.Status != http.StatusServiceUnavailable {
			return reply, retried, err
		}
		c.refusals.Add(1)
		if r, takesCodes := request.(codeRequest); takesCodes && r.IdempotencyKey == "" {
			c.numbersRefused.Add(int64(max(r.Count, 1)))
		}
	}
	return reply, true, fmt.Errorf("%s got only 503 for %v", body, retryTimeout)
}

// codeRequest asks for codes of a rule that prints its own code and a number.
type codeRequest struct {
	codegen.Request
	// Count is 0 for a single code.
	Count int `json:"count,omitzero"`
}

// generate returns the numbers in the codes that it gets. Any refusal but 503 is an error.
func (c caller) generate(r codeRequest) ([]int, error) {
	route := apitest.Generate
	if r.Count > 0 {
		route = apitest.Batch
	}
	reply, _, err := c.send(route, r)
	if err != nil {
		return nil, err
	}
	unexpected := fmt.Errorf("%+v got %d %s", r, reply.Status, reply.Body)

	codes := []string{reply.Body}
	if r.Count > 0 {
		var batch struct {
			Data codegen.Batch `json:"data"`
		}
		err = json.Unmarshal([]byte(reply.Body), &batch)
		codes = batch.Data.Codes
	}
	if reply.Status != http.StatusOK || err != nil || len(codes) != max(r.Count, 1) {
		return nil, unexpected
	}
	numbers := make([]int, len(codes))
	for i, code := range codes {
		numbers[i], err = strconv.Atoi(strings.TrimPrefix(code, r.RuleCode))
		if err != nil || code != fmt.Sprintf("%s%0*d", r.RuleCode, digits, numbers[i]) {
			return nil, unexpected
		}
	}
	return numbers, nil
}
