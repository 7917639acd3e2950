package wiring

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
)

func TestClientTakesItsSettingsFromTheEnvironment(t *testing.T) {
	for name, value := range map[string]string{
		"AWS_REGION":                "eu-west-1",
		"AWS_ACCESS_KEY_ID":         "id",
		"AWS_SECRET_ACCESS_KEY":     "secret",
		"AWS_SESSION_TOKEN":         "token",
		"AWS_ENDPOINT_URL":          "http://127.0.0.1:1",
		"AWS_ENDPOINT_URL_DYNAMODB": "http://127.0.0.1:2",
		"AWS_USE_FIPS_ENDPOINT":     "true",
	} {
		t.Setenv(name, value)
	}
	options := clientOptions()
	keys, err := options.Credentials.Retrieve(t.Context())
	if err != nil || keys.AccessKeyID != "id" || keys.SecretAccessKey != "secret" || keys.SessionToken != "token" {
		t.Errorf("got the keys %+v, %v", keys, err)
	}
	if options.Region != "eu-west-1" || aws.ToString(options.BaseEndpoint) != "http://127.0.0.1:2" ||
		options.EndpointOptions.UseFIPSEndpoint != aws.FIPSEndpointStateEnabled {
		t.Errorf("got %+v", options)
	}
}
