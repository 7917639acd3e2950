package client

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/codegen/codegen/internal/network/loopback"
	"github.com/codegen/codegen/pkg/codegen"
)

// authorizer adds credentials to a request that is otherwise complete.
type authorizer func(request *http.Request, body []byte) error

func newAuthorizer(endpoint *url.URL, options Options) (authorizer, error) {
	switch {
	case options.Token == "" && options.AWS == nil:
		return func(*http.Request, []byte) error { return nil }, nil
	case options.Token != "" && options.AWS != nil:
		return nil, codegen.ErrBadRequest.Errorf("both a token and AWS credentials are set; choose one")
	case endpoint.Scheme != "https" && !loopback.IsHost(endpoint.Hostname()):
		return nil, codegen.ErrBadRequest.Errorf(
			"credentials would travel to %s unencrypted; use https, or a tunnel to localhost", endpoint.Host)
	case options.AWS != nil:
		return newSigner(endpoint, options.AWS)
	}
	return func(request *http.Request, _ []byte) error {
		request.Header.Set("Authorization", "Bearer "+options.Token)
		return nil
	}, nil
}

var gatewayHost = regexp.MustCompile(`\.execute-api\.([a-z0-9-]+)\.(?:vpce\.)?amazonaws\.com(?:\.cn)?$`)

func newSigner(endpoint *url.URL, config *aws.Config) (authorizer, error) {
	region, provider := config.Region, config.Credentials
	// The gateway accepts only its own region, whatever the user's default is.
	if match := gatewayHost.FindStringSubmatch(strings.ToLower(endpoint.Hostname())); match != nil {
		region = match[1]
	}
	if region == "" {
		return nil, codegen.ErrBadRequest.Errorf(
			"signing needs the API's region, which %s does not show; set AWS_REGION or the config's Region",
			endpoint.Host)
	}
	if provider == nil {
		return nil, codegen.ErrBadRequest.Errorf(
			"the AWS config has no credentials; load it with config.LoadDefaultConfig")
	}
	signer := v4.NewSigner()
	return func(request *http.Request, body []byte) error {
		credentials, err := provider.Retrieve(request.Context())
		if err != nil {
			return err
		}
		hash := sha256.Sum256(body)
		payloadHash := hex.EncodeToString(hash[:])
		return signer.SignHTTP(request.Context(), credentials, request, payloadHash, "execute-api", region, time.Now())
	}, nil
}
