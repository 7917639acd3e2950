package cdk

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogsdestinations"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/observe/alert"
)

const readSecret = "secretsmanager:GetSecretValue"

// newAlertFunction takes alerts from Generate's log, so that no caller ever
// waits for the webhook.
func (s *Service) newAlertFunction() awslambda.Function {
	secret := s.props.AlertSecret
	environment := map[string]*string{envname.AlertSecret: secret.SecretArn()}
	function := s.newFunction("Alert", lambdabuild.Alert, functionTimeout, environment)

	resource := secret.SecretFullArn()
	if resource == nil {
		// A secret imported by name lacks the six random characters that end its ARN.
		resource = new(*secret.SecretArn() + "-??????")
	}
	allow(function, readSecret, resource)
	if key := secret.EncryptionKey(); key != nil {
		key.GrantDecrypt(function)
	}
	forwardLines(s.Construct, s.Generate, alert.FilterPattern, function)
	return function
}

func forwardLines(scope constructs.Construct, from awslambda.Function, pattern string, to awslambda.Function) {
	awslogs.NewSubscriptionFilter(scope, new("AlertLines"), &awslogs.SubscriptionFilterProps{
		LogGroup:      from.LogGroup(),
		FilterPattern: awslogs.FilterPattern_Literal(&pattern),
		Destination:   awslogsdestinations.NewLambdaDestination(to, nil),
	})
}
