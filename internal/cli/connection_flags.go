package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/network/loopback"
	"github.com/codegen/codegen/internal/server"
	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

const defaultEndpoint = "http://" + server.DefaultAddress

// connectionFlags say which service a verb calls, and as whom.
type connectionFlags struct {
	endpoint string
	tenant   string
	profile  string
	region   string
	token    tokenFlags
	given    func(flag string) bool
}

func (f *connectionFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.endpoint, "endpoint", "",
		"`URL` of the service (default: $"+envname.Endpoint+", or "+defaultEndpoint+")")
	flags.StringVar(&f.tenant, "tenant", "",
		"act for the tenant `NAME` (default: $"+envname.Tenant+", or the default tenant)")
	flags.StringVar(&f.profile, "profile", "", "sign with the AWS profile `NAME` (default: the AWS SDK's choice)")
	flags.StringVar(&f.region, "region", "",
		"sign for the AWS `REGION` (default: the one in the endpoint, or the profile's)")
	f.token.addTo(command)
	f.given = flags.Changed
}

func (f *connectionFlags) connect(ctx context.Context) (*client.Client, error) {
	endpoint, options, err := f.resolve(ctx)
	if err != nil {
		return nil, err
	}
	return client.New(endpoint, options)
}

// resolve chooses the token if there is one. Without one it chooses the user's
// AWS credentials, unless the service is on this machine.
func (f *connectionFlags) resolve(ctx context.Context) (endpoint string, options client.Options, _ error) {
	endpoint = cmp.Or(f.endpoint, os.Getenv(envname.Endpoint), defaultEndpoint)
	address, err := url.Parse(endpoint)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return "", options, fmt.Errorf("--endpoint or $%s must be a URL such as %s", envname.Endpoint, defaultEndpoint)
	}
	options.Tenant = f.tenantName()
	wantsAWS := f.profile != "" || f.region != ""
	if wantsAWS && (f.given("token") || f.given("token-file")) {
		return "", options, errors.New("a token excludes --profile and --region; give one or the other")
	}
	local := loopback.MayBeHost(address.Hostname())
	if !wantsAWS || local {
		if options.Token, err = f.token.read(); err != nil {
			return "", options, err
		}
	}
	if options.Token == "" && !local {
		if options.AWS, err = f.loadAWS(ctx, address); err != nil {
			const format = "cannot sign for %s: %v; or give a token in $%s or --token-file"
			return "", options, codegen.ErrUnauthorized.Errorf(format, address.Host, err, envname.Token)
		}
	}
	return endpoint, options, nil
}

// tenantName lets --tenant "" choose the default tenant over the environment's.
func (f *connectionFlags) tenantName() string {
	if f.given("tenant") {
		return f.tenant
	}
	return os.Getenv(envname.Tenant)
}

func (f *connectionFlags) loadAWS(ctx context.Context, address *url.URL) (*aws.Config, error) {
	if address.Scheme != "https" {
		return nil, errors.New("AWS credentials are sent only over https")
	}
	loaded, err := config.LoadDefaultConfig(ctx,
		config.WithSharedConfigProfile(f.profile),
		config.WithRegion(cmp.Or(f.region, gatewayRegion(address.Hostname()))))
	if err != nil {
		return nil, err
	}
	if loaded.Region == "" {
		return nil, errors.New("no AWS region is set, so give --region")
	}
	_, err = loaded.Credentials.Retrieve(ctx)
	return &loaded, err
}

// gatewayRegion reads ID.execute-api.REGION.amazonaws.com, and is empty for any other host.
func gatewayRegion(host string) string {
	if labels := strings.Split(host, "."); len(labels) > 3 && labels[1] == "execute-api" {
		return labels[2]
	}
	return ""
}
