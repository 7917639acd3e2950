package codegen

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"

	"github.com/codegen/codegen/internal/format/automaton"
	"github.com/codegen/codegen/internal/store/keyspace"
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
	// DiscardsPrevious is set if the version that this one replaces had not been
	// used, and so was left out of the proof. If that version is used before its
	// marker can be written, this save is aborted.
	DiscardsPrevious bool `json:"seals"`
	// Renewal repeats the rule's latest version, to end its leases or to change its stamp.
	Renewal bool `json:"renewal"`
	// AfterAborted records that the save before this one in the log was aborted.
	AfterAborted bool              `json:"afterVoid"`
	Outline      automaton.Outline `json:"outline"`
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
	return fmt.Sprintf("%s %q %d %d %d %t",
		segments, r.Separator, r.LetterCase, r.TotalLength, r.FiscalYearStart, r.AllowRepeats)
}

// loggedSave is a save in a catalog. A tenant can have very many, so at first
// we decode only the fields needed to find one, or to leave it out of a proof.
type loggedSave struct {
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

	name keyspace.Rule
	// A discarded version never issued a code, and never will.
	discarded bool
	encoded   []byte
	decoded   *save
}

func decodeLoggedSave(tenant string, value []byte) (*loggedSave, error) {
	entry := &loggedSave{encoded: value}
	if err := json.Unmarshal(value, entry, uncheckedNames); err != nil {
		return nil, fmt.Errorf("reading a stored rule: %w", err)
	}
	entry.name = keyspace.RuleNamed(tenant, entry.Rule.RuleCode)
	return entry, nil
}

// uncheckedNames saves the search for repeated names, which we never write.
var uncheckedNames = jsontext.AllowDuplicateNames(true)

func (l *loggedSave) load() (saved *save, err error) {
	if l.decoded == nil {
		l.decoded, err = decodeSave(l.encoded)
	}
	return l.decoded, err
}

func (l *loggedSave) mayIssue() bool { return !l.Deleted && !l.discarded }
