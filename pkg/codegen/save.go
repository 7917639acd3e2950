package codegen

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"

	"github.com/codegen/codegen/internal/format/automaton"
)

// save is one create, edit or delete of a rule, as its tenant's log holds it.
type save struct {
	saveHeader
	// Nonce tells this save from an identical one by another caller.
	Nonce []byte `json:"nonce"`
	terms
	stamp
	// Earlier is the position of the latest version that was used and has
	// another format. Following it leads to every format that was used.
	Earlier int64 `json:"earlier"`
	Rule    Rule  `json:"rule"`
}

type saveHeader struct {
	Position int64 `json:"position"`
	Deleted  bool  `json:"deleted"`
	// Seals is set if the version that this one replaces had not been used. The
	// save is void if that version is used before it can be sealed.
	Seals bool `json:"seals"`
	// Renewal repeats the rule's latest version, to end its leases or stamp it anew.
	Renewal bool `json:"renewal"`
	// AfterVoid records that the save before this one in the log was void.
	AfterVoid bool              `json:"afterVoid"`
	Outline   automaton.Outline `json:"outline"`
}

// terms are what the proof of a version assumed, and issuing must keep to.
type terms struct {
	// Lowest is the lowest number to print. It is below startAt if a counter
	// may have begun under an earlier version.
	Lowest int64 `json:"lowest"`
	// Reserved holds characters that fields with no pattern or length must not.
	Reserved string `json:"reserved"`
}

func (s *save) encode() ([]byte, error) {
	encoded, err := json.Marshal(s, json.OmitZeroStructFields(true))
	if err != nil {
		return nil, ErrBadRequest.Errorf("the rule cannot be stored: %v", err)
	}
	return encoded, nil
}

func decodeSave(value []byte) (*save, error) {
	saved := &save{}
	if err := json.Unmarshal(value, saved, json.RejectUnknownMembers(true)); err != nil {
		return nil, fmt.Errorf("reading a stored rule: %w", err)
	}
	return saved, nil
}

// format is equal for rules that the proof cannot tell apart.
func (r *Rule) format() string {
	segments, _ := r.Segments.MarshalJSON() // those that fail are never stored
	return fmt.Sprintf("%s %q %d %d %d %t", segments, r.Separator, r.LetterCase, r.TotalLength, r.FiscalYearStart, r.AllowRepeats)
}

// logged is a save in a catalog. A tenant can have very many, so only what
// finding and ruling one out takes is decoded at first.
type logged struct {
	saveHeader
	Rule struct {
		ID            Int    `json:"id"`
		RuleName      string `json:"ruleName"`
		RuleCode      string `json:"ruleCode"`
		Status        Status `json:"status"`
		AllowRepeats  bool   `json:"allowRepeats"`
		ClosedThrough string `json:"closedThrough"`
		Version       Int    `json:"version"`
	} `json:"rule"`

	name ruleName
	// sealed versions never issued a code, and never will.
	sealed  bool
	encoded []byte
	decoded *save
}

func decodeLogged(tenant string, value []byte) (*logged, error) {
	entry := &logged{encoded: value}
	if err := json.Unmarshal(value, entry, uncheckedNames); err != nil {
		return nil, fmt.Errorf("reading a stored rule: %w", err)
	}
	entry.name = ruleName{tenant, foldRuleCode(entry.Rule.RuleCode)}
	return entry, nil
}

// uncheckedNames saves the search for repeated names, which we never write.
var uncheckedNames = jsontext.AllowDuplicateNames(true)

func (l *logged) load() (saved *save, err error) {
	if l.decoded == nil {
		l.decoded, err = decodeSave(l.encoded)
	}
	return l.decoded, err
}

func (l *logged) mayIssue() bool { return !l.Deleted && !l.sealed }
