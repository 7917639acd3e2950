package cdk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigateway"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigatewayv2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigatewayv2authorizers"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsapigatewayv2integrations"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/jsii-runtime-go"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/api/wire"
)

const (
	// A named stage would become part of every path.
	gatewayStage             = "$default"
	defaultRequestsPerSecond = 1000
)

// addAPI creates the HTTP API with the core routes, and returns its access log.
func (s *Service) addAPI() awslogs.LogGroup {
	s.API = awsapigatewayv2.NewHttpApi(s.Construct, new("Api"), &awsapigatewayv2.HttpApiProps{
		ApiName:            new("codegen " + s.props.Stage),
		CreateDefaultStage: new(false),
		CorsPreflight:      s.cors(),
	})
	s.authorizer = s.newAuthorizer()
	s.addRoutes(api.Routes(), integration("Generate", s.Generate), integration("Rules", s.Rules))

	logs := s.newLogGroup("AccessLogs")
	rate := jsii.Number(cmp.Or(s.props.RequestsPerSecond, defaultRequestsPerSecond))
	stage := &awsapigatewayv2.HttpStageOptions{
		StageName:         new(gatewayStage),
		AutoDeploy:        new(true),
		Throttle:          &awsapigatewayv2.ThrottleSettings{RateLimit: rate, BurstLimit: rate},
		AccessLogSettings: &accessLog{logs, s.props.Stage},
	}
	if domain := s.props.Domain; domain != nil {
		s.Domain = awsapigatewayv2.NewDomainName(s.Construct, new("Domain"), &awsapigatewayv2.DomainNameProps{
			DomainName:     &domain.Name,
			Certificate:    domain.Certificate,
			SecurityPolicy: awsapigatewayv2.SecurityPolicy_TLS_1_2,
		})
		stage.DomainMapping = &awsapigatewayv2.DomainMappingOptions{DomainName: s.Domain}
	}
	s.URL = new(strings.TrimSuffix(*s.API.AddStage(new("Stage"), stage).Url(), "/"))
	if s.Domain != nil {
		s.URL = new("https://" + s.props.Domain.Name)
	}
	return logs
}

func (s *Service) newAuthorizer() awsapigatewayv2.IHttpRouteAuthorizer {
	jwt := s.props.JWT
	if jwt == nil {
		return awsapigatewayv2authorizers.NewHttpIamAuthorizer()
	}
	return awsapigatewayv2authorizers.NewHttpJwtAuthorizer(new("Jwt"), &jwt.Issuer,
		&awsapigatewayv2authorizers.HttpJwtAuthorizerProps{JwtAudience: jsii.Strings(jwt.Audience...)})
}

// addRoutes sends each route to the integration for its right, and opens it to
// the IAM callers who already have that right.
func (s *Service) addRoutes(routes []api.Route, generate, manage awsapigatewayv2.HttpRouteIntegration) {
	integrations := map[api.Right]awsapigatewayv2.HttpRouteIntegration{
		api.RightGenerate: generate, api.RightManage: manage,
	}
	for _, route := range routes {
		if integrations[route.Right] == nil {
			panic(fmt.Errorf("no function serves the right %q of %s", route.Right, route.Path))
		}
		options := &awsapigatewayv2.AddRoutesOptions{
			Path:        &route.Path,
			Methods:     &[]awsapigatewayv2.HttpMethod{awsapigatewayv2.HttpMethod(route.Method)},
			Integration: integrations[route.Right],
			Authorizer:  s.authorizer,
		}
		if jwt := s.props.JWT; jwt != nil {
			options.AuthorizationScopes = jsii.Strings(jwt.scopes()[route.Right])
		}
		s.API.AddRoutes(options)
	}
	s.routes = append(s.routes, routes...)
	for _, known := range s.callers {
		s.grantRoutes(routes, known)
	}
}

func integration(id string, function awslambda.IFunction) awsapigatewayv2.HttpRouteIntegration {
	props := &awsapigatewayv2integrations.HttpLambdaIntegrationProps{
		PayloadFormatVersion: awsapigatewayv2.PayloadFormatVersion_VERSION_2_0(),
		// A permission for each route would fill the function's 20 KB policy.
		ScopePermissionToRoute: new(false),
	}
	return awsapigatewayv2integrations.NewHttpLambdaIntegration(&id, function, props)
}

func (s *Service) cors() *awsapigatewayv2.CorsPreflightOptions {
	if len(s.props.CORSOrigins) == 0 {
		return nil
	}
	var methods []awsapigatewayv2.CorsHttpMethod
	for _, route := range api.Routes() {
		methods = append(methods, awsapigatewayv2.CorsHttpMethod(route.Method))
	}
	slices.Sort(methods)
	return &awsapigatewayv2.CorsPreflightOptions{
		AllowOrigins: jsii.Strings(s.props.CORSOrigins...),
		AllowMethods: new(slices.Compact(methods)),
		AllowHeaders: jsii.Strings(
			"authorization", "content-type",
			strings.ToLower(wire.HeaderTenant), strings.ToLower(wire.HeaderIdempotencyKey),
			"x-amz-date", "x-amz-security-token", "x-amz-content-sha256", "x-amz-user-agent"),
		ExposeHeaders: jsii.Strings(strings.ToLower(wire.HeaderRequestID), strings.ToLower(wire.HeaderVoided)),
		MaxAge:        seconds(3600),
	}
}

type accessLog struct {
	logs  awslogs.LogGroup
	stage string
}

func (a *accessLog) Destination() awsapigatewayv2.IAccessLogDestination {
	return awsapigatewayv2.NewLogGroupLogDestination(a.logs)
}

func (a *accessLog) Format() awsapigateway.AccessLogFormat {
	return awsapigateway.AccessLogFormat_Custom(new(toJSON(map[string]string{
		"stage":            a.stage,
		"requestId":        "$context.requestId",
		"time":             "$context.requestTimeEpoch",
		"route":            "$context.routeKey",
		"status":           "$context.status",
		"latencyMs":        "$context.responseLatency",
		"sourceIp":         "$context.identity.sourceIp",
		"iamCaller":        "$context.identity.userArn",
		"jwtSubject":       "$context.authorizer.claims.sub",
		"error":            "$context.error.message",
		"authorizerError":  "$context.authorizer.error",
		"integrationError": "$context.integrationErrorMessage",
	})))
}
