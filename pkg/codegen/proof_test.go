package codegen_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

// notation builds a strict rule from words such as 'A, D:yyyy, F:ss, B:client,
// R:4, C:LUHN and S:4:DAY. After a + come more JSON members of the segment, and
// a word that starts with + holds members of the rule.
func notation(t testing.TB, code, words string) codegen.Rule {
	t.Helper()
	var segments []string
	members := ""
	for word := range strings.FieldsSeq(words) {
		word, more, _ := strings.Cut(word, "+\"")
		if more != "" {
			more = `,"` + more
		}
		if word == "" {
			members += more
			continue
		}
		argument := strings.TrimPrefix(word[1:], ":")
		width, period, _ := strings.Cut(argument, ":")
		segments = append(segments, "{"+map[byte]string{
			'\'': `"type":"PREFIX","value":` + strconv.Quote(argument),
			'D':  `"type":"DATE","format":` + strconv.Quote(argument),
			'F':  `"type":"FISCAL_YEAR","format":` + strconv.Quote(argument),
			'B':  `"type":"BIZ_FIELD","field":` + strconv.Quote(argument),
			'R':  `"type":"RANDOM","length":` + argument,
			'C':  `"type":"CHECK","algorithm":` + strconv.Quote(argument),
			'S':  fmt.Sprintf(`"type":"SEQUENCE","paddingLen":%s,"resetBy":%q`, width, period),
		}[word[0]]+more+"}")
	}
	rule := ruletest.Rule(code, codegen.Strict)
	text := `{"segments":[` + strings.Join(segments, ",") + "]" + members + "}"
	if err := strictjson.Decode([]byte(text), &rule); err != nil {
		t.Fatal(words, err)
	}
	return rule
}

const own = `+"ownCounter":true`

func TestRulesThatWouldRepeatAreRefused(t *testing.T) {
	for words, fix := range map[string]string{
		`D:yyyy S:4:MONTH`: `set segments[0].format to "yyyyMM"`,
		`D:MMdd S:4:DAY`:   `set segments[0].format to "yyyyMMdd"`,
		`'A S:4:DAY`:       `add the segment {"type":"DATE","format":"yyyyMMdd"} before the sequence`,
		`D:yyyy S:4:FISCAL_YEAR +"fiscalYearStart":7`: `replace segments[0] with ` +
			`{"type":"FISCAL_YEAR","format":"ss-ee"}`,
		`S:4+"paddingChar":"1"`:                        "leave out segments[0].paddingChar",
		`D:yyMd S:4:DAY`:                               `set segments[0].format to "yyMMdd"`,
		`D:yyyyMMdd S:2:HOUR`:                          `"yyyyMMddHH"`,
		`D:yyyyMM S:2:WEEK`:                            `"YYYYww"`,
		`D:yyyyMMMMM S:2:QUARTER`:                      `"yyyyQQQ"`,
		`F:s S:2:FISCAL_YEAR`:                          "ss-ee",
		`D:yyyyM S:0:YEAR`:                             `"yyyyMM"`,
		`'A R:16 S:4:DAY`:                              "DATE",
		`S:3:DAY C:LUHN`:                               "DATE",
		`S:2+"alphabet":"0aA" +"letterCase":1`:         "set letterCase to 0",
		`B:shop` + own + ` S:0`:                        `set separator to "-"`,
		`B:a` + own + ` B:b` + own + ` S:3`:            `set separator to "-"`,
		`B:shop S:4+"maxValue":99999`:                  `set separator to "-"`,
		`D:yyyy S:4:MONTH+"paddingChar":"1"`:           `"yyyyMM", and leave out`,
		`B:a+"pattern":"[a-]+" S:2+"paddingChar":"1-"`: "paddingChar",
	} {
		t.Run(words, func(t *testing.T) {
			p := ruletest.Start(t, memstore.New())
			rule := notation(t, "P", words)
			_, err := p.CreateRule(t.Context(), rule)
			ruletest.WantError(t, err, codegen.ErrMayRepeat, fix)
			t.Log(err)
			collision := codegen.AsError(err).Collision
			wantCollision(t, collision, rule, rule)
			p.Create(collision.Fix.Rule)
		})
	}
}

func TestTheMessageShowsBothRequests(t *testing.T) {
	_, err := ruletest.Start(t, memstore.New()).CreateRule(t.Context(), notation(t, "P", `'INV D:yyyy S:4:MONTH`))
	ruletest.WantError(t, err, codegen.ErrMayRepeat, "the code INV20260001 could be issued twice: "+
		"as number 1 (bizDate 2026-07-15) of this rule, and as number 1 (bizDate 2026-08-01) of the same rule")
}

func TestSoundRulesAreAccepted(t *testing.T) {
	for _, words := range []string{
		`D:yyyyMMdd S:4:YEAR`, `D:yyMMdd S:0:DAY`, `D:yyyy-M-d S:4:DAY`, `D:yyD S:4:DAY`, `D:yyyyMd S:4:YEAR`,
		`D:YYww S:3:WEEK`, `D:yyyyMMdd S:3:WEEK`, `D:YYYY 'W D:ww S:3:WEEK`, `D:yyMMM S:2:QUARTER`, `S:0:DAY D:ddMMyy`,
		`D:yyyyMMddHHmmssSSS S:3:HOUR`, `F:ss-ee S:6:FISCAL_YEAR +"fiscalYearStart":4`,
		`F:ee S:6:FISCAL_YEAR +"fiscalYearStart":4`,
		`D:yyQ S:3:FISCAL_YEAR +"fiscalYearStart":7`, `D:yyyy S:3:FISCAL_YEAR`, `S:4+"paddingChar":"X"`,
		`S:4+"paddingChar":"1","startAt":1000`, `S:32+"alphabet":"01"`, `S:3+"letters":8`,
		`B:shop` + own + ` S:4`, `B:shop` + own + `,"pattern":"[A-Z]+" S:0`, `B:shop` + own + `,"length":3 S:0`,
		`B:a B:b S:4`, `B:a` + own + ` B:b` + own + ` S:0 +"separator":"-"`, `B:a` + own + ` '/ B:b S:3`,
		`B:a` + own + `,"pattern":"[\\p{L}\\d]{1,20}" D:yyyy S:0:YEAR +"separator":"-","letterCase":1`,
		`B:a` + own + `,"pattern":"[\\p{L}\\d-]{1,30}" D:yyyy S:4:YEAR +"separator":"-"`,
		`B:a` + own + `,"pattern":"[\\p{L}\\d]{1,32}" D:yyyyMMdd S:4:DAY`, `B:a+"pattern":"A|B[^\\d\\D]" S:3`,
		`B:a+"pattern":"(\\pL*){20}" S:3`, `'A S:3:DAY +"allowRepeats":true`,
	} {
		if _, err := ruletest.Start(t, memstore.New()).CreateRule(t.Context(), notation(t, "P", words)); err != nil {
			t.Errorf("%s: %v", words, err)
		}
	}
}

func TestPairs(t *testing.T) {
	const (
		neighbour = "another rule"
		edit      = "an edit"
		accepted  = ""
	)
	for _, row := range []struct{ first, kind, second, refusal string }{
		{`'ID S:3`, neighbour, `'ID S:3`, "of rule FIRST"},
		{`'PO D:yyMMdd S:4:DAY`, neighbour, `'POS D:yyMMdd S:4:DAY`, accepted},
		{`'PO S:0`, neighbour, `'PR S:0`, accepted},
		{`'R1 S:3`, neighbour, `'R10 S:3`, accepted},
		{`'R1 S:0`, neighbour, `'R10 S:0`, accepted},
		{`'R1 S:0`, neighbour, `'R11 S:0`, "R111"},
		{`'id S:3 +"letterCase":1`, neighbour, `'ID S:3`, "ID001"},
		{`'ID S:3+"maxValue":499`, neighbour, `'ID S:3+"startAt":500`, accepted},
		{`'A S:0 +"totalLength":4`, neighbour, `'A1 S:3`, accepted},
		{`D:yyyyMMdd S:2:DAY`, neighbour, `D:ddMMyyyy S:2:DAY`, accepted},
		{`D:yyMMdd S:2:DAY`, neighbour, `D:ddMMyy S:2:DAY`, "of rule FIRST"},
		{`'INV- S:3`, neighbour, `B:shop S:3`, `shop "INV-"`},
		{`'INV- S:3`, neighbour, `B:shop+"length":3 S:3`, accepted},
		{`'INV- S:3`, neighbour, `B:shop+"pattern":"[A-Z]+" S:3`, accepted},
		{`'AB S:3`, neighbour, `B:shop+"pattern":"[a-z]+" S:3 +"letterCase":1`, `shop "ab"`},
		{`'A S:4`, neighbour, `'A S:3 C:MOD97_10+"over":[1]`, accepted},
		{`'A S:5`, neighbour, `'A S:3 C:MOD97_10+"over":[1]`, "of rule FIRST"},
		{`'PO D:yyyy S:3`, neighbour, `'PO F:ssee S:0 C:MOD97_10+"over":[1,2]`, "of rule FIRST"},
		{`'AXY S:3`, neighbour, `'A R:2 S:3`, "should the random part come out so"},
		{`'A S:3:DAY +"allowRepeats":true`, neighbour, `'A S:3:DAY +"allowRepeats":true`, accepted},
		{`'A S:3`, neighbour, `'A S:3:DAY +"allowRepeats":true`, "of rule FIRST"},

		{`'A D:yyMMdd S:4:DAY`, edit, `'A D:yyMMdd S:6:DAY`, accepted},
		{`'A D:yyMMdd S:4:DAY+"maxValue":99999`, edit, `'A D:yyMMdd S:5:DAY`, accepted},
		{`'A D:yyMMdd S:4:DAY`, edit, `'A D:yyMMdd S:4:DAY+"maxValue":999999`, accepted},
		{`'A D:yyMMdd S:4:DAY`, edit, `'B D:yyMMdd S:4:MONTH`, accepted},
		{`'A S:0`, edit, `'A S:6`, accepted},
		{`'A S:4`, edit, `'A0 S:3`, accepted},
		{`D:yyyy S:4:YEAR`, edit, `'20 D:yy S:4:YEAR`, accepted},
		{`D:yyyy-MM-dd S:4:DAY`, edit, `D:yyyy-M-d S:4:DAY`, accepted},
		{`F:ss S:4:FISCAL_YEAR`, edit, `F:ss S:4:FISCAL_YEAR +"fiscalYearStart":4`, accepted},
		{`B:a` + own + ` S:3 +"separator":"-"`, edit, `B:b` + own + ` S:5 +"separator":"-"`, accepted},
		{`'A D:yyMMdd S:4:DAY`, edit, `'A D:yyMMdd S:4:MONTH`, `set segments[2].resetBy to "DAY"`},
		{`'A S:4`, edit, `'A1 S:3`, "its version 1"},
		{`'A S:3`, edit, `'A S:3+"alphabet":"0123456789ABCDEF"`, "its version 1"},
		{`B:a S:3`, edit, `B:a` + own + ` S:3`, "its version 1"},
		{`B:a` + own + ` S:3`, edit, `B:a` + own + ` S:4`, "its version 1"},
		{`'A S:3:DAY +"allowRepeats":true`, edit, `'A S:3`, "its version 1"},
		// Raising startAt does not move a counter that has begun.
		{`'A S:4`, edit, `'B S:4+"paddingChar":"1","startAt":1000`, "the same rule"},
	} {
		t.Run(row.first+" then "+row.second, func(t *testing.T) {
			p := ruletest.Start(t, memstore.New())
			first, second := p.Create(notation(t, "FIRST", row.first)), notation(t, "SECOND", row.second)
			p.Batch(codegen.Request{RuleCode: "FIRST", BizParams: codegen.Params{"a": "x"}}, 1)
			save := func(rule codegen.Rule) error {
				if row.kind == neighbour {
					_, err := p.CreateRule(t.Context(), rule)
					return err
				}
				rule.RuleCode, rule.Version = first.RuleCode, first.Version
				return p.TryEdit(first, func(r *codegen.Rule) { *r = rule })
			}
			err := save(second)
			if row.refusal == accepted {
				p.Must(err)
				return
			}
			ruletest.WantError(t, err, codegen.ErrMayRepeat, row.refusal)
			t.Log(err)
			collision := codegen.AsError(err).Collision
			other := first
			if row.refusal == "the same rule" {
				other = second
			}
			wantCollision(t, collision, second, other)
			p.Must(save(collision.Fix.Rule))
		})
	}
}

func TestOnlyVersionsThatWereUsedStandInTheWay(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	for _, code := range []string{"USED", "UNUSED"} {
		rule := p.Create(notation(t, code, "'"+code+" S:3"))
		if code == "USED" {
			p.Next(code, "USED001")
		}
		p.Edit(rule, func(r *codegen.Rule) { r.Segments[0] = ruletest.Text(code + "-") })
		p.Must(p.DeleteRule(t.Context(), rule.ID))
	}
	for i, prefix := range []string{"UNUSED", "UNUSED-", "USED-"} {
		p.Create(notation(t, fmt.Sprint("NEW", i), "'"+prefix+" S:3"))
	}
	_, err := p.CreateRule(t.Context(), notation(t, "NEW", "'USED S:3"))
	ruletest.WantError(t, err, codegen.ErrMayRepeat, "the deleted rule USED")
	_, err = p.CreateRule(t.Context(), notation(t, "UNUSED", "'UNUSED- S:3"))
	ruletest.WantError(t, err, codegen.ErrMayRepeat, "rule NEW1")
}

func TestARefusedBatchLeavesItsRuleUnused(t *testing.T) {
	for _, strategy := range ruletest.Strategies {
		p := ruletest.Start(t, memstore.New())
		rule := p.Create(ruletest.Daily("P", strategy))
		for _, key := range []string{"", "k"} {
			_, err := p.GenerateBatch(t.Context(), codegen.Request{RuleCode: "P", IdempotencyKey: key}, 10_000)
			ruletest.WantError(t, err, codegen.ErrExhausted)
		}
		p.Edit(rule, func(r *codegen.Rule) { r.Segments[2] = ruletest.Sequence(4, codegen.Month) })
	}
}

func TestAValueThatCouldBeSplitInTwoWaysIsRefused(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	p.Create(notation(t, "P", `B:a`+own+` B:b`+own+` S:3 +"separator":"-"`))
	params := codegen.Params{"a": "x-y", "b": "z"}
	p.Refuses(codegen.Request{RuleCode: "P", BizParams: params}, codegen.ErrBadRequest, "bizParams.a must not hold")
	p.Gives(codegen.Request{RuleCode: "P", BizParams: codegen.Params{"a": "x_y", "b": "z"}}, "x_y-z-001")
}

func TestTwoDigitsNeverStandFor1999(t *testing.T) {
	p := ruletest.Start(t, memstore.New())
	p.Create(notation(t, "F", `'F F:ss-ee S:1:FISCAL_YEAR +"fiscalYearStart":4`))
	p.Create(notation(t, "W", `'W D:YYww S:1:WEEK`))
	p.Gives(codegen.Request{RuleCode: "F", BizDate: "2099-12-31"}, "F99-001")
	p.Refuses(codegen.Request{RuleCode: "F", BizDate: "2000-03-31"}, codegen.ErrBadRequest, "1999")
	p.Gives(codegen.Request{RuleCode: "W", BizDate: "2099-12-27"}, "W99521")
	p.Refuses(codegen.Request{RuleCode: "W", BizDate: "2000-01-01"}, codegen.ErrBadRequest, "1999")
}

func TestRulesThatCouldNotGenerateAreNamed(t *testing.T) {
	for words, mention := range map[string]string{
		`B:a+"pattern":"(" S:3`:                            "segments[0].pattern",
		`B:a+"pattern":"a{3}","length":2 S:3`:              "no value could be used",
		`B:a+"pattern":"a{65}" S:3`:                        "more than the 64",
		`B:a+"pattern":"\\ba" S:3`:                         "not supported",
		`B:a+"pattern":"((a{30}){30})" S:3`:                "too intricate",
		`B:a+"pattern":"(a?){150}","length":64 S:3`:        "too intricate",
		`B:a+"pattern":"[^\\s\\S]" S:3`:                    "no value could be used",
		`B:a B:a S:3`:                                      "use each field once",
		`B:a+"pattern":"[A-Z]+" S:3 C:LUHN`:                "no value could be used",
		`'ORD S:3 C:LUHN`:                                  "LUHN cannot cover the 'O' that segments[0]",
		`S:7 C:UPU_S10`:                                    "covers 8 characters, and these segments print 7",
		`C:LUHN S:3`:                                       "over is required",
		`S:3 C:LUHN+"over":[1]`:                            "only those before it",
		`S:3 C:LUHN+"over":[2]`:                            "over is 2",
		`S:3 C:CRC`:                                        "algorithm must be one of",
		`S:3 R:0`:                                          "length is 0",
		`S:3 F:yy`:                                         "prints no year",
		`S:0+"letters":2`:                                  "needs a paddingLen",
		`S:1+"letters":1,"maxValue":235`:                   "from 1 to 234",
		`S:3+"alphabet":"AAB"`:                             "each once",
		strings.Repeat("'A ", 16) + "S:3":                  "at most 16",
		`B:a+"pattern":"` + strings.Repeat("a", 201) + `"`: "the limit is 200",
	} {
		_, err := ruletest.Start(t, memstore.New()).CreateRule(t.Context(), notation(t, "P", words))
		ruletest.WantError(t, err, codegen.ErrBadRequest, mention)
	}
}
