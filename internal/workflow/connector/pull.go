package connector

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/workflow/connector/jsontemplate"
)

// Query asks for one page of a window.
type Query struct {
	Type string
	By   By
	// The window is [From, To), in multiples of the stream's Resolution. The page
	// may hold records from just outside it if a bound cannot be sent exactly: in an
	// hour that clocks repeat or skip, or if two inclusive bounds would be equal.
	From, To time.Time
	// Page counts from 1.
	Page, Size int
	WantTotal  bool
}

// Page is part of a list. A page past the end of the list is empty.
type Page struct {
	// Records are sorted by the query's time, ascending or descending as the platform chooses.
	Records []Record
	// Total is -1 if not reported. A modified list always reports it when asked.
	Total int
	More  bool
}

// List returns one page.
func (s *Session) List(ctx context.Context, q Query) (Page, error) {
	o, err := s.begin()
	if err != nil {
		return Page{}, err
	}
	list, err := s.Connector.listCall(q)
	if err != nil {
		return Page{}, err
	}
	from, to := o.clock.bounds(q.From, q.To)
	result, err := o.run(ctx, list, values{
		"from": from, "to": to, "wantTotal": q.WantTotal,
		"page": q.Page, "pageIndex": q.Page - 1, "offset": q.offset(), "size": q.Size,
	})
	if errors.Is(err, errPastEnd) && q.Page > 1 {
		return o.pastEnd(ctx, q)
	}
	if err != nil {
		return Page{}, err
	}
	mapping := s.Connector.definition.Streams[q.Type].Record
	page, failed := readPage(result, q, mapping, s.Connector.scope(o.clock, nil))
	if failed != nil {
		return Page{}, withDoubt(failed, false)
	}
	return page, nil
}

func (q Query) offset() int { return (q.Page - 1) * q.Size }

// pastEnd returns an empty page, for a platform that answers with an error when
// asked for one past the end. An error has no total, so page 1 is fetched for that.
func (o *operation) pastEnd(ctx context.Context, q Query) (Page, error) {
	if !q.WantTotal {
		return Page{Total: -1}, nil
	}
	q.Page, q.Size = 1, 1
	first, err := o.List(ctx, q)
	return Page{Total: first.Total}, err
}

func (c *Connector) listCall(q Query) (*call, error) {
	s := c.definition.Streams[q.Type]
	if s == nil {
		return nil, settingsError("the connector has no %.40s", q.Type)
	}
	list := map[By]*call{Created: s.Created, Modified: s.Modified}[q.By]
	step := time.Duration(c.definition.Time.Resolution)
	switch {
	case list == nil:
		return nil, settingsError("the connector cannot list %s by the time %.40s", q.Type, q.By)
	case q.Page < 1 || q.Size < 1 || q.Size > s.MaxPageSize:
		return nil, settingsError("pages count from 1, and hold 1 to %d records", s.MaxPageSize)
	case !q.From.Before(q.To) || !q.From.Truncate(step).Equal(q.From) || !q.To.Truncate(step).Equal(q.To):
		return nil, settingsError("a window must end after it starts, with both ends at multiples of %v", step)
	}
	return list, nil
}

func readPage(result gjson.Result, q Query, mapping *template, scope jsontemplate.Scope) (Page, *failure.Error) {
	records, more, total := result.Get("records"), result.Get("more"), result.Get("total")
	page := Page{Total: -1}
	if total.Exists() {
		count, err := strconv.Atoi(total.Raw)
		if err != nil || count < 0 {
			return page, badReply("has a total that is out of range")
		}
		page.Total = count
	}
	switch {
	case records.Exists() && !records.IsArray():
		return page, badReply("has no array where the records belong")
	case more.Exists() && !more.IsBool():
		return page, badReply("has neither true nor false where more belongs")
	case q.WantTotal && q.By == Modified && !total.Exists():
		return page, badReply("lacks the total")
	}
	for scope.Document = range records.Values() {
		if len(page.Records) == q.Size {
			return page, badReply("has more records than were asked for")
		}
		page.Records = append(page.Records, mapRecord(mapping, scope))
	}
	// If the platform's pages are smaller than we asked for, paging on would skip records.
	if due := min(q.Size, page.Total-q.offset()); len(page.Records) < due {
		const problem = "has %d records, too few for its total; if this lasts, lower the page size"
		return page, badReply(fmt.Sprintf(problem, len(page.Records)))
	}
	switch {
	case more.Exists():
		page.More = more.Bool()
	case total.Exists():
		page.More = q.offset()+q.Size < page.Total
	default:
		page.More = len(page.Records) == q.Size
	}
	if page.More && len(page.Records) == 0 {
		return page, badReply("has no records, yet says that more follow")
	}
	return page, nil
}

// Detail returns one record. A malformed one is an error, and an absent one has
// the cause NotFound.
func (s *Session) Detail(ctx context.Context, businessType, id string) (Record, error) {
	stream := s.Connector.definition.Streams[businessType]
	if stream == nil || stream.Detail == nil {
		return Record{}, settingsError("the connector cannot fetch %.40s one by one", businessType)
	}
	if !validID(id) {
		return Record{}, malformed("id " + idRule)
	}
	o, err := s.begin()
	if err != nil {
		return Record{}, err
	}
	scope := s.Connector.scope(o.clock, nil)
	scope.Document, err = o.run(ctx, stream.Detail, values{"id": id})
	if err != nil {
		return Record{}, err
	}
	switch {
	case !scope.Document.Exists():
		return Record{}, new(meanings["notFound"])
	case !scope.Document.IsObject():
		return Record{}, withDoubt(badReply("has no object where the record belongs"), false)
	}
	switch record := mapRecord(stream.Record, scope); {
	case record.Problem != nil:
		return Record{}, record.Problem
	case record.ID != id:
		return Record{}, failure.Permanent.Errorf(failure.Malformed,
			"the platform answered with another record than the one asked for")
	default:
		return record, nil
	}
}
