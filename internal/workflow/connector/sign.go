package connector

import (
	"cmp"
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json/v2"
	"fmt"
	"hash"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/codegen/codegen/internal/workflow/connector/jsontemplate"
)

// signer says how a request is authenticated.
type signer struct {
	Type   string    `json:"type"`
	Secret *template `json:"secret"`
	// User is for basic, and the rest for hmac-sha256.
	User     *template `json:"user"`
	Message  *template `json:"message"`
	Encoding string    `json:"encoding"`
	Header   string    `json:"header"`
	Query    string    `json:"query"`
}

const (
	basicType  = "basic"
	bearerType = "bearer"
	hmacType   = "hmac-sha256"
	// taobaoPrefix is followed by the sign_method that the Taobao Open Platform is sent.
	taobaoPrefix = "taobao-"
)

var (
	signerTypes = []string{basicType, bearerType, hmacType, "taobao-md5", "taobao-hmac", "taobao-hmac-sha256"}
	encodings   = map[string]func([]byte) string{
		"hex":    hex.EncodeToString,
		"HEX":    upperHex,
		"base64": base64.StdEncoding.EncodeToString,
	}
)

func upperHex(data []byte) string { return fmt.Sprintf("%X", data) }

func (c *Connector) checkSigner(field string, s *signer, allowed []string) error {
	switch {
	case s == nil:
		return nil
	case !slices.Contains(signerTypes, s.Type):
		return invalid(field+".type", "must be one of %s", strings.Join(signerTypes, ", "))
	case len(s.Secret.Expressions()) == 0:
		return invalid(field+".secret", `must refer to the shop's secret, as in "{{credentials.token}}"`)
	case (s.User != nil) != (s.Type == basicType):
		return invalid(field+".user", "is required with basic, and allowed only there")
	case s.Type != hmacType && (s.Message != nil || s.Encoding+s.Header+s.Query != ""):
		return invalid(field, "may have message, encoding, header and query only with hmac-sha256")
	case s.Type != hmacType:
	case s.Message == nil:
		return invalid(field+".message", `is required, as in "{{request.method}}{{request.path}}{{request.body}}"`)
	case encodings[cmp.Or(s.Encoding, "hex")] == nil:
		return invalid(field+".encoding", "must be hex, HEX or base64")
	case (s.Header == "") == (s.Query == ""), s.Header != "" && !headerName.MatchString(s.Header):
		return invalid(field, "must name either the header or the query parameter that takes the signature")
	}
	return cmp.Or(c.checkReads(field+".secret", s.Secret, allowed), c.checkReads(field+".user", s.User, allowed),
		c.checkReads(field+".message", s.Message, append(slices.Clone(allowed), "request")))
}

func (s *signer) sign(m *message, scope jsontemplate.Scope) error {
	if s.Type == hmacType {
		scope = withRequest(scope, m)
	}
	texts := url.Values{}
	templates := map[string]*template{"secret": s.Secret, "user": s.User, "message": s.Message}
	if err := renderPairs(templates, scope, texts.Set); err != nil {
		return err
	}
	switch secret := texts.Get("secret"); s.Type {
	case basicType:
		m.signature = base64.StdEncoding.EncodeToString([]byte(texts.Get("user") + ":" + secret))
		m.header.Set("Authorization", "Basic "+m.signature)
	case bearerType:
		m.signature = secret
		m.header.Set("Authorization", "Bearer "+secret)
	case hmacType:
		m.signature = encodings[cmp.Or(s.Encoding, "hex")](mac(sha256.New, secret, texts.Get("message")))
		if s.Header != "" {
			m.header.Set(s.Header, m.signature)
		} else {
			m.query.Set(s.Query, m.signature)
		}
	default:
		signForTaobao(m, strings.TrimPrefix(s.Type, taobaoPrefix), secret)
	}
	return nil
}

// withRequest adds the rendered request to a scope, for the template of the text to sign.
func withRequest(scope jsontemplate.Scope, m *message) jsontemplate.Scope {
	request, _ := json.Marshal(map[string]string{
		"method": m.method, "path": cmp.Or(m.address.EscapedPath(), "/"), "query": m.query.Encode(), "body": m.body(),
	})
	scope.Document = gjson.Parse(`{"request":` + string(request) + "," + scope.Document.Raw[1:])
	return scope
}

// signForTaobao signs the names and values of all parameters, joined in order of name.
func signForTaobao(m *message, method, secret string) {
	target := m.query
	if len(m.form) > 0 {
		target = m.form
	}
	target.Set("sign_method", method)
	all := overlay(m.query, m.form)
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if value := all.Get(name); value != "" {
			text.WriteString(name + value)
		} else {
			// The platform's SDKs neither sign nor send an empty value.
			m.query.Del(name)
			m.form.Del(name)
		}
	}
	switch method {
	case "md5":
		sum := md5.Sum([]byte(secret + text.String() + secret))
		m.signature = upperHex(sum[:])
	case "hmac":
		m.signature = upperHex(mac(md5.New, secret, text.String()))
	default:
		m.signature = upperHex(mac(sha256.New, secret, text.String()))
	}
	target.Set("sign", m.signature)
}

func mac(algorithm func() hash.Hash, secret, text string) []byte {
	keyed := hmac.New(algorithm, []byte(secret))
	keyed.Write([]byte(text))
	return keyed.Sum(nil)
}
