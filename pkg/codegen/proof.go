package codegen

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unicode"

	"github.com/codegen/codegen/internal/format/automaton"
)

// complete fills in what a draft's place in the log decides, and proves that it
// can repeat no code.
func (c *catalog) complete(ctx context.Context, draft *save) error {
	if err := draft.Rule.checkSettings(); err != nil {
		return err
	}
	p := &prover{catalog: c, code: foldRuleCode(draft.Rule.RuleCode), versions: map[*logged]*version{}}
	draft.Rule.Version = 1
	previous, closedThrough := c.latest(p.code), ""
	if previous != nil {
		draft.Rule.Version, closedThrough = previous.Rule.Version+1, previous.Rule.ClosedThrough
	}
	if err := checkClosing(&draft.Rule, closedThrough, c.engine.now()); err != nil {
		return err
	}
	if previous != nil && !previous.Deleted {
		used, err := c.engine.isUsed(ctx, previous)
		if err != nil {
			return err
		}
		draft.Seals = !used
	}

	format := draft.Rule.format()
	for _, earlier := range c.byCode[p.code] {
		saved, err := earlier.load()
		if err != nil {
			return err
		}
		sameFormat := saved.Rule.format() == format
		if earlier == previous && !earlier.Deleted && sameFormat {
			// The proof of that version holds for this one.
			draft.terms, draft.Outline, draft.Earlier = saved.terms, saved.Outline, saved.Earlier
			_, err := compile(draft.Rule, draft.terms)
			return err
		}
		if earlier.mayIssue() && (earlier != previous || !draft.Seals) {
			if p.used = append(p.used, earlier); !sameFormat {
				draft.Earlier = earlier.Position
			}
		}
	}

	found, err := p.examine(ctx, draft)
	if found == nil || err != nil {
		return err
	}
	return p.refuse(ctx, draft, found)
}

// prover compares drafts of one rule with all that can still issue in its tenant.
type prover struct {
	catalog *catalog
	code    string
	// used holds the rule's own versions that can still issue.
	used     []*logged
	versions map[*logged]*version
	work     int
}

// version is a rule, with the description of its codes.
type version struct {
	*layout
	codes *automaton.Language
}

func newVersion(saved *save) (*version, error) {
	l, err := compile(saved.Rule, saved.terms)
	if err != nil {
		return nil, err
	}
	codes, err := l.language()
	return &version{l, codes}, err
}

// clash is a pair of versions that may print one code for two requests.
type clash struct {
	draft, other *version
	// overlap is nil if the comparison was given up.
	overlap *automaton.Overlap
	// source is where other comes from, or nil if it is the draft itself.
	source *logged
}

// examine sets the draft's terms and outline, and returns a clash if it has one.
func (p *prover) examine(ctx context.Context, draft *save) (*clash, error) {
	v, found, err := p.examineAlone(draft)
	if found != nil || err != nil {
		return found, err
	}
	draft.Outline = v.codes.Outline()

	sieve, formats := v.codes.Sieve(), map[string]bool{}
	for _, source := range slices.Backward(p.catalog.saves) {
		if !p.concerns(source, draft) || !sieve.Passes(source.Outline) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, unavailable(err)
		}
		other, err := p.version(source)
		if err != nil {
			return nil, err
		}
		// Edits that left the format alone need no second look.
		if format := fmt.Sprint(source.name.code, other.terms, other.rule.format()); !formats[format] {
			formats[format] = true
			if found := p.compare(v, other, source); found != nil {
				return found, nil
			}
		}
	}
	return nil, nil
}

func (p *prover) concerns(source *logged, draft *save) bool {
	if source.name.code == p.code {
		return !draft.Rule.AllowRepeats && slices.Contains(p.used, source)
	}
	return source.mayIssue() && (!source.Rule.AllowRepeats || !draft.Rule.AllowRepeats)
}

func (p *prover) examineAlone(draft *save) (*version, *clash, error) {
	l, err := compile(draft.Rule, terms{})
	if err != nil {
		return nil, nil, err
	}
	draft.terms = terms{Lowest: l.sequence.first}
	for _, earlier := range p.used {
		if saved := earlier.decoded; saved.Rule.sequence().ResetBy == l.sequence.period.name {
			draft.Lowest = min(draft.Lowest, saved.Lowest)
		}
	}
	v, err := newVersion(draft)
	if err != nil || draft.Rule.AllowRepeats {
		return v, nil, err
	}
	found := p.compare(v, v, nil)
	if found == nil || l.fields == nil {
		return v, found, nil
	}

	// Fields side by side are fine if their values cannot hold what parts them.
	draft.Reserved = l.punctuation()
	if guarded, err := newVersion(draft); err == nil && p.compare(guarded, guarded, nil) == nil {
		return guarded, nil, nil
	}
	return v, found, nil
}

func (p *prover) version(source *logged) (*version, error) {
	if known := p.versions[source]; known != nil {
		return known, nil
	}
	saved, err := source.load()
	if err != nil {
		return nil, err
	}
	v, err := newVersion(saved)
	if err != nil {
		return nil, unusableRule(&saved.Rule, err)
	}
	// A save can meet thousands of rules, but mending it meets the same few again.
	if len(p.versions) < 100 {
		p.versions[source] = v
	}
	return v, nil
}

func (p *prover) compare(draft, other *version, source *logged) *clash {
	overlap, err := automaton.Compare(draft.codes, other.codes, source == nil || source.name.code == p.code)
	p.work += overlap.Work
	switch {
	case errors.Is(err, automaton.ErrTooIntricate):
		return &clash{draft, other, nil, source}
	case overlap.Safe():
		return nil
	}
	return &clash{draft, other, overlap, source}
}

// punctuation returns the characters of the separator and the literals that are
// neither letters nor digits.
func (l *layout) punctuation() string {
	text := []rune(l.separator)
	for _, part := range l.parts {
		if fixed, ok := part.(literal); ok {
			text = append(text, []rune(fixed)...)
		}
	}
	marks := slices.DeleteFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	slices.Sort(marks)
	return string(slices.Compact(marks))
}
