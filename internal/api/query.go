package api

import (
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

// query holds a request's parameters. An empty value counts as absent, since
// admin forms send their blank filters.
type query map[string]string

// parseQuery is url.ParseQuery with errors that name the parameter at fault.
func parseQuery(raw string, known []string) (query, error) {
	if raw == "" {
		return nil, nil
	}
	parsed := query{}
	for pair := range strings.SplitSeq(raw, "&") {
		if pair == "" {
			continue
		}
		rawName, rawValue, _ := strings.Cut(pair, "=")
		name, err := url.QueryUnescape(rawName)
		if err != nil || !slices.Contains(known, name) {
			return nil, unknownParameter(rawName, known)
		}
		if _, seen := parsed[name]; seen {
			return nil, codegen.ErrBadRequest.Errorf("query parameter %s is repeated; give it once", name)
		}
		value, err := url.QueryUnescape(rawValue)
		if err != nil || !utf8.ValidString(value) {
			return nil, codegen.ErrBadRequest.Errorf("query parameter %s is not percent-encoded UTF-8", name)
		}
		parsed[name] = value
	}
	return parsed, nil
}

func unknownParameter(name string, known []string) error {
	return codegen.ErrBadRequest.Errorf("unknown query parameter %.64q; this route takes %s", name, listOrNone(known))
}

func listOrNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

func (q query) has(name string) bool { return q[name] != "" }

func (q query) integer(name string, least, most int64) (int64, error) {
	if !q.has(name) {
		return 0, codegen.ErrBadRequest.Errorf("query parameter %s is required", name)
	}
	n, err := strconv.ParseInt(q[name], 10, 64)
	if err != nil || n < least || n > most {
		return 0, codegen.ErrBadRequest.Errorf("query parameter %s must be an integer from %d to %d, not %.64q",
			name, least, most, q[name])
	}
	return n, nil
}

// integerOr is [query.integer] for a parameter that may be left out.
func (q query) integerOr(name string, least, most, fallback int64) (int64, error) {
	if !q.has(name) {
		return fallback, nil
	}
	return q.integer(name, least, most)
}

// page reads pageNo and pageSize, and returns how many items to skip and to take.
func (q query) page() (skip int64, size int, _ error) {
	pageNo, err := q.integerOr("pageNo", 1, math.MaxInt32, 1)
	if err != nil {
		return 0, 0, err
	}
	pageSize, err := q.integerOr("pageSize", 1, wire.MaxPageSize, wire.DefaultPageSize)
	return (pageNo - 1) * pageSize, int(pageSize), err
}

// bound reads one end of a range of numbers. It returns nil if that end is open.
func (q query) bound(name string) (*codegen.Int, error) {
	if !q.has(name) {
		return nil, nil
	}
	number, err := q.integer(name, 0, math.MaxInt64)
	return new(codegen.Int(number)), err
}

func (q query) id() (codegen.Int, error) {
	id, err := q.integer("id", 1, math.MaxInt64)
	return codegen.Int(id), err
}
