package javaimport

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/codegen/codegen/pkg/codegen"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var shanghai = must(time.LoadLocation("Asia/Shanghai"))

func sample(name string) string { return string(must(os.ReadFile(filepath.Join("testdata", name)))) }

func read(rules, sequences string, options Options) *Plan {
	options.Zone = shanghai
	return must(Read(File{"rules", strings.NewReader(rules)}, File{"sequences", strings.NewReader(sequences)}, options))
}

func expectFindings(t *testing.T, findings []Finding, patterns ...string) {
	t.Helper()
	if len(findings) != len(patterns) {
		t.Fatalf("got the findings %q, want %q", findings, patterns)
	}
	for i, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(findings[i].String()) {
			t.Errorf("got %q, want %s", findings[i], pattern)
		}
	}
}

func expectSample(t *testing.T, plan *Plan) {
	t.Helper()
	expectFindings(t, plan.Problems)
	sequence := func(period codegen.Period, width int, padding string, limit codegen.Int) codegen.Sequence {
		return codegen.Sequence{
			ResetBy:     period,
			StartAt:     new(codegen.Int(1)),
			PaddingLen:  width,
			PaddingChar: padding,
			MaxValue:    &limit,
		}
	}
	want := []codegen.Import{{
		Rule: codegen.Rule{
			ID: 1, RuleName: "订单编码", RuleCode: "ORDER_CODE", LetterCase: codegen.Upper, SeqStrategy: codegen.Leased,
			Segments: codegen.Segments{
				codegen.Prefix{Value: "ord"},
				codegen.Date{Format: "yyyyMMdd"},
				sequence(codegen.Day, 4, "0", 9999),
			},
			Remark: "订单, \"线上\"\n第二行 C:\\new", TimeZone: "Asia/Shanghai", Creator: "1", CreateTime: 1784079000000,
		},
		Counters: []codegen.ImportedCounter{{ResetKey: "20260716", Last: 1200}, {ResetKey: "20260715", Last: 300}},
	}, {
		Rule: codegen.Rule{
			ID:          194501234567890127,
			RuleName:    "发票",
			RuleCode:    "INVOICE",
			Separator:   "-",
			TotalLength: 12,
			SeqStrategy: codegen.Strict,
			Segments:    codegen.Segments{codegen.Prefix{Value: "票"}, sequence(codegen.Global, 6, "", 50000)},
			TimeZone:    "Asia/Shanghai", Creator: "1", CreateTime: 1784167200000,
		},
		Counters: []codegen.ImportedCounter{{ResetKey: "GLOBAL", Last: 41}},
	}, {
		Rule: codegen.Rule{
			ID: 7, RuleName: "旧入库单", RuleCode: "OLD_STOCK_IN", Status: codegen.Disabled,
			Segments: codegen.Segments{
				codegen.Prefix{Value: "CK"},
				codegen.Date{Format: "yyyyMM"},
				sequence(codegen.Month, 3, "0", 999),
			},
			TimeZone: "Asia/Shanghai", Creator: "1", CreateTime: 1784257200000,
		},
		Deleted: true, Counters: []codegen.ImportedCounter{{ResetKey: "202607", Last: 12}},
	}}
	if len(plan.Rules) != len(want) {
		t.Fatalf("got %d rules, want %d", len(plan.Rules), len(want))
	}
	for i, rule := range plan.Rules {
		if !reflect.DeepEqual(rule.Import, want[i]) {
			t.Errorf("got  %+v\nwant %+v", rule.Import, want[i])
		}
	}
}

func TestEveryToolsExportGivesTheSamePlan(t *testing.T) {
	for _, rules := range []string{
		"rules.csv", "rules-batch.tsv", "rules-batch-bit.tsv",
		"rules-outfile.csv", "rules-outfile.tsv", "rules.jsonl", "rules-phpmyadmin.json",
	} {
		for _, sequences := range []string{"sequences.csv", "sequences-batch.tsv", "sequences-navicat.json"} {
			t.Run(rules+"+"+sequences, func(t *testing.T) {
				expectSample(t, read(sample(rules), sample(sequences), Options{}))
			})
		}
	}
}

func inHeader(change func(string) string) func(string) string {
	return func(text string) string {
		header, rest, _ := strings.Cut(text, "\n")
		return change(header) + "\n" + rest
	}
}

func encodeAs(charset encoding.Encoding) func(string) string {
	return func(text string) string { return must(charset.NewEncoder().String(text)) }
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"byte-order mark": encodeAs(unicode.UTF8BOM),
		"UTF-16":          encodeAs(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"CR":              strings.NewReplacer("\n第", "\n第", "\n", "\r").Replace,
		"semicolons":      strings.NewReplacer(", ", ", ", ",", ";").Replace,
		"tabs":            strings.NewReplacer(", ", ", ", ",", "\t").Replace,
		"spaced commas":   strings.NewReplacer(", ", ", ", ",", ", ").Replace,
		"upper case":      inHeader(strings.ToUpper),
		"camelCase":       inHeader(strings.NewReplacer("_c", "C", "_k", "K", "_i", "I").Replace),
		"backticks": inHeader(func(header string) string {
			return "`" + strings.ReplaceAll(header, ",", "`,`") + "`"
		}),
		"title":          inHeader(func(header string) string { return "编码规则 \"导出\",,\n\n" + header }),
		"empty rows":     inHeader(func(header string) string { return header + "\n\n,,,\n  " }),
		"header twice":   inHeader(func(header string) string { return header + "\n" + header }),
		"empty for NULL": strings.NewReplacer("NULL", "").Replace,
		"decimal point":  strings.NewReplacer(",1200,", ",1200.0,").Replace,
		"slashed times":  strings.NewReplacer("2026-07-", "2026/7/", ":00,", ",").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			expectSample(t, read(save(sample("rules.csv")), save(sample("sequences.csv")), Options{}))
		})
	}
}

func TestGBKNeedsItsName(t *testing.T) {
	rules := encodeAs(simplifiedchinese.GBK)(sample("rules.csv"))
	expectFindings(t, read(rules, sample("sequences.csv"), Options{}).Problems, "^rules:2: .*--encoding gbk")
	expectSample(t, read(rules, sample("sequences.csv"), Options{Encoding: "GBK"}))
	if _, err := Read(File{}, File{}, Options{Encoding: "ansi"}); err == nil {
		t.Error("an unknown encoding was accepted")
	}
}

func TestDamageIsNamedWithItsLine(t *testing.T) {
	for _, c := range []struct{ file, old, damaged, want string }{
		{"rules.csv", "194501234567890127", "1.94501E+17", `^rules:5: id .*lost digits`},
		{"rules.csv", "194501234567890127", "194501234567890000", `^rules:5: id .*cut to 15 digits`},
		{"rules.csv", "OLD_STOCK_IN", "order_code", `^rules:4: rule_code .*line 2 too`},
		{"rules.csv", ",-,", ",'-,", `^rules:5: separator`},
		{"rules.csv", ":00,1\n", ":00,\n", `^rules:4: deleted .*deleted\+0`},
		{"rules.csv", "separator", "sep", `^rules:1: no column is named separator`},
		{"rules.csv", "updater", "RuleCode", `^rules:1: two columns`},
		{"rules.csv", `""CK""`, `"CK"`, `^rules:4: .*not doubled`},
		{"rules-batch.tsv", `"MONTH"`, `"WEEK"`, `^rules:3: segment_config\[2\].resetBy`},
		{"rules-batch.tsv", `"CK"`, `"CK", "step": 2`, `^rules:3: segment_config\[0\].step`},
		{"rules-batch.tsv", `"CK"}`, `"CK"`, `^rules:3: segment_config is`},
		{"rules-outfile.tsv", `"PREFIX", "value": "CK"`, `"RANDOM"`, `^rules:4: segment_config\[0\].type`},
		{"rules.jsonl", `"id": 7,`, `"id": 7`, `^rules:2: the JSON is malformed`},
		{"rules.jsonl", `"id": 7,`, `"id": 7, "ID": 8,`, `^rules:2: two members`},
		{"rules.jsonl", `"id": 7,`, `"id": 7, "tenantId": 2,`, `^rules:2: .*one tenant at a time`},
		{"sequences.csv", ",1200,", ",1.2E+03,", `^sequences:3: current_value .*lost digits`},
		{"sequences.csv", ",1200,", ",1.200,", `^sequences:3: current_value .*no separators`},
		{"sequences.csv", ",1200,", ",1,200,", `^sequences:3: the row has 11 cells`},
		{"sequences.csv", ",1200,", ",NULL,", `^sequences:3: current_value is empty`},
		{"sequences.csv", ",1200,", ",-5,", `^sequences:3: current_value is -5`},
		{"sequences.csv", ",20260715,", ",2026/7/15,", `^sequences:2: reset_key .*spreadsheet`},
		{"sequences.csv", ",20260715,", ",20260231,", `^sequences:2: reset_key`},
		{"sequences.csv", "6,7,", "6,8,", `^sequences:7: rule_id 8 is the id of no exported rule`},
		{"sequences.csv", ",12,999,,2026-07-17 11:01:00,,2026-07-17 11:01:00,0\n", ",1", `^sequences:7: .*cut short`},
		{"sequences.csv", "reset_key", "键", `^sequences: no header row`},
		{"sequences-navicat.json", `"current_value": 1200`, `"current_value": 1.2e3`, `^sequences:15: current_value`},
		{"sequences-navicat.json", "\n  ]\n}\n", "", `^sequences:\d+: .*cut short`},
	} {
		t.Run(c.want, func(t *testing.T) {
			rules, sequences := sample("rules.csv"), sample("sequences.csv")
			if damaged := strings.Replace(sample(c.file), c.old, c.damaged, 1); strings.HasPrefix(c.file, "rules") {
				rules = damaged
			} else {
				sequences = damaged
			}
			expectFindings(t, read(rules, sequences, Options{}).Problems, c.want)
		})
	}
}

func TestSwappedFiles(t *testing.T) {
	expectFindings(t, read(sample("sequences-navicat.json"), sample("rules.csv"), Options{}).Problems,
		"^rules: .*swapped", "^sequences:1: .*swapped")
}

func TestAnExportWithNoCountersIsRefused(t *testing.T) {
	for _, sequences := range []string{"", "[]", `{"RECORDS":[]}`, sequenceHeader} {
		expectFindings(t, read(sample("rules.csv"), sequences, Options{}).Problems, "^sequences: the file holds no row")
	}
}

func TestDecisionsAreNoted(t *testing.T) {
	rules := strings.NewReplacer("yyyyMM\"", "yyyyMMM\"", "票", "?", "2026-07-15 09:30:00", "01/02/2026").
		Replace(sample("rules-batch.tsv"))
	rules = strings.Replace(rules, `"MONTH", "startAt": 1`, `"MONTH", "startAt": 50`, 1)
	sequences := strings.ReplaceAll(sample("sequences.csv"), ",1,2026", ",7,2026")
	expectFindings(t, read(rules, sequences, Options{}).Notes,
		"^rules:2: create_time", "^rules:2: ORDER_CODE has no counter", "^rules:3: .*locale", "^rules:4: .*utf8mb4",
		"^rules:4: INVOICE has no maxValue.* 50000", "^sequences:3: 20260716 counts by DAY",
		"^sequences:5: .*marked deleted.* after 41", "^sequences:7: .*continues at 50")
}

type endless struct{}

func (endless) Read(buffer []byte) (int, error) { return len(buffer), nil }

func TestSizeLimits(t *testing.T) {
	header, _, _ := strings.Cut(sample("rules.csv"), "\n")
	for want, rules := range map[string]io.Reader{
		"over 64 MB":            endless{},
		"over 10000 rows":       strings.NewReader(strings.Repeat(`{"id":1}`, 10_001)),
		"10002: .* 10000 rows":  strings.NewReader(header + strings.Repeat("\n1,,,,,,,,,,,,,,", 10_001)),
		"malformed.* max depth": strings.NewReader(strings.Repeat("[", 1<<20)),
	} {
		sequences := File{"sequences", strings.NewReader(sample("sequences.csv"))}
		plan := must(Read(File{"rules", rules}, sequences, Options{Zone: shanghai}))
		expectFindings(t, plan.Problems, want)
	}
}

// FuzzRead holds that a file is read whole or reported, at a line that it has.
func FuzzRead(f *testing.F) {
	for _, rules := range must(filepath.Glob("testdata/rules*")) {
		for _, sequences := range must(filepath.Glob("testdata/sequences*")) {
			f.Add(sample(filepath.Base(rules)), sample(filepath.Base(sequences)))
		}
	}
	f.Fuzz(func(t *testing.T, rules, sequences string) {
		plan := read(rules, sequences, Options{})
		incomplete := len(plan.Rules) != plan.RuleRows || plan.RuleRows == 0 || plan.SequenceRows == 0
		if len(plan.Problems) == 0 && incomplete {
			t.Errorf("%d rules from %d and %d rows, and no problem", len(plan.Rules), plan.RuleRows, plan.SequenceRows)
		}
		for _, problem := range plan.Problems {
			text := map[string]string{"rules": rules, "sequences": sequences}[problem.File]
			lines := 1 + strings.Count(text, "\n") + strings.Count(text, "\r")
			if problem.Line < 0 || problem.Line > lines {
				t.Errorf("%v, in a file of %d lines", problem, lines)
			}
		}
	})
}
