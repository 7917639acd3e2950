package connector

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/codegen/codegen/internal/workflow/connector/jsontemplate"
)

// request is the template for an HTTP request.
type request struct {
	Method string               `json:"method"`
	URL    string               `json:"url"`
	Path   *template            `json:"path"`
	Query  map[string]*template `json:"query"`
	Header map[string]*template `json:"header"`
	Form   map[string]*template `json:"form"`
	JSON   *template            `json:"json"`
	Sign   *signer              `json:"sign"`
}

var (
	methods    = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	pathSyntax = regexp.MustCompile(`^(/[\w.~!$&'()*+,;=:@-]+)*/?$`)
	headerName = regexp.MustCompile(`^[\w-]+$`)
)

// inherit fills in what the request leaves out from the definition's shared request.
func (r *request) inherit(shared request) {
	r.Method = cmp.Or(r.Method, shared.Method)
	r.URL = cmp.Or(r.URL, shared.URL)
	r.Path = cmp.Or(r.Path, shared.Path)
	r.JSON = cmp.Or(r.JSON, shared.JSON)
	r.Sign = cmp.Or(r.Sign, shared.Sign)
	r.Query = overlay(shared.Query, r.Query)
	r.Header = overlay(shared.Header, r.Header)
	r.Form = overlay(shared.Form, r.Form)
}

// overlay returns a new map with the entries of both. Those of over win.
func overlay[M ~map[string]V, V any](under, over M) M {
	both := M{}
	maps.Copy(both, under)
	maps.Copy(both, over)
	return both
}

// templates returns the request's templates by field name, except the signer's.
func (r *request) templates() map[string]*template {
	all := map[string]*template{"path": r.Path, "json": r.JSON}
	for part, members := range map[string]map[string]*template{"query": r.Query, "header": r.Header, "form": r.Form} {
		for name, t := range members {
			all[part+"."+name] = t
		}
	}
	return all
}

func (c *Connector) checkRequest(field string, r *request, allowed []string) error {
	hasBody := r.JSON != nil || len(r.Form) > 0
	if r.Method == "" {
		r.Method = http.MethodGet
		if hasBody {
			r.Method = http.MethodPost
		}
	}
	switch {
	case !slices.Contains(methods, r.Method):
		return invalid(field+".method", "must be one of %s", strings.Join(methods, ", "))
	case r.JSON != nil && len(r.Form) > 0:
		return invalid(field, "has both form and json; keep one")
	case hasBody && r.Method == http.MethodGet:
		return invalid(field+".method", "cannot be GET with a body; use query, or POST")
	case r.Path != nil && (r.Path.Sample() == "" || !pathSyntax.MatchString(r.Path.Sample())):
		return invalid(field+".path", "must be like /orders/{{id}}, with no host, and any parameters under query")
	}
	if r.URL != "" {
		if _, err := parseAddress(r.URL, true); err != nil {
			return invalid(field+".url", "%v", err)
		}
	}
	for name := range r.Header {
		if !headerName.MatchString(name) || strings.EqualFold(name, "Host") {
			return invalid(field+".header."+name, "is not a header that can be set")
		}
	}
	err := eachSorted(field, r.templates(), func(field, _ string, t *template) error {
		return c.checkReads(field, t, allowed)
	})
	return cmp.Or(err, c.checkSigner(field+".sign", r.Sign, allowed))
}

// message is a rendered request.
type message struct {
	method      string
	address     url.URL
	query, form url.Values
	header      http.Header
	json        string
	// signature is set by the signer. It is as secret as the credentials.
	signature string
}

func (r *request) render(base *url.URL, scope jsontemplate.Scope) (*message, error) {
	m := &message{
		method: r.Method, address: *base, query: url.Values{}, form: url.Values{},
		header: http.Header{"Accept": {"application/json"}, "User-Agent": {"codegen"}},
	}
	body, problem := r.JSON.Render(scope)
	if problem != nil {
		return nil, problem
	}
	m.json = body.Raw
	if m.json != "" {
		m.header.Set("Content-Type", "application/json")
	} else if len(r.Form) > 0 {
		m.header.Set("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
	}
	err := cmp.Or(
		m.extendPath(r.Path, scope),
		renderPairs(r.Query, scope, m.query.Set),
		renderPairs(r.Form, scope, m.form.Set),
		renderPairs(r.Header, scope, m.header.Set),
	)
	if err == nil && r.Sign != nil {
		err = r.Sign.sign(m, scope)
	}
	if err != nil {
		return nil, err
	}
	for name := range m.header {
		if strings.ContainsFunc(m.header.Get(name), unicode.IsControl) {
			return nil, errors.New("the header " + name + " would hold a control character")
		}
	}
	m.address.RawQuery = m.query.Encode()
	return m, nil
}

func renderPairs(templates map[string]*template, scope jsontemplate.Scope, set func(name, value string)) error {
	return eachSorted("", templates, func(_, name string, t *template) error {
		value, problem := t.Render(scope)
		if problem != nil {
			return problem
		}
		if value.Exists() {
			set(name, jsontemplate.Text(value))
		}
		return nil
	})
}

// extendPath renders a path template, and appends it to the base URL's path.
func (m *message) extendPath(t *template, scope jsontemplate.Scope) error {
	if t == nil {
		return nil
	}
	// Escaping a value is not enough. A server may decode %2F before it resolves
	// "..", so refuse any value that could lead to another directory.
	escapes := false
	path, problem := t.Interpolate(scope, func(value string) string {
		for segment := range strings.SplitSeq(strings.ReplaceAll(value, `\`, "/"), "/") {
			escapes = escapes || value == "" || segment == "." || segment == ".."
		}
		return url.PathEscape(value)
	})
	if problem != nil {
		return problem
	}
	if escapes || !path.Exists() {
		return errors.New("a value in the path is empty, or would name another directory")
	}
	m.address.RawPath = strings.TrimSuffix(m.address.EscapedPath(), "/") + path.Str
	var err error
	m.address.Path, err = url.PathUnescape(m.address.RawPath)
	return err
}

func (m *message) body() string { return cmp.Or(m.json, m.form.Encode()) }

func (m *message) httpRequest(ctx context.Context) (*http.Request, error) {
	built, err := http.NewRequestWithContext(ctx, m.method, m.address.String(), strings.NewReader(m.body()))
	if err != nil {
		return nil, errors.New("the address is not valid")
	}
	built.Header = m.header
	return built, nil
}
