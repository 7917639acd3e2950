package main

import (
	"encoding/json/v2"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/testkit/apitest"
)

var seed = flag.Uint64("seed", 1, "seed of the kill test's requests and delays")

const (
	kills   = 50
	callers = 8
	digits  = 12
)

// order is one request. It has no key if key is "".
type order struct {
	rule  apitest.Rule
	key   string
	count int
}

// receipts records what callers received, over all lives of the server.
type receipts struct {
	t  *testing.T
	mu sync.Mutex
	// issued holds every code, and answers the first reply for each key.
	issued  map[string]bool
	answers map[order][]string
	// retries are keyed orders to send again: all that a kill cut off, and
	// some that it did not.
	retries []order
	cutOff  int
}

func testKill(t *testing.T, p program) {
	t.Logf("-seed=%d", *seed)
	random := rand.New(rand.NewPCG(*seed, 0))
	data := p.newStore(t)
	s := p.serve(t, "--data", data)
	// Only a rule whose every call has a key can show that it has no gap.
	gapless := s.NewRule(t, digits, apitest.Strict)
	rules := []apitest.Rule{gapless, s.NewRule(t, digits, apitest.Strict), s.NewRule(t, digits)}
	r := &receipts{t: t, issued: map[string]bool{}, answers: map[order][]string{}}

	for range kills {
		answered := make(chan struct{}, 1<<16)
		retries := r.retries
		r.retries = nil
		var load sync.WaitGroup
		for caller := range callers {
			own := rand.New(rand.NewPCG(random.Uint64(), 0))
			load.Go(func() {
				for i := caller; i < len(retries); i += callers {
					r.place(s, retries[i])
				}
				for r.place(s, randomOrder(own, rules)) {
					answered <- struct{}{}
				}
			})
		}
		go func() { load.Wait(); close(answered) }()
		for range 1 + random.IntN(100) {
			<-answered
		}
		time.Sleep(time.Duration(random.IntN(2000)) * time.Microsecond)
		s.kill()
		load.Wait()
		if t.Failed() {
			t.FailNow()
		}
		s = p.serve(t, "--data", data)
	}

	r.settle(s, gapless)
	t.Logf("%d codes, %d keys, %d keyed calls cut off", len(r.issued), len(r.answers), r.cutOff)
	if len(r.issued) < kills || r.cutOff < kills {
		t.Error("the kills did not come under load")
	}
}

// randomOrder always gives the first rule a key.
func randomOrder(random *rand.Rand, rules []apitest.Rule) order {
	o := order{rule: rules[random.IntN(len(rules))], count: 1}
	if o.rule == rules[0] || random.IntN(2) == 0 {
		o.key = fmt.Sprintf("%016x", random.Uint64())
	}
	if random.IntN(4) == 0 {
		o.count = 2 + random.IntN(20)
	}
	return o
}

// place sends an order, checks the reply against the receipts, and reports
// whether there was one.
func (r *receipts) place(s *service, o order) bool {
	route, body := apitest.Generate, o.rule.Request()
	if o.count > 1 {
		route, body = apitest.Batch, o.rule.Request(fmt.Sprintf(`"count":%d`, o.count))
	}
	reply, err := s.Send(r.t.Context(), route, body, "Idempotency-Key: "+o.key)

	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		if o.key != "" {
			r.retries = append(r.retries, o)
			r.cutOff++
		}
		return false
	}
	codes := codesIn(reply, o.count)
	if len(codes) != o.count {
		r.t.Errorf("%+v got %d %s", o, reply.Status, reply.Body)
		return false
	}
	r.record(o, codes)
	return true
}

func codesIn(reply apitest.Reply, count int) []string {
	if reply.Status == 200 && count == 1 {
		return []string{reply.Body}
	}
	var batch struct {
		Data struct {
			Codes []string `json:"codes"`
		} `json:"data"`
	}
	if json.Unmarshal([]byte(reply.Body), &batch) != nil {
		return nil
	}
	return batch.Data.Codes
}

func (r *receipts) record(o order, codes []string) {
	if first, replayed := r.answers[o]; replayed {
		if !slices.Equal(codes, first) {
			r.t.Errorf("%+v got %v, but at first %v", o, codes, first)
		}
		return
	}
	for _, code := range codes {
		if r.issued[code] {
			r.t.Errorf("%s was issued twice", code)
		}
		r.issued[code] = true
	}
	if o.key != "" {
		r.answers[o] = codes
		if len(r.answers)%4 == 0 {
			r.retries = append(r.retries, o)
		}
	}
}

// settle sends every key once more, and checks that the gapless rule has given
// exactly 1 to N.
func (r *receipts) settle(s *service, gapless apitest.Rule) {
	orders := r.retries
	for o := range r.answers {
		orders = append(orders, o)
	}
	for _, o := range orders {
		if !r.place(s, o) {
			r.t.Fatalf("%+v got no answer", o)
		}
	}

	total := 0
	for o, codes := range r.answers {
		if o.rule == gapless {
			total += len(codes)
		}
	}
	code := func(n int) string { return fmt.Sprintf("%s%0*d", gapless.Code, digits, n) }
	for n := 1; n <= total; n++ {
		if !r.issued[code(n)] {
			r.t.Fatalf("no caller received %s, of %d", code(n), total)
		}
	}
	s.Do(r.t, apitest.Generate, gapless.Request()).WantText(r.t, code(total+1))
}
