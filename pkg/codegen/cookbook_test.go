package codegen_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/console/cookbook"
	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

func TestCookbook(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	recipes, err := cookbook.Recipes()
	p.Must(err)
	if len(recipes) < 15 {
		t.Fatalf("found only %d recipes", len(recipes))
	}
	for _, recipe := range recipes {
		var rule codegen.Rule
		p.Must(strictjson.Decode([]byte(recipe.Rule), &rule))
		p.Create(rule)
		for _, call := range recipe.Calls {
			request := codegen.Request{RuleCode: rule.RuleCode}
			p.Must(strictjson.Decode([]byte(call.Request), &request))
			code := p.Batch(request, 1).Codes[0]
			want := strings.ReplaceAll(regexp.QuoteMeta(call.Code), `\?`, "[0-9A-Z]")
			if !regexp.MustCompile("^" + want + "$").MatchString(code) {
				t.Errorf("%s %s gave %s; the cookbook says %s", rule.RuleCode, call.Request, code, call.Code)
			}
			if parsed, err := p.Parse(t.Context(), rule.RuleCode, code); err != nil || !parsed.Valid {
				t.Errorf("%s parses to %+v, %v", code, parsed, err)
			}
		}
	}
}
