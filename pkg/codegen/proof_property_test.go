package codegen_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/ruletest"
	"github.com/codegen/codegen/pkg/codegen"
)

// wantCollision really issues each request's code, from a counter set to its number.
func wantCollision(t *testing.T, collision *codegen.Collision, rules ...codegen.Rule) {
	t.Helper()
	var origins []string
	for i, request := range collision.Requests {
		rule := rules[i]
		rule.RuleCode, rule.AllowRepeats, rule.Status = request.RuleCode, true, codegen.Enabled
		rule.Segments = slices.Clone(rule.Segments)
		for n, segment := range rule.Segments {
			switch segment := segment.(type) {
			case codegen.Sequence:
				segment.StartAt = &request.Sequence
				rule.Segments[n] = segment
			case codegen.Random: // as if it had come out as the code needs
				rule.Segments[n] = codegen.BizField{Field: fmt.Sprint("random", n), Length: segment.Length}
			}
		}
		rule.TotalLength = 0
		p := ruletest.Start(t, memstore.New())
		p.Create(rule)
		request.BizParams = withRandomParts(p, rule, request, collision.Code)
		batch := p.Batch(request.Request, 1)
		if batch.Codes[0] != collision.Code {
			t.Fatalf("%+v gets %s, not %s", request, batch.Codes[0], collision.Code)
		}
		origins = append(origins, fmt.Sprint(request.RuleCode, batch.ResetKey, batch.CounterID, batch.Sequences))
	}
	if origins[0] == origins[1] {
		t.Fatalf("both requests of %+v take the same number", collision)
	}
}

// withRandomParts fills the fields that stand in for random segments with the
// characters of the code at their places.
func withRandomParts(
	p *ruletest.Process, rule codegen.Rule, request codegen.CollidingRequest, code string,
) codegen.Params {
	params := codegen.Params{}
	maps.Copy(params, request.BizParams)
	standIns := map[int]codegen.BizField{}
	for n, segment := range rule.Segments {
		if field, ok := segment.(codegen.BizField); ok && strings.HasPrefix(field.Field, "random") {
			standIns[n], params[field.Field] = field, strings.Repeat("0", field.Length)
		}
	}
	request.BizParams = params
	preview, err := p.Preview(context.Background(), request.Request)
	p.Must(err)
	for n, field := range standIns {
		start := len([]rune(strings.Join(preview.Segments[:n+1], rule.Separator))) - field.Length
		params[field.Field] = string([]rune(code)[start:][:field.Length])
	}
	return params
}

func pick[T any](d *dice, choices ...T) T { return choices[d.below(len(choices))] }

// The pools are small and alike, so that any ambiguity soon shows as a repeat.
var (
	poolDates = []string{
		"2011-01-01", "2011-01-11", "2011-11-01", "2011-11-11", "2011-01-12", "2011-06-01", "2011-07-01",
		"2012-01-01", "2012-01-02", "2021-01-01", "2001-11-11",
		"2011-01-01T01:00:00+08:00", "2011-01-01T11:00:00+08:00", "2000-01-01", "2099-12-27",
	}
	poolValues = []string{"1", "A", "a", "0", "11", "A1", "1A", "AA", "10", "-", "A-", "-A", "A-A", "111", "A11"}
)

func drawSequence(d *dice) codegen.Sequence {
	first := codegen.Int(pick(d, 1, 1, 1, 0, 10))
	sequence := codegen.Sequence{
		ResetBy: pick(d, codegen.Global, codegen.Global, codegen.Global, codegen.Year, codegen.Year,
			codegen.FiscalPeriod, codegen.Quarter, codegen.Month, codegen.Week, codegen.Day, codegen.Hour),
		PaddingLen: d.below(3), PaddingChar: pick(d, "", "", "", "1", "A"),
		Alphabet: pick(d, "", "", "", "", "01", "0aA"),
		StartAt:  &first, MaxValue: new(first + codegen.Int(pick(d, 2, 8, 12))),
	}
	if sequence.PaddingLen > 0 && d.percent(10) {
		sequence.Letters = 1
	}
	return sequence
}

func drawSegment(d *dice) codegen.Segment {
	switch n := d.below(20); {
	case n < 5:
		return ruletest.Text(pick(d, "A", "a", "1", "0", "A1", "-", "11", "20"))
	case n < 12:
		return ruletest.Date(pick(d, "yyyy", "yy", "yy", "M", "MM", "d", "yyM", "yyMd", "yyMMdd",
			"dMyy", "YYw", "yyQ", "yyD", "yyMMMMM", "H", "yyMMddH"))
	case n < 13:
		return codegen.FiscalYear{Format: pick(d, "ss", "ee", "s", "ssss")}
	case n < 18:
		return codegen.BizField{
			Field: pick(d, "x", "y"), Length: pick(d, 0, 0, 1, 2), OwnCounter: d.percent(60),
			Pattern: pick(d, "", "", "[Aa]+", "[01]+", "(?i)^a.?$", "1|A1"),
		}
	case n < 19:
		return codegen.Random{Length: 1, Charset: pick(d, "DIGITS", "LETTERS")}
	}
	return codegen.Check{Algorithm: pick(d, "LUHN", "MOD7", "MOD97_10", "MOD11_2")}
}

func drawEdit(d *dice, rule *codegen.Rule) {
	i := d.below(len(rule.Segments))
	_, isSequence := rule.Segments[i].(codegen.Sequence)
	switch n := d.below(10); {
	case n == 0:
		rule.Separator, rule.LetterCase = pick(d, "", "-", "1"), codegen.LetterCase(d.below(3))
	case n == 1:
		rule.FiscalYearStart, rule.SeqStrategy = pick(d, 1, 7), pick(d, ruletest.Strategies...)
	case n == 2:
		rule.TotalLength = pick(d, 0, 4, 7)
	case n == 3:
		rule.Segments = slices.Insert(rule.Segments, d.below(len(rule.Segments)+1), drawSegment(d))
	case isSequence:
		rule.Segments[i] = drawSequence(d)
	case n < 6:
		rule.Segments = slices.Delete(rule.Segments, i, i+1)
	default:
		rule.Segments[i] = drawSegment(d)
	}
}

// tenantRun is one seeded history of saves and calls.
type tenantRun struct {
	t *testing.T
	d *dice
	// processes have stopped clocks, so each keeps the versions that it first saw.
	processes []*ruletest.Process
	issued    map[string]string
	tally     map[string]int
}

func (r *tenantRun) save(code string) {
	p, ctx := r.processes[0], r.t.Context()
	rule, err := p.RuleByCode(ctx, code)
	switch {
	case err != nil:
		rule = ruletest.Rule(code, codegen.Strict, drawSequence(r.d))
		for range r.d.below(4) {
			rule.Segments = slices.Insert(rule.Segments, r.d.below(len(rule.Segments)+1), drawSegment(r.d))
		}
		drawEdit(r.d, &rule)
	case r.d.percent(15):
		p.Must(p.DeleteRule(ctx, rule.ID))
		return
	default:
		drawEdit(r.d, &rule)
	}
	store := func(rule codegen.Rule) (codegen.Rule, error) {
		if rule.ID == 0 {
			return p.CreateRule(ctx, rule)
		}
		return p.UpdateRule(ctx, rule.ID, func(current *codegen.Rule) error {
			rule.Version = current.Version
			*current = rule
			return nil
		})
	}

	saved, err := store(rule)
	switch {
	case err == nil:
		r.tally["accepted"]++
		r.wantUsable(saved)
	case errors.Is(err, codegen.ErrMayRepeat):
		r.tally["refused"]++
		collision := codegen.AsError(err).Collision
		wantCollision(r.t, collision, rule, r.version(collision, rule))
		if collision.Fix == nil {
			r.tally["no fix"]++
		} else if r.d.percent(50) {
			collision.Fix.Rule.ID = rule.ID
			_, err := store(collision.Fix.Rule)
			p.Must(err)
		}
	case strings.Contains(err.Error(), "too intricate"):
		r.tally["undecided"]++
	case !errors.Is(err, codegen.ErrBadRequest) && !errors.Is(err, codegen.ErrCodeTooLong):
		r.t.Fatal(err)
	}
}

// version finds the rule that a collision's second request went to.
func (r *tenantRun) version(collision *codegen.Collision, draft codegen.Rule) codegen.Rule {
	wanted := collision.Requests[1]
	for id := codegen.Int(1); ; id++ {
		history, err := r.processes[0].RuleHistory(r.t.Context(), id)
		if err != nil {
			return draft
		}
		if history[0].RuleCode == wanted.RuleCode && int(wanted.Version) <= len(history) {
			return history[wanted.Version-1].Rule
		}
	}
}

func (r *tenantRun) wantUsable(rule codegen.Rule) {
	p := ruletest.Start(r.t, memstore.New())
	p.Create(rule)
	var err error
	for _, x := range poolValues {
		for _, y := range poolValues {
			request := codegen.Request{RuleCode: rule.RuleCode, BizParams: codegen.Params{"x": x, "y": y}}
			if _, err = p.Generate(r.t.Context(), request); err == nil {
				return
			}
		}
	}
	r.t.Fatalf("%+v saves, but cannot generate: %v", rule, err)
}

func (r *tenantRun) call(code string) {
	p := pick(r.d, r.processes...)
	request := codegen.Request{
		RuleCode: code, BizDate: pick(r.d, poolDates...),
		BizParams: codegen.Params{"x": pick(r.d, poolValues...), "y": pick(r.d, poolValues...)},
	}
	for range pick(r.d, 1, 1, 2, 13) {
		batch, err := p.GenerateBatch(r.t.Context(), request, 1)
		if err != nil {
			if codegen.AsError(err).Code >= codegen.ErrInternal {
				r.t.Fatal(err)
			}
			return
		}
		r.tally["codes"]++
		got, origin := batch.Codes[0], fmt.Sprintf("%+v number %d", request, batch.Sequences[0])
		if earlier, seen := r.issued[got]; seen {
			r.t.Fatalf("%s went to %s and to %s", got, earlier, origin)
		}
		r.issued[got] = origin
		r.wantParts(p, request, batch)
	}
}

func (r *tenantRun) wantParts(issuer *ruletest.Process, request codegen.Request, batch codegen.Batch) {
	parsed, err := r.processes[0].Parse(r.t.Context(), request.RuleCode, batch.Codes[0])
	if err != nil || !parsed.Valid || *parsed.Sequence != batch.Sequences[0] ||
		parsed.ResetKey != batch.ResetKey || parsed.CounterID != batch.CounterID {
		r.t.Fatalf("%+v parses to %+v, %v", batch, parsed, err)
	}
	// Another version may print the same code from other fields.
	if parsed, err = issuer.Parse(r.t.Context(), request.RuleCode, batch.Codes[0]); err != nil || !parsed.Valid {
		r.t.Fatalf("%+v parses to %+v, %v", batch, parsed, err)
	}
	for name, value := range parsed.BizParams {
		if !strings.EqualFold(value, request.BizParams[name]) {
			r.t.Fatalf("%+v gave %s, which parses to %+v", request, batch.Codes[0], parsed)
		}
	}
}

func TestAcceptedRulesNeverRepeat(t *testing.T) {
	t.Parallel()
	tally := map[string]int{}
	// With -short it still takes 30 seeds for the tally to show enough.
	for seed, end := seeds(sized[uint64](10, 5)); seed < end; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			store := memstore.New()
			r := tenantRun{t: t, d: newDice(seed, 0), issued: map[string]string{}, tally: tally}
			for range 8 {
				r.processes = append(r.processes, ruletest.Start(t, store))
				r.save(pick(r.d, "P", "P", "Q"))
				for range pick(r.d, 0, 3, 60) {
					r.call(pick(r.d, "P", "P", "Q"))
				}
			}
		})
	}
	t.Log(tally)
	if tally["refused"] < tally["accepted"]/4 || tally["codes"] < 10*tally["accepted"] ||
		20*tally["undecided"] > tally["refused"] {
		t.Errorf("the run shows too little: %v", tally)
	}
}
