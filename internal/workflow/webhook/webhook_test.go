package webhook_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
	"github.com/codegen/codegen/internal/workflow/webhook"
)

func TestSignature(t *testing.T) {
	// printf '1700000000.{"a":1}' | openssl dgst -sha256 -hmac secret
	const want = "sha256=49f24e537407743fa4a0242bb63b94b9a47ee99cbbe071ccd8a22550ae411686"
	if got := webhook.Signature("secret", "1700000000", []byte(`{"a":1}`)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestADeliveryIsSignedAndKeyed(t *testing.T) {
	rig := workflowtest.Start(t)
	target, key := rig.Webhook("acme"), "应收 1/100%"
	rig.SetSecret("acme", target.Secret, "\uFEFF"+workflowtest.SigningSecret+"\r\n")
	err := rig.Sender.Send(t.Context(), "acme", target, key, map[string]int{"b": 2, "a": 1})
	want := []workflowtest.Delivery{{Key: key, Body: `{"a":1,"b":2}`, Attempt: 1, Status: http.StatusOK}}
	if got := rig.Receiver.Deliveries(); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

// Java's URLDecoder and PHP's urldecode take a bare + for a space.
func TestAnyDecoderReadsTheKey(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		if got, want := request.Header.Get("Idempotency-Key"), "A%2B1%20-2"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}))
	defer server.Close()
	rig := workflowtest.Start(t)
	target := rig.Webhook("")
	target.URL = server.URL
	if err := rig.Sender.Send(t.Context(), "", target, "A+1 -2", 1); err != nil {
		t.Error(err)
	}
}

func TestAFailedDeliverySaysWhy(t *testing.T) {
	for _, test := range []struct {
		secret string
		status int
		class  failure.Class
		reason string
	}{
		{workflowtest.SigningSecret, 503, failure.Transient, "the webhook: answered HTTP 503"},
		{workflowtest.SigningSecret, 429, failure.Throttled, "the webhook: answered HTTP 429"},
		{workflowtest.SigningSecret, workflowtest.HangUp, failure.Transient, "the webhook: "},
		{"another", 200, failure.Permanent, "the webhook: answered HTTP 401"},
		{" \n", 200, failure.Permanent, "the secret codegen/test/default/receiver does not exist or is empty"},
	} {
		rig := workflowtest.Start(t)
		target := rig.Webhook("")
		rig.SetSecret("", target.Secret, test.secret)
		rig.Receiver.Answer(func(workflowtest.Delivery) int { return test.status })
		failed := failure.Of(rig.Sender.Send(t.Context(), "", target, "k", 1))
		if failed.Class != test.class || !strings.HasPrefix(failed.Reason, test.reason) {
			t.Errorf("got %#v, want %+v", failed, test)
		}
	}
}

func TestCheck(t *testing.T) {
	rig := workflowtest.Start(t)
	local, deployed := rig.Webhook("a:b"), rig.Sender
	deployed.Local = false
	const address = "https://localhost/hook"
	for _, test := range []struct {
		tenant  string
		target  *webhook.Target
		refusal string
	}{
		{"", nil, ""},
		{"a:b", &webhook.Target{URL: address, Secret: local.Secret}, ""},
		{"a:b", local, "webhook.url must start with https://"},
		{"a:b", &webhook.Target{URL: address}, "webhook.secret is required"},
		{"", &webhook.Target{URL: address, Secret: "../tenant/a+b/" + local.Secret}, "webhook.secret must be"},
		{"", &webhook.Target{URL: address, Secret: local.Secret}, "codegen/test/default/receiver does not exist"},
		{
			"default", &webhook.Target{URL: address, Secret: local.Secret},
			"codegen/test/tenant/default/receiver does not exist",
		},
		{"a:c", &webhook.Target{URL: address, Secret: local.Secret}, "codegen/test/tenant/a+c/receiver does not exist"},
	} {
		err := deployed.Check(t.Context(), test.tenant, test.target)
		if (err == nil) != (test.refusal == "") || err != nil && !strings.Contains(err.Error(), test.refusal) {
			t.Errorf("%v of %q: got %v, want %q", test.target, test.tenant, err, test.refusal)
		}
	}
}
