package connector_test

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/workflow/connector"
)

func observe(t *testing.T, session *connector.Session) (seen connector.Exchange) {
	session.Observe = func(exchange connector.Exchange) { seen = exchange }
	_ = session.Ship(t.Context(), exampleParcel)
	return seen
}

func TestSecretsAreHiddenInARequest(t *testing.T) {
	for _, request := range []string{
		`{"path":null,"query":{"key":"{{credentials.token}}"},
			"json":null,"form":{"nested":{"key":"{{credentials.token}}"}}}`,
		`{"path":"/{{credentials.token}}","json":{"key":"{{credentials.token}}"},
			"sign":{"type":"basic","user":"me","secret":"{{credentials.token}}"}}`,
		`{"header":{"X-Key":"{{credentials.token}}"},
			"sign":{"type":"hmac-sha256","secret":"{{credentials.token}}","message":"m","header":"Authorization"}}`,
	} {
		patch := `{"ship":{"quantity":{"request":` + request + `}}}`
		seen := observe(t, serve(t, patch, answering(http.StatusOK, anyAnswer)))
		signatureHidden := strings.HasSuffix(seen.Header["Authorization"], "[hidden]")
		if strings.Contains(fmt.Sprint(seen), "s3cr3t") || !signatureHidden {
			t.Errorf("a secret shows in %+v", seen)
		}
		if seen.Header["X-Store"] != "7" || seen.Status != http.StatusOK || seen.Reply != anyAnswer {
			t.Errorf("too much is hidden in %+v", seen)
		}
	}
}

func TestSecretsAreHiddenInAReply(t *testing.T) {
	for _, echo := range []string{
		exampleToken,
		strings.ToUpper(hex.EncodeToString([]byte(exampleToken))),
		url.QueryEscape(url.QueryEscape(exampleToken)),
		strings.ToLower(url.PathEscape(exampleToken)),
		html.EscapeString(exampleToken),
		`tok\/en\u002Bs3cr3t=\"\u00e9 \u0026`,
		base64.StdEncoding.EncodeToString([]byte(exampleToken)),
		base64.URLEncoding.EncodeToString([]byte("a" + exampleToken + "z")),
	} {
		got := observe(t, serve(t, `{}`, answering(http.StatusUnauthorized, echo))).Reply
		if before, after, found := strings.Cut(got, "[hidden]"); !found || len(before+after) > 8 {
			t.Errorf("%s shows as %s", echo, got)
		}
	}
}

func TestALongTokenIsHiddenAcrossTheCut(t *testing.T) {
	token, padding := strings.Repeat("eyJzdWIi.Oi_1", 300), strings.Repeat(" ", 4000)
	session := serve(t, `{}`, answering(http.StatusOK, padding+token+padding))
	session.Credentials["token"] = token
	if got := observe(t, session).Reply; len(got) != 4096 || strings.TrimSpace(got) != "[hidden]" {
		t.Errorf("got %d bytes: %s", len(got), strings.TrimSpace(got))
	}
}
