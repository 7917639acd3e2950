package cdk

import (
	"context"
	"strings"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3assets"
	"github.com/aws/jsii-runtime-go"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/internal/envname"
)

const (
	// Lambda gives CPU in proportion to memory, and the first TLS handshake must
	// finish within the store's 1 s timeout.
	functionMemoryMB = 512
	// This is below the gateway's 30 s, so that a function has stopped by the time its caller sees a timeout.
	functionTimeout = 25 * time.Second
)

func (s *Service) newFunction(
	id, pkg string, timeout time.Duration, environment map[string]*string,
) awslambda.Function {
	environment[envname.Stage] = &s.props.Stage
	logs := s.newLogGroup(id + "Logs")
	// The default role could write to every log group in the account.
	role := awsiam.NewRole(s.Construct, new(id+"Role"), &awsiam.RoleProps{
		AssumedBy: awsiam.NewServicePrincipal(new("lambda.amazonaws.com"), nil),
	})
	logs.GrantWrite(role)
	function := awslambda.NewFunction(s.Construct, &id, &awslambda.FunctionProps{
		Description:  new("codegen " + s.props.Stage + ": " + strings.ToLower(id)),
		Runtime:      awslambda.Runtime_PROVIDED_AL2023(),
		Architecture: awslambda.Architecture_ARM_64(),
		Handler:      new(lambdabuild.Executable),
		Code:         s.code(pkg),
		MemorySize:   jsii.Number(functionMemoryMB),
		Timeout:      seconds(timeout.Seconds()),
		Environment:  &environment,
		Role:         role,
		LogGroup:     logs,
	})
	function.Node().DefaultChild().(awscdk.CfnResource).AddMetadata(new(lambdabuild.PackageMetadata), pkg)
	return function
}

// code builds through the CDK's bundling, which commands such as destroy skip.
func (s *Service) code(pkg string) awslambda.Code {
	return awslambda.Code_FromAsset(&s.sourceDir, &awss3assets.AssetOptions{
		AssetHashType: awscdk.AssetHashType_OUTPUT,
		Bundling: &awscdk.BundlingOptions{
			Local: &goBundler{s.sourceDir, pkg},
			// The CDK demands an image, and tells bundles apart by these options.
			Image:   awscdk.DockerImage_FromRegistry(new("never-pulled")),
			Command: jsii.Strings(pkg),
		},
	})
}

type goBundler struct{ sourceDir, pkg string }

// TryBundle panics on failure, since false would send the CDK to Docker.
func (b *goBundler) TryBundle(outputDir *string, _ *awscdk.BundlingOptions) *bool {
	err := lambdabuild.Build(context.Background(), b.sourceDir, b.pkg, lambdabuild.Lambda, *outputDir)
	if err != nil {
		panic(err)
	}
	return new(true)
}

func mustFindSource() string {
	dir, err := lambdabuild.SourceDir(context.Background())
	if err != nil {
		panic(err)
	}
	return dir
}

func seconds(count float64) awscdk.Duration { return awscdk.Duration_Seconds(&count) }
