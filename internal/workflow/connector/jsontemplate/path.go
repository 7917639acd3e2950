package jsontemplate

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	outerPrefix  = "$."
	headerPrefix = "$header."
	statusPath   = "$status"
)

// Scope is what a template may read.
type Scope struct {
	Document gjson.Result
	// Status and Header are those of the reply that Document came in, if any.
	Status int
	Header http.Header
	// Codes holds the tables of the code filter.
	Codes map[string]map[string]string
	// ParseTime reads a time for the time filter.
	ParseTime func(string) (time.Time, error)

	// outer is set inside an $item, where Document is the array's element. It is
	// the Document that the whole template was given.
	outer gjson.Result
}

// Path is a GJSON path. It may also be $status or $header.Name, or begin with $.
// to reach out of an $item.
type Path string

var (
	quotedText       = regexp.MustCompile(`"[^"]*"|\\.`)
	allowedModifiers = regexp.MustCompile(`@(this|fromstr|flatten)\b`)
)

// UnmarshalText checks a path. It refuses multipaths and most modifiers, with
// which a short path could build a result far larger than the document.
func (p *Path) UnmarshalText(text []byte) error {
	bare := allowedModifiers.ReplaceAll(quotedText.ReplaceAll(text, []byte("_")), []byte("_"))
	switch {
	case len(text) == 0 || len(text) > 256:
		return invalid("needs a path of 1 to 256 bytes, such as order.id")
	case strings.ContainsAny(string(bare), "@ "), strings.ContainsAny(string(text), "[{"):
		return invalid(fmt.Sprintf(`has the path %q; a path has no brackets, braces or bare spaces, `+
			`its only modifiers are @this, @fromstr and @flatten, and a filter follows " | "`, text))
	}
	*p = Path(text)
	return nil
}

// Get returns the value at the path. Null counts as absent.
func (p Path) Get(scope Scope) gjson.Result {
	path, document := string(p), scope.Document
	if path == statusPath {
		return gjson.Parse(strconv.Itoa(scope.Status))
	}
	if name, found := strings.CutPrefix(path, headerPrefix); found {
		if value := scope.Header.Get(name); value != "" {
			return Quote(value)
		}
		return gjson.Result{}
	}
	if rest, found := strings.CutPrefix(path, outerPrefix); found {
		path = rest
		if scope.outer.Exists() {
			document = scope.outer
		}
	}
	if value := document.Get(path); value.Type != gjson.Null {
		return value
	}
	return gjson.Result{}
}
