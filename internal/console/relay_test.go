package console

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
	"github.com/codegen/codegen/pkg/client"
)

var signedHeaders = regexp.MustCompile(`SignedHeaders=([^,]*)`)

func signingWith(secret string) client.Options {
	credentials := aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: "AKID", SecretAccessKey: secret, SessionToken: "session-secret"}, nil
	})
	return client.Options{Tenant: "first", AWS: &aws.Config{Region: "eu-west-1", Credentials: credentials}}
}

// checkingSignatures signs each request again, and refuses it if the signatures differ, as API Gateway does.
func checkingSignatures(secret string, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		target := "http://" + r.Host + r.RequestURI
		again, _ := http.NewRequestWithContext(r.Context(), r.Method, target, bytes.NewReader(body))
		if names := signedHeaders.FindStringSubmatch(r.Header.Get("Authorization")); names != nil {
			for _, name := range append(strings.Split(names[1], ";"), wire.HeaderTenant, wire.HeaderIdempotencyKey) {
				if value := r.Header.Get(name); value != "" {
					again.Header.Set(name, value)
				}
			}
		}
		credentials, _ := signingWith(secret).AWS.Credentials.Retrieve(r.Context())
		at, _ := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
		digest := fmt.Sprintf("%x", sha256.Sum256(body))
		err := v4.NewSigner().SignHTTP(r.Context(), credentials, again, digest, "execute-api", "eu-west-1", at)
		if err != nil || again.Header.Get("Authorization") != r.Header.Get("Authorization") {
			const refusal = `{"message":"The signature does not match.\nx-amz-security-token:session-secret"}`
			http.Error(w, refusal, http.StatusForbidden)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
	}
}

func TestRelaySignsAndKeepsTheServicesAnswers(t *testing.T) {
	gateway := checkingSignatures("right", server.NewHandler(emptyAPI(t), ""))
	v := visit(t, relayTo(t, gateway, signingWith("right")), tabToken)
	generate := func() answer {
		const request = `{"ruleCode":"INV","bizDate":"2026-06-01"}`
		return v.ask("POST "+wire.GeneratePath, request, wire.HeaderIdempotencyKey, "order-1")
	}
	v.ask("POST "+wire.CreateRulePath, invoiceRule).is(200, `"code":0`).has("Content-Type", jsonType)
	generate().is(200, "202600001").has("Content-Type", textType).has(wire.HeaderVoided, "")
	v.ask("POST "+wire.VoidPath, `{"ruleCode":"INV","code":"202600001","reason":"作废"}`).is(200)
	generate().is(200, "202600001").has(wire.HeaderVoided, "true")
	v.ask("GET "+wire.PageRulesPath+"?ruleName=%E5%8F%91+a%2Bb&pageNo=1", "").is(200, `"total":0`)
	v.ask("GET "+wire.PageRulesPath, "").is(200, `"total":1`)
	// No header means the default tenant, not the one that the console started in.
	v.ask("GET "+wire.PageRulesPath, "", wire.HeaderTenant, "first").is(200, `"total":0`)

	repeating := `{"ruleName":"R","ruleCode":"R","segments":[{"type":"SEQUENCE","resetBy":"DAY","paddingLen":4}]}`
	v.ask("POST "+wire.CreateRulePath, repeating).is(422, `"code":14`, `"data":{`)

	badlySigned := visit(t, relayTo(t, gateway, signingWith("wrong")), tabToken)
	refused := badlySigned.ask("GET "+wire.ListRulesPath, "").is(403, `"code":403`, "does not match")
	if strings.Contains(refused.body, "session-secret") {
		t.Errorf("the page was shown the session token: %s", refused.body)
	}
}

func TestRelayPassesOnOnlyWhatTheAPIReads(t *testing.T) {
	arrived := make(chan http.Header, 16)
	v := visit(t, relayTo(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arrived <- r.Header
		w.Header().Set("Set-Cookie", "a=b")
		server.Send(w, api.JSON(`{"code":0,"msg":"","data":[]}`))
	}), client.Options{Token: "the-user's-token"}), tabToken)

	v.ask("GET "+server.BackupPath, "").is(404)
	v.ask("GET "+wire.ListRulesPath+"/../../../backup", "").is(404)
	v.ask("DELETE "+wire.ListRulesPath, "").is(405).has("Allow", "GET")
	v.ask("GET "+wire.ListRulesPath+"?X-Amz-Expires=1", "").is(400)
	v.ask("POST "+wire.CreateRulePath, strings.Repeat(" ", wire.MaxBody+1)).is(413)
	v.ask("GET "+wire.ListRulesPath, "", "Authorization", "").is(401)
	if len(arrived) > 0 {
		t.Fatalf("%d refused requests reached the endpoint", len(arrived))
	}

	sent := []string{"Cookie", "c=d", "X-Amz-Target", "x", "Referer", v.url, wire.HeaderTenant, "acme"}
	v.ask("GET "+wire.ListRulesPath, "", sent...).is(200).has("Set-Cookie", "")
	header := <-arrived
	header.Del("User-Agent")
	header.Del("Accept-Encoding")
	if got, want := fmt.Sprint(header), "map[Authorization:[Bearer the-user's-token] Tenant-Id:[acme]]"; got != want {
		t.Errorf("the endpoint got %s, want %s", got, want)
	}
}

func TestRelayPutsForeignRepliesInTheEnvelope(t *testing.T) {
	elsewhere := listenOnLoopback(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a redirect was followed")
	}))
	for _, test := range []struct {
		status  int
		body    string
		want    int
		mention string
	}{
		{307, "", 400, "redirects are not followed"},
		{401, `{"message":"Unauthorized"}`, 403, "restart"},
		{429, `{"message":"Too Many Requests"}`, 503, "Too Many Requests"},
		{504, "<html>", 503, "may have taken effect"},
		{200, "<html>Sign in", 500, "check the endpoint"},
		{409, `{"code":99,"msg":"from a newer service"}`, 502, `"code":99`},
	} {
		v := visit(t, relayTo(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", elsewhere)
			w.WriteHeader(test.status)
			_, _ = io.WriteString(w, test.body)
		}), client.Options{}), tabToken)
		v.ask("POST "+wire.GeneratePath, "{}").is(test.want, `{"code":`, test.mention).
			has("Content-Type", jsonType).has("Location", "")
	}
}

func TestRelayRepeatsOnlyReads(t *testing.T) {
	var attempts atomic.Int32
	v := visit(t, relayTo(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		attempts.Add(1)
		w.WriteHeader(http.StatusBadGateway)
	}), client.Options{Attempts: 2}), tabToken)
	for line, want := range map[string]int32{"POST " + wire.GeneratePath: 1, "GET " + wire.ListRulesPath: 2} {
		v.ask(line, "").is(503)
		if got := attempts.Swap(0); got != want {
			t.Errorf("%s was sent %d times, want %d", line, got, want)
		}
	}
}

func TestRelayHoldsEachRouteToItsOwnBodyLimit(t *testing.T) {
	v := visit(t, relayTo(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		server.Send(w, api.JSON(fmt.Sprintf(`{"code":0,"msg":"","data":%d}`, size)))
	}), client.Options{}), tabToken)

	largest := strings.Repeat(" ", workflowapi.MaxOrderBody)
	v.ask("POST "+workflowapi.SubmitOrdersPath, largest).is(200, fmt.Sprintf(`"data":%d}`, len(largest)))
	v.ask("POST "+workflowapi.SubmitOrdersPath, largest+" ").is(413)
	v.ask("POST "+wire.CreateRulePath, largest).is(413)
}
