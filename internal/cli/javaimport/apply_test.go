package javaimport

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	ruleHeader = "id\trule_name\trule_code\tsegment_config\tseparator\t" +
		"letter_case\ttotal_length\tseq_strategy\tstatus\tdeleted\n"
	sequenceHeader = "rule_id,reset_key,current_value,max_value\n"
)

// ruleRow prints a prefix, a date if it has a format, and four digits.
func ruleRow(id int, code, prefix, format, resetBy string, deleted int) string {
	if format != "" {
		format = fmt.Sprintf(`{"type":"DATE","format":%q},`, format)
	}
	return fmt.Sprintf("%d\t%s\t%[2]s\t"+`[{"type":"PREFIX","value":%q},%s`+
		`{"type":"SEQUENCE","resetBy":%q,"paddingLen":4,"maxValue":9999}]`+"\t\t0\t0\tlock\t0\t%d\n",
		id, code, prefix, format, resetBy, deleted)
}

func newTarget() *codegen.Generator { return must(codegen.New(memstore.New(), codegen.Options{})) }

func checked(t *testing.T, target Target, rules, sequences string, options Options) *Plan {
	t.Helper()
	plan := read(ruleHeader+rules, sequenceHeader+sequences, options)
	if err := plan.Check(t.Context(), target, func() {}); err != nil {
		t.Fatal(err)
	}
	return plan
}

func apply(t *testing.T, target Target, plan *Plan) {
	t.Helper()
	expectFindings(t, plan.Problems)
	if err := plan.Apply(t.Context(), target, func() {}); err != nil {
		t.Fatal(err)
	}
}

func expectNext(t *testing.T, target *codegen.Generator, ruleCode, bizDate, want string) {
	t.Helper()
	if code, err := target.Generate(t.Context(), codegen.Request{RuleCode: ruleCode, BizDate: bizDate}); code != want {
		t.Errorf("got %q, %v; want %s", code, err, want)
	}
}

func TestEveryBadRowIsReportedAndNothingIsWritten(t *testing.T) {
	target := newTarget()
	apply(t, target, checked(t, target, ruleRow(9, "HELD", "H", "", "GLOBAL", 0), "9,GLOBAL,1,9999", Options{}))
	plan := checked(t, target, ruleRow(1, "GOOD", "G", "", "GLOBAL", 0)+
		ruleRow(2, "DAILY", "D", "yyyy", "DAY", 0)+
		ruleRow(3, "TWIN", "G", "", "GLOBAL", 0)+
		ruleRow(4, "WEEK_YEAR", "W", "YYYYMMdd", "DAY", 0)+
		ruleRow(5, "HELD", "X", "", "GLOBAL", 0)+
		ruleRow(6, "LIKE_HELD", "H", "", "GLOBAL", 0)+
		ruleRow(6, "SAME_ID", "S", "", "GLOBAL", 0),
		"1,GLOBAL,5,9999\n8,GLOBAL,5,9999\n1,GLOBAL,x,9999", Options{})
	expectFindings(t, plan.Problems,
		`^rules:3: error 14: DAILY: .*"yyyyMMdd".*--allow-repeats DAILY`, "^rules:4: error 14: TWIN: .*rule GOOD",
		"^rules:5: error 400: .*yyyyMMdd", "^rules:6: error 10: ",
		"^rules:7: error 14: .*rule HELD", "^rules:8: id 6 is on line 7",
		"^sequences:3: rule_id 8", "^sequences:4: current_value")
	if err := plan.Apply(t.Context(), target, func() {}); err == nil {
		t.Error("a plan with problems was applied")
	}
	if rules := must(target.Rules(t.Context(), codegen.RuleFilter{})); len(rules) != 1 {
		t.Errorf("the target has %d rules, want 1", len(rules))
	}
}

func TestWaysPastError14(t *testing.T) {
	rules := ruleRow(1, "OLD", "A", "", "GLOBAL", 1) + ruleRow(2, "NEW", "A", "", "GLOBAL", 0) +
		ruleRow(3, "TICKET", "T", "", "DAY", 0)
	const sequences = "1,GLOBAL,90,9999\n2,GLOBAL,5,9999\n3,20260715,8,9999"
	target := newTarget()
	expectFindings(t, checked(t, target, rules, sequences, Options{}).Problems,
		"^rules:2: error 14: OLD: .*is deleted.*--skip-rule OLD", "^rules:4: error 14: .*--allow-repeats TICKET")
	withTypo := Options{Skip: []string{"OLD", "TICKET", "TYPO"}}
	expectFindings(t, checked(t, target, rules, sequences, withTypo).Problems, "TYPO")

	options := Options{Skip: []string{"old"}, AllowRepeats: []string{"ticket"}}
	apply(t, target, checked(t, target, rules, sequences, options))
	expectNext(t, target, "NEW", "", "A0006")
	expectNext(t, target, "TICKET", "2026-07-15", "T0009")
}

func TestADeletedRulesCodesStayTaken(t *testing.T) {
	target := newTarget()
	apply(t, target, checked(t, target, ruleRow(1, "OLD", "A", "", "GLOBAL", 1), "1,GLOBAL,90,9999", Options{}))
	plan := checked(t, target, ruleRow(2, "NEW", "A", "", "GLOBAL", 0), "2,GLOBAL,1,9999", Options{})
	expectFindings(t, plan.Problems, "error 14: .*the deleted rule OLD")
}

func TestCountersAtTheEdges(t *testing.T) {
	target := newTarget()
	plan := checked(t, target, ruleRow(1, "UNUSED", "U", "", "GLOBAL", 0)+
		ruleRow(2, "FULL", "F", "", "GLOBAL", 0)+
		ruleRow(3, "EDITED", "E", "yyyyMM", "MONTH", 0),
		"1,GLOBAL,0,9999\n2,GLOBAL,10000,9999\n3,202607,3,9999\n3,20260630,70,9999", Options{})
	apply(t, target, plan)
	expectFindings(t, plan.Notes, "UNUSED has no counter", "FULL cannot issue", "^sequences:5: .*resetBy")
	expectNext(t, target, "UNUSED", "", "U0001")
	expectNext(t, target, "EDITED", "2026-07-01", "E2026070004")
	_, err := target.Generate(t.Context(), codegen.Request{RuleCode: "FULL"})
	if !errors.Is(err, codegen.ErrExhausted) {
		t.Errorf("a lease beyond the limit gave %v", err)
	}
}

func TestARuleThatDiffersOnTheServerIsNoted(t *testing.T) {
	target := newTarget()
	apply(t, target, checked(t, target, ruleRow(1, "A", "A", "", "GLOBAL", 0), "1,GLOBAL,5,9999", Options{}))
	expectFindings(t, checked(t, target, ruleRow(1, "A", "A", "", "GLOBAL", 0), "1,GLOBAL,5,9999", Options{}).Notes)
	expectFindings(t, checked(t, target, ruleRow(1, "A", "B", "", "GLOBAL", 0), "1,GLOBAL,5,9999", Options{}).Notes,
		"^rules:2: A is on the server already")
}

// failing stops answering after so many imports.
type failing struct {
	Target
	callsLeft int
}

func (f *failing) Import(ctx context.Context, call codegen.Import) (codegen.ImportResult, error) {
	f.callsLeft--
	if f.callsLeft < 0 {
		return codegen.ImportResult{}, codegen.ErrUnavailable.Errorf("down")
	}
	return f.Target.Import(ctx, call)
}

func TestAnInterruptedImportResumes(t *testing.T) {
	rules := ruleRow(1, "LIVE", "L", "yyyyMMdd", "DAY", 0) + ruleRow(2, "GONE", "G", "yyyyMMdd", "DAY", 1)
	const days = codegen.MaxImportedCounters + 1
	var sequences strings.Builder
	for day := range days {
		date := time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC)
		fmt.Fprintf(&sequences, "1,%s,7,9999\n2,%[1]s,7,9999\n", date.Format("20060102"))
	}
	for calls, wantRaised := range []int{2 * days, days + 1, days, 1} {
		target := newTarget()
		plan := checked(t, target, rules, sequences.String(), Options{})
		if err := plan.Apply(t.Context(), &failing{target, calls}, func() {}); !errors.Is(err, codegen.ErrUnavailable) {
			t.Fatalf("after %d calls: got %v", calls, err)
		}
		plan = checked(t, target, rules, sequences.String(), Options{})
		apply(t, target, plan)
		if raised := plan.Rules[0].Result.Raised + plan.Rules[1].Result.Raised; raised != wantRaised {
			t.Errorf("after %d calls: raised %d counters, want %d", calls, raised, wantRaised)
		}
		expectNext(t, target, "LIVE", "2024-01-01", "L202401010008")
		if _, err := target.Rule(t.Context(), 2); !errors.Is(err, codegen.ErrRuleNotFound) {
			t.Errorf("the deleted rule gave %v", err)
		}
	}
}

func TestAServerThatIsDownIsNotBlamedOnARow(t *testing.T) {
	plan := read(sample("rules.csv"), sample("sequences.csv"), Options{})
	err := plan.Check(t.Context(), &failing{Target: newTarget()}, func() {})
	if !errors.Is(err, codegen.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
	expectFindings(t, plan.Problems)
}
