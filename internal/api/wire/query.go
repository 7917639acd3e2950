package wire

import (
	"fmt"
	"net/url"
	"strconv"

	"github.com/codegen/codegen/pkg/codegen"
)

// Query holds a request's query parameters by name.
type Query map[string]string

// Values leaves out the empty parameters, which the API treats as absent.
func (q Query) Values() url.Values {
	values := url.Values{}
	for name, value := range q {
		if value != "" {
			values.Set(name, value)
		}
	}
	return values
}

// Optional formats a number for a [Query], where 0 asks for the default.
func Optional(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

// LedgerQuery returns the parameters of [LedgerPath].
func LedgerQuery(q codegen.LedgerQuery) Query {
	query := Query{
		"ruleCode":  q.RuleCode,
		"resetKey":  q.ResetKey,
		"counterId": q.CounterID,
		"cursor":    q.Cursor,
		"limit":     Optional(q.Limit),
	}
	if q.From != nil {
		query["from"] = fmt.Sprint(*q.From)
	}
	if q.To != nil {
		query["to"] = fmt.Sprint(*q.To)
	}
	return query
}
