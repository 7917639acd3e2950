package stack_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/template-local/internal/assembly"
	"github.com/codegen/codegen/template-local/internal/stack"
)

func invoke(function string) string { return "POST " + stack.InvokePath(function) }

func want(t *testing.T, reply apitest.Reply, status int, mention string) {
	t.Helper()
	if reply.Status != status || !strings.Contains(reply.Body, mention) {
		t.Errorf("got %d %.200s, want %d with %s", reply.Status, reply.Body, status, mention)
	}
}

func TestGateway(t *testing.T) {
	r := start(t, template, nil)
	rule := r.NewRule(t, 4, apitest.Strict)

	saved := r.Do(t, apitest.GetRule+"?ruleCode="+rule.Code, "")
	want(t, saved, 200, `"timeZone":"Asia/Kolkata"`)
	want(t, saved, 200, `user/local"`)

	want(t, r.Do(t, "GET /base/code-rule/nothing", ""), 404, `{"message":"Not Found"}`)
	want(t, r.Do(t, "GET /api/base/code-gen/generate", ""), 404, `{"message":"Not Found"}`)
	foreignHeaders := []string{"Origin: https://shop.example", "Sec-Fetch-Site: cross-site", "Host: shop.example"}
	for _, route := range []string{apitest.Generate, invoke(generate)} {
		for _, header := range foreignHeaders {
			want(t, r.Do(t, route, rule.Request(), header), 403, "Forbidden")
		}
		want(t, r.Do(t, route, rule.Request()+strings.Repeat(" ", 6<<20)), 413, "message")
	}
	// None of them took a number.
	r.Do(t, apitest.Generate, rule.Request()).WantText(t, rule.Code+"0001")
}

func TestInvokeAPI(t *testing.T) {
	r := start(t, template, nil)
	rule := r.NewRule(t, 4, apitest.Strict)

	success := r.Do(t, invoke(generate), rule.Request())
	want(t, success, 200, `"code":"`+rule.Code+`0001"`)
	success.WantHeader(t, "X-Amz-Function-Error", "")
	arn := "arn:aws:lambda:" + assembly.Region + ":" + assembly.Account + ":function:" + generate
	want(t, r.Do(t, invoke(arn), rule.Request()), 200, `"code":"`+rule.Code+`0002"`)

	failure := r.Do(t, invoke(generate), `{"ruleCode":"NONE"}`)
	want(t, failure, 200, `"errorType":"CODE_RULE_NOT_EXISTS"`)
	failure.WantHeader(t, "X-Amz-Function-Error", "Unhandled")

	want(t, r.Do(t, invoke("other"), "{}"), 404, "[generate rules]")
	want(t, r.Do(t, invoke(generate), "{"), 400, "json")
	// These are well formed, so it is the function that refuses them.
	for _, payload := range []string{rule.Request(`"ruleCode":"B"`), "{\"ruleCode\":\"\xb6\xa9\"}"} {
		want(t, r.Do(t, invoke(generate), payload), 200, `"errorType":"BAD_REQUEST"`)
	}
	want(t, r.Do(t, invoke(generate), rule.Request(), "X-Amz-Invocation-Type: Event"), 400, "RequestResponse")
}

func TestSecretsAreFiles(t *testing.T) {
	r := start(t, template, nil)
	files := fstest.MapFS{
		"codegen/prod/default/erp":    {Data: []byte("s3cret")},
		"codegen/prod/default/latin1": {Data: []byte("caf\xe9")},
	}
	if err := os.CopyFS(r.secrets, files); err != nil {
		t.Fatal(err)
	}
	client := secretsmanager.New(secretsmanager.Options{BaseEndpoint: &r.URL, Region: assembly.Region})
	read := func(name string) (*secretsmanager.GetSecretValueOutput, error) {
		return client.GetSecretValue(t.Context(), &secretsmanager.GetSecretValueInput{SecretId: &name})
	}
	if got := *must(read("codegen/prod/default/erp"))(t).SecretString; got != "s3cret" {
		t.Errorf("got %q", got)
	}
	if got := must(read("codegen/prod/default/latin1"))(t).SecretString; got == nil || *got != "caf\uFFFD" {
		t.Error("a secret that is not UTF-8 should come with a replacement character")
	}
	outside := "../" + filepath.Base(r.secrets) + "/codegen/prod/default/erp"
	for _, name := range []string{"codegen/prod/default/other", "codegen/prod", outside} {
		if _, err := read(name); !errors.As(err, new(*types.ResourceNotFoundException)) {
			t.Errorf("%s: got %v, want it not found", name, err)
		}
	}
	fromAPage := r.Do(t, "POST /", `{"SecretId":"codegen/prod/default/erp"}`,
		"X-Amz-Target: secretsmanager.GetSecretValue", "Origin: https://shop.example")
	want(t, fromAPage, 403, "Forbidden")
}

func TestJWTStack(t *testing.T) {
	settings := map[string]any{
		"jwtIssuer": "https://issuer.example", "jwtAudience": "codegen", "jwtTenantClaim": "org",
	}
	r := start(t, must(synthesize(t.TempDir(), settings))(t), nil)
	rule := r.NewRule(t, 4, apitest.Strict)

	want(t, r.Do(t, apitest.GetRule+"?ruleCode="+rule.Code, ""), 200, `"creator":"local"`)
	r.Do(t, apitest.Generate, rule.Request(), "tenant-id: local").WantText(t, rule.Code+"0001")
	otherTenant := r.Do(t, apitest.Generate, rule.Request(), "tenant-id: acme")
	otherTenant.WantError(t, http.StatusNotFound, codegen.ErrRuleNotFound)
}
