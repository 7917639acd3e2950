package fault

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

const digits = 8

func testStrictWithKeys(t *testing.T, c *cluster) {
	w := workload{ruleCode: "KEYED", strategy: codegen.Strict, requests: 600, keyedPercent: 100}
	numbers := w.run(c)
	for i, number := range numbers {
		if number != i+1 {
			t.Fatalf("no caller received %d; they got %d numbers, up to %d", i+1, len(numbers), slices.Max(numbers))
		}
	}
	if next := w.next(c); next != len(numbers)+1 {
		t.Errorf("the number after %d is %d", len(numbers), next)
	}
	if c.lateApplied.Load() == 0 {
		t.Error("no late write came before its retry")
	}
}

func testStrictWithoutKeys(t *testing.T, c *cluster) {
	// Concurrent callers share a write, so it takes more of them to meet each fault.
	w := workload{ruleCode: "PLAIN", strategy: codegen.Strict, requests: 2500}
	highest := slices.Max(w.run(c))
	if next := w.next(c); next <= highest {
		t.Errorf("the number after %d is %d", highest, next)
	}
}

func testLeased(_ *testing.T, c *cluster) {
	workload{ruleCode: "LEASED", strategy: codegen.Leased, requests: 1500, keyedPercent: 50}.run(c)
}

// workload is singles and batches of one rule.
type workload struct {
	ruleCode     string
	strategy     codegen.Strategy
	requests     int
	keyedPercent int
}

// run sends the requests under faults, with an outage on the way. It checks that
// no number repeats and every key replays, and returns the numbers, sorted.
func (w workload) run(c *cluster) []int {
	t := c.t
	rule, err := json.Marshal(numberedRule(w.ruleCode, w.ruleCode, w.strategy))
	if err != nil {
		t.Fatal(err)
	}
	c.processes[0].Do(t, apitest.CreateRule, string(rule)).Data[codegen.Int](t)

	requests := w.draw(c.seed)
	received := make([][]int, len(requests))
	c.underFaults(func() {
		c.runJobs(len(requests), func(caller caller, job int) (err error) {
			if job == len(requests)/3 {
				c.beginOutage()
			}
			received[job], err = caller.generate(requests[job])
			return err
		})
	})
	if c.refusals.Load() == 0 {
		t.Error("no caller had to retry a 503")
	}
	numbers := w.distinctNumbers(t, requests, received)

	c.runJobs(len(requests), func(caller caller, job int) error {
		if requests[job].IdempotencyKey == "" {
			return nil
		}
		again, err := caller.generate(requests[job])
		if err == nil && !slices.Equal(again, received[job]) {
			err = fmt.Errorf("key %s gave %v, and replays %v", requests[job].IdempotencyKey, received[job], again)
		}
		return err
	})
	w.checkAudit(c, numbers)
	return numbers
}

func (c *cluster) audit(ruleCode string) codegen.Audit {
	c.t.Helper()
	reply := c.processes[0].Do(c.t, apitest.Audit+"?resetKey=GLOBAL&ruleCode="+ruleCode, "")
	return reply.Data[codegen.Audit](c.t)
}

// checkAudit compares the ledger with the numbers that callers received.
func (w workload) checkAudit(c *cluster, numbers []int) {
	t := c.t
	audit := c.audit(w.ruleCode)
	t.Logf("callers received %d numbers; audit: %+v", len(numbers), audit.Tally)

	want, received := codegen.Tally{First: 1, Last: audit.Last, Issued: audit.Last}, len(numbers)
	if w.strategy == codegen.Leased {
		want.Issued, want.Leased = 0, audit.Last
	}
	if audit.Tally != want || int(audit.Last) < slices.Max(numbers) {
		t.Errorf("the audit has %+v; want %+v, and no less than %d", audit.Tally, want, slices.Max(numbers))
	}
	// Only a 503 to a request with no key can leave a strict number with no one.
	lost, mayBeLost := int(audit.Issued)-received, int(c.numbersRefused.Load())
	if w.strategy == codegen.Strict && lost > mayBeLost {
		t.Errorf("%d issued numbers reached no caller, though 503s without a key were for only %d", lost, mayBeLost)
	}
}

// draw makes random requests. It repeats some keyed ones back to back, so that
// several callers race with one key.
func (w workload) draw(seed uint64) (requests []codeRequest) {
	random := rand.New(rand.NewPCG(seed, callerCount+1))
	for len(requests) < w.requests {
		r, racers := codeRequest{RuleCode: w.ruleCode}, 1
		if random.IntN(4) == 0 {
			r.Count = 1 + random.IntN(20)
		}
		if random.IntN(100) < w.keyedPercent {
			r.IdempotencyKey = fmt.Sprint("order-", len(requests))
			if random.IntN(5) == 0 {
				racers = 3
			}
		}
		requests = append(requests, slices.Repeat([]codeRequest{r}, racers)...)
	}
	return requests
}

func (w workload) distinctNumbers(t *testing.T, requests []codeRequest, received [][]int) []int {
	byKey, owners := map[string][]int{}, map[int]int{}
	for job, numbers := range received {
		if key := requests[job].IdempotencyKey; key != "" {
			if first, raced := byKey[key]; raced {
				if !slices.Equal(first, numbers) {
					t.Fatalf("key %s gave one caller %v and another %v", key, first, numbers)
				}
				continue
			}
			byKey[key] = numbers
		}
		for i, number := range numbers {
			if owner, taken := owners[number]; taken {
				t.Fatalf("requests %d and %d both got the number %d", owner, job, number)
			}
			if w.strategy == codegen.Strict && number != numbers[0]+i {
				t.Fatalf("the strict batch %v is not consecutive", numbers)
			}
			owners[number] = job
		}
	}
	return slices.Sorted(maps.Keys(owners))
}

// next takes one more number.
func (w workload) next(c *cluster) (number int) {
	c.runJobs(1, func(caller caller, _ int) error {
		numbers, err := caller.generate(codeRequest{RuleCode: w.ruleCode, IdempotencyKey: "next"})
		if err == nil {
			number = numbers[0]
		}
		return err
	})
	return number
}

func numberedRule(code, prefix string, strategy codegen.Strategy) codegen.Rule {
	return ruletest.Rule(code, strategy, ruletest.Text(prefix), ruletest.Sequence(digits, codegen.Global))
}
