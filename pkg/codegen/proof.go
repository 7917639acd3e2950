package codegen

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unicode"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// complete fills in what a draft's place in the log decides, and proves that it
// can repeat no code.
func (c *catalog) complete(ctx context.Context, draft *save) error {
	if err := draft.Rule.checkSettings(); err != nil {
		return err
	}
	code := keyspace.NormalizeCode(draft.Rule.RuleCode)
	p := &prover{catalog: c, code: code, versions: map[*loggedSave]*version{}}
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
		draft.DiscardsPrevious = !used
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
		if earlier.mayIssue() && (earlier != previous || !draft.DiscardsPrevious) {
			p.used = append(p.used, earlier)
			if !sameFormat {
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
	used     []*loggedSave
	versions map[*loggedSave]*version
	// work sums the effort of the comparisons so far.
	work int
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
	// saved is where other comes from, or nil if it is the draft itself.
	saved *loggedSave
}

// examine sets the draft's terms and outline, and returns a clash if it has one.
func (p *prover) examine(ctx context.Context, draft *save) (*clash, error) {
	v, found, err := p.examineAlone(draft)
	if found != nil || err != nil {
		return found, err
	}
	draft.Outline = v.codes.Outline()

	sieve, formats := v.codes.Sieve(), map[string]bool{}
	for _, logged := range slices.Backward(p.catalog.saves) {
		if !p.mustCompare(logged, draft) || !sieve.Passes(logged.Outline) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, storeclient.Unavailable(err)
		}
		other, err := p.versionOf(logged)
		if err != nil {
			return nil, err
		}
		// Edits that left the format alone need no second look.
		if format := fmt.Sprint(logged.name.Code, other.terms, other.rule.format()); !formats[format] {
			formats[format] = true
			if found := p.compare(v, other, logged); found != nil {
				return found, nil
			}
		}
	}
	return nil, nil
}

// mustCompare reports whether a save's codes must differ from the draft's.
func (p *prover) mustCompare(logged *loggedSave, draft *save) bool {
	if logged.name.Code == p.code {
		return !draft.Rule.AllowRepeats && slices.Contains(p.used, logged)
	}
	return logged.mayIssue() && (!logged.Rule.AllowRepeats || !draft.Rule.AllowRepeats)
}

// examineAlone sets the draft's terms, and compares the draft with itself.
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

	// A-B then C prints as A then B-C does. That cannot happen if field values
	// may not hold the punctuation that stands between them.
	draft.Reserved = l.punctuation()
	if guarded, err := newVersion(draft); err == nil && p.compare(guarded, guarded, nil) == nil {
		return guarded, nil, nil
	}
	return v, found, nil
}

func (p *prover) versionOf(logged *loggedSave) (*version, error) {
	if known := p.versions[logged]; known != nil {
		return known, nil
	}
	saved, err := logged.load()
	if err != nil {
		return nil, err
	}
	v, err := newVersion(saved)
	if err != nil {
		return nil, unusableRule(&saved.Rule, err)
	}
	// A save can meet thousands of rules, but the search for a fix meets the same few again.
	if len(p.versions) < 100 {
		p.versions[logged] = v
	}
	return v, nil
}

func (p *prover) compare(draft, other *version, logged *loggedSave) *clash {
	overlap, err := automaton.Compare(draft.codes, other.codes, logged == nil || logged.name.Code == p.code)
	p.work += overlap.Work
	switch {
	case errors.Is(err, automaton.ErrTooIntricate):
		return &clash{draft, other, nil, logged}
	case overlap.Safe():
		return nil
	}
	return &clash{draft, other, overlap, logged}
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
