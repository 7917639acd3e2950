package main

import (
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/pkg/codegen"
)

// incident is a store that went on serving after its backup, and the restore of that backup.
type incident struct {
	*receipts
	// The flags that name each store, and the old one to recover.
	old, restored, from []string

	rules                      []apitest.Rule
	idleAtBackup, createdLater apitest.Rule
	keyedBeforeBackup          []order
	streams                    atomic.Uint64
}

func (i *incident) unfold(t *testing.T, p program, backUp func(*service)) {
	i.receipts = &receipts{t: t, issued: map[string]bool{}, answers: map[order][]string{}}
	s := p.serve(t, i.old...)
	i.rules = []apitest.Rule{
		s.NewRule(t, digits, apitest.Strict),
		s.NewRule(t, digits, apitest.Strict),
		s.NewRule(t, digits),
	}
	i.idleAtBackup = s.NewRule(t, 8, apitest.Strict)
	i.traffic(s, 120)
	i.keyedBeforeBackup = slices.Collect(maps.Keys(i.answers))

	backUp(s)

	i.traffic(s, 120)
	i.createdLater = s.NewRule(t, 4, apitest.Strict)
	s.Do(t, apitest.Generate, i.createdLater.Request()).WantText(t, i.createdLater.Code+"0001")
	s.Do(t, apitest.Generate, i.idleAtBackup.Request()).WantText(t, i.idleAtBackup.Code+"00000001")
	s.kill()
}

// traffic places new orders. The receipts fail the test if a code repeats.
func (i *incident) traffic(s *service, orders int) {
	random := rand.New(rand.NewPCG(*seed, i.streams.Add(1)))
	for range orders {
		if o := randomOrder(random, i.rules); !i.place(s, o) {
			i.t.Errorf("%+v got no answer", o)
			return
		}
	}
}

func (i *incident) underLoad(s *service, action func()) {
	var done atomic.Bool
	var load sync.WaitGroup
	defer load.Wait()
	defer done.Store(true)
	for range 4 {
		load.Go(func() {
			for !done.Load() && !i.t.Failed() {
				i.traffic(s, 5)
			}
		})
	}
	action()
}

func (i *incident) recover(flags ...string) []string {
	return slices.Concat([]string{"recover"}, i.restored, flags)
}

// expectRefusal checks that the restored store can be read, and does nothing else.
func (i *incident) expectRefusal(t *testing.T, p program) {
	t.Helper()
	s := p.serve(t, append(slices.Clone(i.restored), "--samples")...)
	defer s.kill()
	for _, rule := range append(slices.Clone(i.rules), i.idleAtBackup) {
		s.Do(t, apitest.Generate, rule.Request()).WantError(t, 503, codegen.ErrUnavailable, "codegen recover")
	}
	s.Do(t, apitest.CreateRule, `{"ruleCode":"NEW","ruleName":"New","segments":[`+
		`{"type":"PREFIX","value":"N"},{"type":"SEQUENCE","resetBy":"GLOBAL","paddingLen":4}]}`).
		WantError(t, 503, codegen.ErrUnavailable, "codegen recover")
	if rules := s.Do(t, apitest.ListRules, "").Data[[]any](t); len(rules) != 4 {
		t.Errorf("the restored store lists %d rules, want 4", len(rules))
	}
	expectMention(t, s.line(t), "codegen recover")
}
