package wiring

import (
	"cmp"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/pkg/codegen/dynamostore"
)

// Lambda sets these for the life of the process.
const (
	awsRegion       = "AWS_REGION"
	awsKeyID        = "AWS_ACCESS_KEY_ID"
	awsSecretKey    = "AWS_SECRET_ACCESS_KEY"
	awsSessionToken = "AWS_SESSION_TOKEN"
)

// clientOptions reads the SDK's usual variables. Its config package would find
// the same on Lambda, at the cost of a larger binary and a slower start.
func clientOptions() dynamodb.Options {
	options := dynamodb.Options{
		Region: os.Getenv(awsRegion),
		Credentials: credentials.NewStaticCredentialsProvider(
			os.Getenv(awsKeyID), os.Getenv(awsSecretKey), os.Getenv(awsSessionToken)),
		HTTPClient: dynamostore.NewHTTPClient(),
	}
	if endpoint := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_DYNAMODB"), os.Getenv("AWS_ENDPOINT_URL")); endpoint != "" {
		options.BaseEndpoint = &endpoint
	}
	if strings.EqualFold(os.Getenv("AWS_USE_FIPS_ENDPOINT"), "true") {
		options.EndpointOptions.UseFIPSEndpoint = aws.FIPSEndpointStateEnabled
	}
	if strings.EqualFold(os.Getenv("AWS_USE_DUALSTACK_ENDPOINT"), "true") {
		options.EndpointOptions.UseDualStackEndpoint = aws.DualStackEndpointStateEnabled
	}
	return options
}
