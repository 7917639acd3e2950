package client_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

func awsConfig(region string, err error) *aws.Config {
	provider := aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: "AKID", SecretAccessKey: "secret", SessionToken: "session"}, err
	})
	return &aws.Config{Region: region, Credentials: provider}
}

// wantedAuthorization works Signature Version 4 out without the SDK.
func wantedAuthorization(t *testing.T, request *http.Request, region string) string {
	body := must(io.ReadAll(request.Body))(t)
	headers := map[string]string{
		"host":                 request.URL.Host,
		"tenant-id":            "acme",
		"x-amz-date":           request.Header.Get("X-Amz-Date"),
		"x-amz-security-token": "session",
	}
	names := []string{"host", "tenant-id", "x-amz-date", "x-amz-security-token"}
	if len(body) > 0 {
		headers["content-length"], headers["content-type"] = fmt.Sprint(len(body)), "application/json"
		names = append([]string{"content-length", "content-type"}, names...)
	}
	var lines, query []string
	for _, name := range names {
		lines = append(lines, name+":"+headers[name]+"\n")
	}
	for name, values := range request.URL.Query() {
		query = append(query, name+"="+strings.ReplaceAll(url.QueryEscape(values[0]), "+", "%20"))
	}
	slices.Sort(query)
	equal(t, request.URL.RawQuery, strings.Join(query, "&"))
	signed := strings.Join(names, ";")
	canonical := fmt.Appendf(nil, "%s\n%s\n%s\n%s\n%s\n%x",
		request.Method, request.URL.Path, strings.Join(query, "&"), strings.Join(lines, ""),
		signed, sha256.Sum256(body))

	scope := headers["x-amz-date"][:8] + "/" + region + "/execute-api/aws4_request"
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", headers["x-amz-date"], scope, sha256.Sum256(canonical))
	digest := []byte("AWS4secret")
	for _, part := range append(strings.Split(scope, "/"), toSign) {
		mac := hmac.New(sha256.New, digest)
		mac.Write([]byte(part))
		digest = mac.Sum(nil)
	}
	return fmt.Sprintf("AWS4-HMAC-SHA256 Credential=AKID/%s, SignedHeaders=%s, Signature=%x", scope, signed, digest)
}

func TestSignature(t *testing.T) {
	for endpoint, region := range map[string]string{
		"https://codes.invalid":                               "us-west-2",
		"https://abc.execute-api.eu-west-1.amazonaws.com/v1":  "eu-west-1",
		"https://abc.execute-api.cn-north-1.amazonaws.com.cn": "cn-north-1",
	} {
		checked := 0
		gateway := answering(func(request *http.Request) *http.Response {
			checked++
			equal(t, request.Header.Get("Authorization"), wantedAuthorization(t, request, region))
			return response(200, "application/json", `{"code":0,"msg":"","data":{}}`)
		})
		options := client.Options{AWS: awsConfig("us-west-2", nil), Tenant: "acme", HTTPClient: gateway.client()}
		c := must(client.New(endpoint, options))(t)
		must(c.GenerateBatch(t.Context(), invoice, 1))(t)
		must(c.Rules(t.Context(), codegen.RuleFilter{RuleName: "发票 a+b/c&d"}))(t)
		equal(t, checked, 2)
	}
}

func TestNothingIsSentWithoutCredentials(t *testing.T) {
	r, expired := start(t), errors.New("the session has expired")
	options := client.Options{AWS: awsConfig("us-west-2", expired)}
	_, err := must(client.New(r.url, options))(t).Generate(t.Context(), invoice)
	wantError(t, err, codegen.ErrUnauthorized)
	wantError(t, err, expired)
	equal(t, r.requests.Load(), 0)
}

func TestNewChecksItsSettings(t *testing.T) {
	withToken, withAWS := client.Options{Token: token}, client.Options{AWS: awsConfig("us-west-2", nil)}
	for _, test := range []struct {
		endpoint string
		options  client.Options
		mention  string
	}{
		{"http://codes.invalid", withToken, "unencrypted"},
		{"http://codes.invalid", withAWS, "unencrypted"},
		{"http://localhost.invalid", withToken, "unencrypted"},
		{"http://ann:" + token + "@codes.invalid", client.Options{}, "password"},
		{"localhost:8080", withToken, "URL"},
		{"https://codes.invalid?a=b", withToken, "query"},
		{"https://codes.invalid", client.Options{Token: token + "\n"}, "line break"},
		{"https://codes.invalid", client.Options{Token: token, AWS: withAWS.AWS}, "choose one"},
		{"https://codes.invalid", client.Options{AWS: awsConfig("", nil)}, "region"},
		{"https://codes.invalid", client.Options{AWS: &aws.Config{Region: "us-west-2"}}, "credentials"},
		{"https://codes.invalid", client.Options{Attempts: -1}, "negative"},
	} {
		_, err := client.New(test.endpoint, test.options)
		if !errors.Is(err, codegen.ErrBadRequest) || !strings.Contains(err.Error(), test.mention) ||
			strings.Contains(err.Error(), token) {
			t.Errorf("%s: got %v, want a refusal that mentions %q and no secret", test.endpoint, err, test.mention)
		}
	}
	endpoints := []string{"http://localhost:8080", "http://127.0.0.1", "http://[::1]:8080", "https://codes.invalid"}
	for _, endpoint := range endpoints {
		must(client.New(endpoint, withToken))(t)
	}
	must(client.New("http://codes.invalid", client.Options{}))(t)
}
