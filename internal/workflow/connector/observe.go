package connector

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/codegen/codegen/internal/network/outbound"
	"github.com/codegen/codegen/internal/workflow/connector/jsontemplate"
)

const (
	hidden          = "[hidden]"
	shownReplyBytes = 4 << 10
	// Secrets are hidden in more of a reply than is shown, because a secret that
	// was cut in two would no longer be recognized.
	searchedReplyBytes = 256 << 10
)

// Exchange is a request and its reply, with credentials, tokens and signatures
// hidden. The reply may hold buyers' details.
type Exchange struct {
	Method string            `json:"method"`
	URL    string            `json:"url"`
	Header map[string]string `json:"header"`
	Body   string            `json:"body,omitempty"`
	// Status is 0 if no reply came.
	Status int `json:"status"`
	// Reply is the first 4 KB.
	Reply string `json:"reply"`
}

func exchange(m *message, reply outbound.Reply, secrets []string, isRefresh bool) Exchange {
	hide := hider(secrets)
	shown := Exchange{
		Method: m.method,
		URL:    hide(m.address.String()),
		Header: map[string]string{},
		Body:   hide(m.body()),
		Status: reply.Status,
	}
	for name := range m.header {
		shown.Header[name] = hide(m.header.Get(name))
	}
	if isRefresh {
		// Hide all of this reply: it may hold tokens that the definition does not name.
		shown.Reply = hidden
		return shown
	}
	text := hide(string(reply.Body[:min(len(reply.Body), searchedReplyBytes)]))
	shown.Reply = strings.ToValidUTF8(text[:min(len(text), shownReplyBytes)], "")
	return shown
}

// hider returns a function that hides secrets, whether plain, in base64 or hex,
// or escaped for a URL, JSON or HTML.
func hider(secrets []string) func(string) string {
	var forms []string
	for _, secret := range secrets {
		if secret != "" {
			forms = append(append(forms, secret, hex.EncodeToString([]byte(secret))), base64Forms(secret)...)
		}
	}
	// Longest first, since one secret may begin with another.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	forms = slices.Compact(forms)
	if len(forms) == 0 {
		return func(text string) string { return text }
	}
	for i, form := range forms {
		forms[i] = anyEscaping(form)
	}
	pattern, err := regexp.Compile("(?i)" + strings.Join(forms, "|"))
	if err != nil {
		return func(string) string { return hidden }
	}
	return func(text string) string { return pattern.ReplaceAllLiteralString(text, hidden) }
}

// base64Forms returns the ways that a secret can appear inside longer base64 text.
// Base64 encodes three bytes at a time, so there is one for each of three
// alignments. Each leaves out the characters that also depend on the bytes around it.
func base64Forms(secret string) []string {
	const shortestTelling = 6 // a shorter form would also match innocent text
	var forms []string
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for lead := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, lead), secret...))
			if form := encoded[(lead*8+5)/6 : (lead+len(secret))*8/6]; len(form) >= shortestTelling {
				forms = append(forms, form)
			}
		}
	}
	return forms
}

// anyEscaping returns a regular expression that matches the text with each
// character either plain or escaped for a URL, JSON or HTML.
func anyEscaping(text string) string {
	var pattern strings.Builder
	for _, r := range text {
		plain := string(r)
		var percent, unicode string
		for _, b := range []byte(plain) {
			percent += fmt.Sprintf("%%(?:25)*%02x", b)
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			unicode += fmt.Sprintf(`%su%04x`, backslash+"+", unit)
		}
		escaped := strings.Trim(jsontemplate.Quote(plain).Raw, `"\`)
		ways := []string{regexp.QuoteMeta(plain), percent, unicode, fmt.Sprintf("&#0*%d;|&#x0*%x;", r, r)}
		switch {
		case r == ' ':
			ways = append(ways, `\+|%(?:25)*2b`)
		case r < ' ':
			ways = append(ways, backslash+"+"+escaped)
		case strings.ContainsRune(`"\/`, r):
			ways = append(ways, backslash+"+(?:"+ways[0]+"|"+percent+")", "&quot;")
		default:
			ways = append(ways, regexp.QuoteMeta(html.EscapeString(plain)))
		}
		// Try the plain character last. Otherwise a secret that ends in % or \ would
		// match only the start of that character's escape, and leave the rest showing.
		slices.Reverse(ways)
		pattern.WriteString("(?:" + strings.Join(ways, "|") + ")")
	}
	return pattern.String()
}

// backslash matches the backslash of a JSON escape, which is %5c if the JSON is in a form.
const backslash = `(?:\\|%5c)`
