// Package javaimport moves rules and counters over from exports of the Java
// service's MySQL tables, base_code_rule and base_code_sequence.
//
// [Read] makes a [Plan], [Plan.Check] tries it without writing, and
// [Plan.Apply] carries it out.
package javaimport

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/codegen/codegen/pkg/codegen"
)

// File is an export as CSV or JSON. Its name is only for findings.
type File struct {
	Name    string
	Content io.Reader
}

// Options are what the exports do not say.
type Options struct {
	// Zone is the Java service's. It is required.
	Zone *time.Location
	// Encoding is that of files with no byte-order mark. The default is UTF-8.
	Encoding string
	// Skip holds the codes of rules to leave out, with their counters.
	Skip []string
	// AllowRepeats holds the codes of rules to import with that setting.
	AllowRepeats []string
}

// Plan is what two exports would import, and what is wrong with them.
type Plan struct {
	Report
	// Rules holds the rules that could be read. Deleted rules come last, so that a
	// clash is reported for them and not for a rule in use.
	Rules []*Rule
	// RuleRows and SequenceRows count the rows read.
	RuleRows, SequenceRows int
}

// Rule is a row of base_code_rule, with its counters.
type Rule struct {
	codegen.Import
	Place Place
	// NextCode is the code that follows the export today. Check sets it, unless
	// the rule is deleted or has run out.
	NextCode string
	// Result is what Check foresaw, and then what Apply did.
	Result codegen.ImportResult

	highest  map[string]counter
	rowLimit int64
}

// Read fails only on bad options. What is wrong in the files is in the Plan's Problems.
func Read(rules, sequences File, options Options) (*Plan, error) {
	charset, err := htmlindex.Get(cmp.Or(options.Encoding, "utf-8"))
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %q; give one such as gbk, gb18030, big5 or utf-16le", options.Encoding)
	}
	plan := &Plan{}
	var index ruleIndex
	if t := readTable(rules, ruleSchema, charset, &plan.Report); t != nil {
		index = plan.readRules(t, options)
	}
	if t := readTable(sequences, sequenceSchema, charset, &plan.Report); t != nil {
		plan.readCounters(t, index)
		for _, rule := range plan.Rules {
			rule.finish(&plan.Report)
		}
	} else {
		plan.Rules = nil
	}
	plan.sort()
	return plan, nil
}

// ruleIndex holds bad and skipped rules too, so that their counters are not reported
// as having no rule.
type ruleIndex struct {
	byID map[int64]*Rule
	// complete is set if every row's id could be read.
	complete bool
}

func (p *Plan) readRules(t *table, options Options) ruleIndex {
	p.RuleRows = len(t.rows)
	index := ruleIndex{byID: map[int64]*Rule{}, complete: !t.lostRows}
	byCode := map[string]*Rule{}
	var deleted []*Rule
	for _, r := range t.rows {
		rule := &Rule{Place: r.place(), highest: map[string]counter{}}
		id, code := r.exactInteger("id"), r.word("rule_code")
		if r.bad {
			index.complete = false
		} else if earlier := index.byID[id]; earlier != nil {
			r.refuse("id", "%d is on line %d too; remove one of the rows", id, earlier.Place.Line)
		} else {
			index.byID[id] = rule
		}
		if earlier := byCode[strings.ToUpper(code)]; earlier != nil {
			r.refuse("rule_code", "%s is on line %d too, and case does not tell codes apart; change one of them",
				quote(code), earlier.Place.Line)
		}
		byCode[strings.ToUpper(code)] = rule
		if holdsCode(options.Skip, code) {
			p.note(rule.Place, "%s is left out with its counters, "+
				"so nothing keeps other rules from issuing its codes again", code)
			continue
		}

		rule.Rule, rule.Deleted = r.rule(options.Zone), r.bit("deleted")
		rule.Rule.ID, rule.Rule.AllowRepeats = codegen.Int(id), holdsCode(options.AllowRepeats, code)
		switch {
		case r.bad:
		case rule.Deleted:
			deleted = append(deleted, rule)
		default:
			p.Rules = append(p.Rules, rule)
		}
	}
	p.Rules = append(p.Rules, deleted...)
	for _, code := range slices.Concat(options.Skip, options.AllowRepeats) {
		if byCode[strings.ToUpper(code)] == nil {
			t.refuse(0, "no row has the rule_code %s, which --skip-rule or --allow-repeats names", quote(code))
		}
	}
	return index
}

func holdsCode(codes []string, code string) bool {
	return slices.ContainsFunc(codes, func(held string) bool { return strings.EqualFold(held, code) })
}

func (p *Plan) readCounters(t *table, index ruleIndex) {
	p.SequenceRows = len(t.rows)
	for _, r := range t.rows {
		id := r.exactInteger("rule_id")
		rule := index.byID[id]
		if rule == nil && index.complete && !r.bad {
			r.refuse("rule_id", "%d is the id of no exported rule; "+
				"export the deleted rules too, or remove this row if its rule is gone for good", id)
		}
		if c := r.counter(); rule != nil && !r.bad {
			rule.addCounter(c)
		}
	}
}
