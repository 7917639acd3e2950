// Package dynamoconfig opens a [dynamostore.Store] with the default AWS
// configuration. It is a separate package because profiles, SSO and STS add over
// 1 MB to a program, and a millisecond to its start.
package dynamoconfig

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/pkg/codegen/dynamostore"
)

// Open returns a Store on the table, with the region and credentials of the
// default AWS configuration. It sends no request.
//
// An empty endpoint means the configured one, normally AWS. An http:// endpoint
// is taken for a local server such as DynamoDB Local, and needs no AWS
// configuration: the region defaults to us-east-1, and placeholder keys stand
// in for those of the EC2 metadata service.
func Open(ctx context.Context, table, endpoint string) (*dynamostore.Store, error) {
	if table == "" {
		return nil, errors.New("the DynamoDB table name is empty")
	}
	if err := checkEndpoint(endpoint); err != nil {
		return nil, err
	}
	settings, err := config.LoadDefaultConfig(ctx, config.WithHTTPClient(dynamostore.NewHTTPClient()))
	if err != nil {
		return nil, fmt.Errorf("load the AWS configuration: %w", err)
	}
	client := dynamodb.NewFromConfig(settings, func(options *dynamodb.Options) {
		if endpoint != "" {
			options.BaseEndpoint = &endpoint
		}
		if strings.HasPrefix(aws.ToString(options.BaseEndpoint), "http://") {
			applyLocalDefaults(options)
		}
	})
	if client.Options().Region == "" {
		return nil, errors.New("no AWS region is configured: set AWS_REGION, or give the endpoint of a local DynamoDB")
	}
	return dynamostore.New(client, table), nil
}

func checkEndpoint(endpoint string) error {
	if endpoint == "" {
		return nil
	}
	parsed, err := url.Parse(endpoint)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return fmt.Errorf("the DynamoDB endpoint %q must be a URL such as http://127.0.0.1:8000", endpoint)
	}
	return nil
}

func applyLocalDefaults(options *dynamodb.Options) {
	if options.Region == "" {
		options.Region = "us-east-1"
	}
	// The SDK falls back to the metadata service when it finds no other source.
	if aws.IsCredentialsProvider(options.Credentials, (*ec2rolecreds.Provider)(nil)) {
		options.Credentials = credentials.NewStaticCredentialsProvider("local", "local", "")
	}
}
