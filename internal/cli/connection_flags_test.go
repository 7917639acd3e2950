package cli

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/envname"
)

func useDummyAWS(c *shell) {
	c.Setenv("AWS_CONFIG_FILE", c.file("config",
		"[profile ops]\nregion = eu-west-1\naws_access_key_id = ops\naws_secret_access_key = local\n"))
	c.Setenv("AWS_SHARED_CREDENTIALS_FILE", c.file("credentials", ""))
	c.Setenv("AWS_ACCESS_KEY_ID", "local")
	c.Setenv("AWS_SECRET_ACCESS_KEY", "local")
	for _, name := range []string{"AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION"} {
		c.Setenv(name, "")
	}
}

func TestTokenAndTenant(t *testing.T) {
	c := newShell(t, "s3cret")
	c.run(exitDenied, "rules list")
	c.run(exitOK, "rules apply - --tenant acme --token-file", c.file("token", "s3cret\n"))
	t.Setenv(envname.Token, "s3cret")
	t.Setenv(envname.Tenant, "acme")
	c.run(exitOK, "rules list").says("INVOICE")
	c.run(exitOK, "rules list --json --tenant", "").is("[]\n")
	c.run(exitFailed, "rules list --endpoint localhost:8080").says("must be a URL")
}

func TestLoopbackNeverGetsAWSCredentials(t *testing.T) {
	c := newShell(t, "")
	useDummyAWS(c)
	c.intercept.Store(new(func(_ http.ResponseWriter, r *http.Request) bool {
		if header := r.Header.Get("Authorization"); header != "" {
			t.Errorf("sent %s", header)
		}
		return false
	}))
	// Loading this profile would fail.
	c.run(exitOK, "rules list --profile absent --region eu-west-1")
}

// This test only chooses credentials, and sends nothing.
func TestWhichHostsGetAWSCredentials(t *testing.T) {
	useDummyAWS(newShell(t, ""))
	for host, signed := range map[string]bool{
		"localhost": false, "LOCALHOST.": false, "app.localhost": false,
		"127.0.0.2": false, "[::1]": false, "0.0.0.0": false, "[::]": false,
		"localhost.invalid": true, "127.0.0.1.invalid": true, "192.0.2.1": true,
	} {
		var flags connectionFlags
		flags.addTo(new(cobra.Command))
		flags.endpoint, flags.region = "https://"+host, "eu-west-1"
		_, options, err := flags.resolve(t.Context())
		if err != nil || (options.AWS != nil) != signed {
			t.Errorf("%s: got signing %t and %v, want signing %t", host, options.AWS != nil, err, signed)
		}
	}
}

// This test only loads settings, and sends nothing.
func TestSigningSettings(t *testing.T) {
	useDummyAWS(newShell(t, ""))
	gateway := &url.URL{Scheme: "https", Host: "id.execute-api.cn-north-1.invalid"}
	custom := &url.URL{Scheme: "https", Host: "codes.invalid"}
	for _, c := range []struct {
		flags       connectionFlags
		address     *url.URL
		region, key string
	}{
		{connectionFlags{}, gateway, "cn-north-1", "local"},
		{connectionFlags{profile: "ops"}, gateway, "cn-north-1", "ops"},
		{connectionFlags{profile: "ops"}, custom, "eu-west-1", "ops"},
		{connectionFlags{region: "us-east-2"}, gateway, "us-east-2", "local"},
	} {
		loaded, err := c.flags.loadAWS(t.Context(), c.address)
		if err != nil {
			t.Fatal(err)
		}
		keys, err := loaded.Credentials.Retrieve(t.Context())
		if err != nil || loaded.Region != c.region || keys.AccessKeyID != c.key {
			t.Errorf("got %s and %s (%v), want %s and %s", loaded.Region, keys.AccessKeyID, err, c.region, c.key)
		}
	}
	for _, address := range []*url.URL{custom, {Scheme: "http", Host: gateway.Host}} {
		if _, err := new(connectionFlags).loadAWS(t.Context(), address); err == nil {
			t.Errorf("would sign for %s, which lacks a region or https", address)
		}
	}
}
