package cdk

import (
	"errors"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"

	"github.com/codegen/codegen/internal/api"
)

// caller is an IAM principal with one right.
type caller struct {
	grantee awsiam.IGrantable
	right   api.Right
}

// GrantGenerate lets an IAM principal call the routes under /api/, with those of
// any workflow that is added before or after. It panics if the service takes JWTs.
func (s *Service) GrantGenerate(grantee awsiam.IGrantable) awsiam.Grant {
	return s.grant(caller{grantee, api.RightGenerate})
}

// GrantManage does the same for the routes under /base/.
func (s *Service) GrantManage(grantee awsiam.IGrantable) awsiam.Grant {
	return s.grant(caller{grantee, api.RightManage})
}

func (s *Service) grant(to caller) awsiam.Grant {
	if s.props.JWT != nil {
		panic(errors.New(
			"the codegen service takes JWTs, so an IAM grant opens no route; give the caller a scope instead"))
	}
	s.callers = append(s.callers, to)
	return s.grantRoutes(s.routes, to)
}

func (s *Service) grantRoutes(routes []api.Route, to caller) awsiam.Grant {
	var resources []*string
	for _, route := range routes {
		if route.Right == to.right {
			resources = append(resources, s.API.ArnForExecuteApi(&route.Method, &route.Path, new(gatewayStage)))
		}
	}
	return awsiam.Grant_AddToPrincipal(&awsiam.GrantOnPrincipalOptions{
		Grantee:      to.grantee,
		Actions:      jsii.Strings("execute-api:Invoke"),
		ResourceArns: &resources,
	})
}
