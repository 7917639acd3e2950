package codegen

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/pkg/codegen/internal/storeclient"
)

// Parsed is a code taken apart.
type Parsed struct {
	// Valid means that the rule can print the code, not that it has been issued.
	Valid bool `json:"valid"`
	// Reason says why the code is not valid. The other fields are then empty.
	Reason   string `json:"reason"`
	Sequence *Int   `json:"sequence"`
	// ResetKey is empty if the code does not show its period, which takes AllowRepeats.
	ResetKey  string `json:"resetKey"`
	CounterID string `json:"counterId"`
	BizParams Params `json:"bizParams"`
	// Ambiguous means that the code's fields can be split in more than one way.
	// BizParams then lacks those in doubt, and Segments is one of the ways.
	Ambiguous bool `json:"ambiguous"`
	// Segments holds each segment's text, under Version: the latest that can print the code.
	Segments []string `json:"segments"`
	Version  Int      `json:"version"`
}

// Parse reads a code back into its parts, by the rule's current version or any
// earlier one that issued codes. The rule may have been deleted. A code that is
// not valid is no error.
func (g *Generator) Parse(ctx context.Context, ruleCode, code string) (Parsed, error) {
	ctx, cancel := context.WithTimeout(ctx, storeclient.RequestTimeout)
	defer cancel()
	read, err := g.currentRule(ctx, ruleCode, g.now())
	if err != nil {
		return Parsed{}, AsError(err)
	}
	parsed, err := g.parse(ctx, read.rule, code)
	if err != nil {
		return Parsed{}, AsError(err)
	}
	return parsed, nil
}

// parse gives the current version's reason when no version can print the code.
func (e *engine) parse(ctx context.Context, current *activeRule, code string) (Parsed, error) {
	if code == "" {
		return Parsed{}, ErrBadRequest.Errorf("code is required")
	}
	var refused Parsed
	for rule := current; ; {
		language, err := rule.language()
		if err != nil {
			return Parsed{}, err
		}
		parsed := rule.layout.parse(language, code)
		if parsed.Valid {
			return parsed, nil
		}
		if rule == current {
			refused = parsed
		}
		if rule.earlier == 0 {
			return refused, nil
		}
		if rule, err = e.ruleAsSaved(ctx, current, rule.earlier); err != nil {
			return Parsed{}, err
		}
	}
}

func (l *layout) parse(language *automaton.Language, code string) Parsed {
	shortest, longest := language.Lengths()
	if length := utf8.RuneCountInString(code); length < shortest || length > longest {
		return Parsed{Reason: fmt.Sprintf("the code's length is %d characters, and this rule's codes have %s",
			length, describeLengths(shortest, longest))}
	}

	var parsed Parsed
	mismatch := language.Read(code, func(reading *automaton.Reading) bool {
		next := l.parseReading(reading)
		if !parsed.Valid {
			parsed = next
		} else if next.Valid {
			parsed.keepCommon(&next)
		}
		// Only fields, or a period that is not printed, can give a code a second reading.
		return parsed.Valid && l.fields == nil && !l.rule.AllowRepeats
	})
	if mismatch != nil {
		parsed.Reason = l.describeMismatch([]rune(code), mismatch)
	}
	return parsed
}

func (l *layout) parseReading(reading *automaton.Reading) Parsed {
	dates := reading.Dates(time.Time{})
	if dates == nil {
		return Parsed{Reason: "the date in the code does not exist"}
	}
	f, printed, err := l.reprint(reading, dates[0])
	if err != nil {
		return Parsed{Reason: err.Error()}
	}
	// Random segments were taken as read, so only a check digit can differ.
	segments := f.segmentTexts(printed)
	for _, check := range l.checks {
		if read, right := reading.Segments[check.index], segments[check.index]; read != right {
			return Parsed{Reason: fmt.Sprintf("the check digit is %s, but the rest of the code gives %s", read, right)}
		}
	}
	parsed := Parsed{
		Valid: true, Sequence: new(Int(reading.Number)), CounterID: f.counterID, BizParams: f.params,
		Segments: segments, Version: l.rule.Version,
	}
	if len(dates) == 1 {
		parsed.ResetKey = f.resetKey
	}
	return parsed
}

// keepCommon drops what another reading of the same code disagrees on.
func (p *Parsed) keepCommon(other *Parsed) {
	p.Ambiguous = p.Ambiguous || !slices.Equal(p.Segments, other.Segments)
	maps.DeleteFunc(p.BizParams, func(name, value string) bool { return other.BizParams[name] != value })
	if p.ResetKey != other.ResetKey {
		p.ResetKey = ""
	}
}

func (l *layout) describeMismatch(code []rune, at *automaton.Mismatch) string {
	place := "the separator or the end of the code"
	if at.Segment != automaton.Separator {
		name := strings.ReplaceAll(strings.ToLower(l.rule.Segments[at.Segment].Type()), "_", " ")
		place = fmt.Sprintf("the %s, segments[%d]", name, at.Segment)
	}
	if at.Position == len(code) {
		return "the code ends too early, within " + place
	}
	return fmt.Sprintf("character %d, %q, does not fit %s", at.Position+1, code[at.Position], place)
}
