package codegen

import (
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/format/datepattern"
	"github.com/codegen/codegen/internal/format/limits"
	"github.com/codegen/codegen/internal/input/strictjson"
	"github.com/codegen/codegen/internal/input/validate"
)

// MaxBatch is the most codes that one call can return.
const MaxBatch = 10_000

// Request asks for codes of one rule.
type Request struct {
	RuleCode string `json:"ruleCode"`
	// BizParams holds at most 64 values of 1,024 characters.
	BizParams Params `json:"bizParams,omitzero"`
	// BizDate is the document's date: a day such as 2026-12-31 in the rule's
	// zone, or an RFC 3339 instant, in the years 2000 to 2099. It replaces the
	// clock for both the printed date and the counter.
	BizDate string `json:"bizDate,omitzero"`
	// IdempotencyKey names the request within its tenant and rule, in at most
	// 256 characters. It never expires. Repeating it returns the first result,
	// or ErrKeyReused if the rest of the request differs.
	IdempotencyKey string `json:"idempotencyKey,omitzero"`
	// RetryKey stands in for an absent IdempotencyKey under [Strict], and is
	// ignored under [Leased], where a retry may waste a number but a key would
	// cost a write. A client can set a random one on every call.
	RetryKey string `json:"retryKey,omitzero"`
}

// Params are the business fields of a request.
type Params map[string]string

// UnmarshalJSON takes numbers and booleans as the text they are written in.
func (p *Params) UnmarshalJSON(data []byte) error {
	var values map[string]jsontext.Value
	if err := json.Unmarshal(data, &values); err != nil {
		return strictjson.Within("", err)
	}
	*p = make(Params, len(values))
	for name, value := range values {
		switch value.Kind() {
		case 'n':
		case '{', '[':
			return &strictjson.Error{Path: "." + name, Problem: "must be a string, a number, true or false"}
		case '"':
			text, err := jsontext.AppendUnquote(nil, value)
			if err != nil {
				return strictjson.Within("."+name, err)
			}
			(*p)[name] = string(text)
		default:
			(*p)[name] = string(value)
		}
	}
	return nil
}

// checkedRequest is a [Request] that is well formed. Whether its rule accepts it
// is yet to be seen.
type checkedRequest struct {
	key, retryKey string
	params        Params
	date          bizDate
	count         int64
	// now is the request's one reading of the clock.
	now time.Time
}

func checkRequest(request *Request, count int, now time.Time) (checkedRequest, error) {
	var check validate.Checker
	if count == 0 {
		check.Failf("count is required, and must be from 1 to %d", MaxBatch)
	}
	check.Between("count", int64(count), 1, MaxBatch)
	if request.IdempotencyKey != "" {
		check.Add(checkKey("idempotencyKey", request.IdempotencyKey))
	} else if request.RetryKey != "" {
		check.Add(checkKey("retryKey", request.RetryKey))
	}
	if len(request.BizParams) > 0 {
		check.Add(checkParams(request.BizParams))
	}
	if check.Failed() {
		return checkedRequest{}, check.First()
	}
	date, err := parseBizDate(request.BizDate)
	return checkedRequest{
		key: request.IdempotencyKey, retryKey: request.RetryKey,
		params: request.BizParams, date: date, count: int64(count), now: now,
	}, err
}

func checkParams(params Params) error {
	if len(params) > limits.Params {
		return validate.Errorf("bizParams has %d fields; the limit is %d", len(params), limits.Params)
	}
	var check validate.Checker
	for name, value := range params {
		check.Prefix = ""
		check.Text("a name in bizParams", name, 1, limits.FieldNameLength)
		// A value that the rule does not print may hold line breaks, as an address does.
		if !validate.IsPrintableASCII(value) {
			value = strings.Map(spaceForWhitespace, value)
		}
		check.Prefix = "bizParams."
		check.Text(name, value, 0, limits.ParamLength)
	}
	return check.First()
}

func checkKey(field, key string) error {
	var check validate.Checker
	check.Text(field, key, 1, limits.KeyLength)
	if strings.TrimSpace(key) == "" {
		check.Failf("%s is blank; name the document, or leave the key out", field)
	}
	return check.First()
}

// wall returns the wall-clock reading that the request's codes are dated by.
func (req *checkedRequest) wall(zone *time.Location) (time.Time, error) {
	wall := req.date.time
	switch req.date.kind {
	case undated:
		wall = wallClock(req.now, zone)
	case instant:
		wall = wallClock(wall, zone)
	case calendarDay:
	}
	if year := wall.Year(); year < datepattern.FirstYear || year > datepattern.LastYear {
		if req.date.kind == undated {
			return wall, ErrInternal.Errorf("the clock shows the year %d, so no code is issued", year)
		}
		return wall, ErrBadRequest.Errorf("bizDate is in the year %d; it must be from %d to %d",
			year, datepattern.FirstYear, datepattern.LastYear)
	}
	return wall, nil
}

// fingerprint is equal for requests that ask for the same thing. It is stored.
func (req *checkedRequest) fingerprint() []byte {
	text := fmt.Appendf(nil, "%d %d %d", req.count, req.date.kind, req.date.time.UnixMilli())
	for _, name := range slices.Sorted(maps.Keys(req.params)) {
		text = fmt.Appendf(text, " %x=%x", name, req.params[name])
	}
	sum := sha256.Sum256(text)
	return sum[:16]
}

type bizDate struct {
	kind dateKind
	time time.Time
}

func (d bizDate) equal(other bizDate) bool { return d.kind == other.kind && d.time.Equal(other.time) }

// dateKind is part of stored fingerprints.
type dateKind int

const (
	undated dateKind = iota
	calendarDay
	instant
)

func parseBizDate(text string) (bizDate, error) {
	if text == "" {
		return bizDate{}, nil
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return bizDate{calendarDay, day}, nil
	}
	if at, err := time.Parse(time.RFC3339, strings.ToUpper(text)); err == nil {
		return bizDate{instant, at}, nil
	}
	return bizDate{}, ErrBadRequest.Errorf("bizDate is %.64q; it must be a real day such as 2026-12-31, "+
		"or an instant with its offset such as 2026-12-31T09:30:00+08:00", text)
}
