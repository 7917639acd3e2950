package stress

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

func TestARuleIsEditedUnderLoad(t *testing.T) {
	t.Parallel()
	random, store := newRandom(t, 0), memstore.New()
	var shared clock
	shared.set(time.Now())
	generators := []*codegen.Generator{
		newGenerator(t, store, shared.now, numbered("EDITED", codegen.Strict)),
		newGenerator(t, store, shared.now),
	}
	targets := []apitest.Target{serve(t, generators[0]), serve(t, generators[1])}
	keyed, plain := stream{"EDITED", true}, stream{"EDITED", false}
	const body = `{"ruleCode":"EDITED"}`

	l := newLoad(t, targets, http.StatusConflict).start(keyed, plain)
	// edit lets the processes disagree about the rule for a while, and then lets the promised 5 s pass.
	edit := func(change func(*codegen.Rule)) {
		editor := generators[random.IntN(len(generators))]
		rule, err := editor.UpdateRule(t.Context(), 1, func(rule *codegen.Rule) error {
			change(rule)
			return nil
		})
		check(t, err)
		status := http.StatusOK
		if rule.Status == codegen.Disabled {
			status = http.StatusConflict
		}
		l.await(10, status, plain)
		shared.set(shared.now().Add(5 * time.Second))
	}
	for version := range 40 {
		prefix := fmt.Sprintf("V%02d-", version)
		edit(func(rule *codegen.Rule) {
			rule.Segments[0], rule.Status = ruletest.Text(prefix), codegen.Enabled
			rule.SeqStrategy, rule.LeaseSize = ruletest.Strategies[random.IntN(2)], 100
		})
		for _, target := range targets {
			reply := target.Do(t, apitest.Generate, body)
			if !strings.HasPrefix(reply.Body, prefix) {
				t.Fatalf("got %s, 5 s after the prefix became %s", reply.Body, prefix)
			}
			l.record(plain, body, reply)
		}
		if version%8 == 0 {
			edit(func(rule *codegen.Rule) { rule.Status = codegen.Disabled })
			for _, target := range targets {
				target.Do(t, apitest.Generate, body).WantError(t, http.StatusConflict, codegen.ErrRuleDisabled)
			}
		}
	}
	l.stop()

	// A new prefix would hide a repeated number.
	last, owners := int(audit(t, targets[0], "EDITED", "GLOBAL").Last), map[int]string{}
	for _, code := range slices.Concat(l.codes[keyed], l.codes[plain]) {
		number := numberIn(code)
		if owners[number] != "" || number < 1 || number > last {
			t.Fatalf("got %s after %q, from a counter at %d", code, owners[number], last)
		}
		owners[number] = code
	}
	l.wantReplays(targets[1], keyed)
}
