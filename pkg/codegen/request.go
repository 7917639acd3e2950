package codegen

import (
	"cmp"
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/format/datepattern"
	"github.com/codegen/codegen/internal/input/strictjson"
)

// MaxBatch is the most codes that one call can return.
const MaxBatch = 10_000

const (
	maxParams    = 64
	maxKeyLength = 256
)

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

// order is a checked request.
type order struct {
	key, retryKey string
	params        Params
	date          bizDate
	count         int64
	// now is the request's one reading of the clock.
	now time.Time
}

func newOrder(request *Request, count int, now time.Time) (order, error) {
	var check checker
	check.that(count != 0, "count is required, and must be from 1 to 10000")
	check.between("count", int64(count), 1, MaxBatch)
	if request.IdempotencyKey != "" {
		check.err = cmp.Or(check.err, checkKey("idempotencyKey", request.IdempotencyKey))
	} else if request.RetryKey != "" {
		check.err = cmp.Or(check.err, checkKey("retryKey", request.RetryKey))
	}
	if len(request.BizParams) > 0 {
		check.that(len(request.BizParams) <= maxParams, "bizParams has %d fields; the limit is %d", len(request.BizParams), maxParams)
		for name, value := range request.BizParams {
			check.text("a name in bizParams", name, 1, 64)
			field := checker{within: "bizParams."}
			field.text(name, strings.Map(spaceForWhitespace, value), 0, 1024)
			check.err = cmp.Or(check.err, field.err)
		}
	}
	if check.err != nil {
		return order{}, check.err
	}
	date, err := parseBizDate(request.BizDate)
	return order{key: request.IdempotencyKey, retryKey: request.RetryKey, params: request.BizParams, date: date, count: int64(count), now: now}, err
}

func checkKey(field, key string) error {
	var check checker
	check.text(field, key, 1, maxKeyLength)
	if strings.TrimSpace(key) == "" {
		check.that(false, "%s is blank; name the document, or leave the key out", field)
	}
	return check.err
}

// wall returns the wall-clock reading that the order's codes are dated by.
func (o *order) wall(zone *time.Location) (time.Time, error) {
	wall := o.date.time
	switch o.date.kind {
	case undated:
		wall = wallClock(o.now, zone)
	case instant:
		wall = wallClock(wall, zone)
	case calendarDay:
	}
	if year := wall.Year(); year < datepattern.FirstYear || year > datepattern.LastYear {
		if o.date.kind == undated {
			return wall, ErrInternal.Errorf("the clock shows the year %d, so no code is issued", year)
		}
		return wall, ErrBadRequest.Errorf("bizDate is in the year %d; it must be from %d to %d", year, datepattern.FirstYear, datepattern.LastYear)
	}
	return wall, nil
}

// fingerprint is equal for orders that ask for the same thing.
func (o *order) fingerprint() []byte {
	text := fmt.Appendf(nil, "%d %d %d", o.count, o.date.kind, o.date.time.UnixMilli())
	for _, name := range slices.Sorted(maps.Keys(o.params)) {
		text = fmt.Appendf(text, " %x=%x", name, o.params[name])
	}
	sum := sha256.Sum256(text)
	return sum[:16]
}

type bizDate struct {
	kind dateKind
	time time.Time
}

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
	return bizDate{}, ErrBadRequest.Errorf(
		"bizDate is %.64q; it must be a real day such as 2026-12-31, or an instant with its offset such as 2026-12-31T09:30:00+08:00", text)
}
