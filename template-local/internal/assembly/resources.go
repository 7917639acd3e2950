package assembly

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// Function is a Lambda function built from this module.
type Function struct {
	// Name is the last element of Package, such as generate.
	Name        string
	Package     string
	Environment map[string]string
	Timeout     time.Duration
	// Role is the logical id of its role.
	Role string
}

// Functions returns the template's functions, except those that the CDK adds for its own use.
func (t Template) Functions() (functions []Function, err error) {
	for _, id := range t.ofType(functionType) {
		pkg := t.packageOf(id)
		if pkg == "" {
			continue
		}
		written := struct {
			Environment struct{ Variables map[string]string }
			Timeout     int
			Role        string
		}{Timeout: 3} // Lambda's default, in seconds.
		if err := t.properties(id, &written); err != nil {
			return nil, err
		}
		functions = append(functions, Function{
			Name:        path.Base(pkg),
			Package:     pkg,
			Environment: written.Environment.Variables,
			Timeout:     time.Duration(written.Timeout) * time.Second,
			Role:        strings.TrimPrefix(written.Role, arn("local", "")),
		})
	}
	return functions, nil
}

// Route is one route of the HTTP API.
type Route struct {
	// Key is a method and a path, such as "GET /base/code-rule/get".
	Key      string
	Function string
	// Authorization is AWS_IAM, JWT or NONE.
	Authorization string
	Scopes        []string
}

// Routes returns the API's routes. It refuses one that needs more of API Gateway
// than an exact match and a payload 2.0 event.
func (t Template) Routes() (routes []Route, err error) {
	for _, id := range t.ofType("AWS::ApiGatewayV2::Route") {
		var route struct {
			RouteKey, Target, AuthorizationType string
			AuthorizationScopes                 []string
		}
		if err := t.properties(id, &route); err != nil {
			return nil, err
		}
		var integration struct {
			IntegrationType, PayloadFormatVersion string
			IntegrationURI                        string `json:"IntegrationUri"`
		}
		if err := t.properties(path.Base(route.Target), &integration); err != nil {
			return nil, err
		}
		if integration.IntegrationType != "AWS_PROXY" || integration.PayloadFormatVersion != "2.0" {
			return nil, fmt.Errorf(
				"route %s: only Lambda integrations in payload format 2.0 run locally", route.RouteKey)
		}
		if strings.ContainsAny(route.RouteKey, "{$") || strings.HasPrefix(route.RouteKey, "ANY ") {
			return nil, fmt.Errorf("route %s: only a fixed method and path is matched locally", route.RouteKey)
		}
		routes = append(routes, Route{
			Key:           route.RouteKey,
			Function:      FunctionName(integration.IntegrationURI),
			Authorization: route.AuthorizationType,
			Scopes:        route.AuthorizationScopes,
		})
	}
	return routes, nil
}

// Stage returns the name of the HTTP API's stage.
func (t Template) Stage() (string, error) {
	var stage struct{ StageName string }
	err := t.propertiesOfOnly("AWS::ApiGatewayV2::Stage", &stage)
	return stage.StageName, err
}

// Tables returns the requests that create the tables, with their keys and indexes.
func (t Template) Tables() (tables []*dynamodb.CreateTableInput, err error) {
	for _, id := range t.ofType(tableType) {
		var table struct {
			KeySchema              []types.KeySchemaElement
			AttributeDefinitions   []types.AttributeDefinition
			BillingMode            types.BillingMode
			GlobalSecondaryIndexes []types.GlobalSecondaryIndex
			LocalSecondaryIndexes  []types.LocalSecondaryIndex
		}
		name, nameErr := t.name(id)
		if err := errors.Join(nameErr, t.properties(id, &table)); err != nil {
			return nil, err
		}
		tables = append(tables, &dynamodb.CreateTableInput{
			TableName:              &name,
			KeySchema:              table.KeySchema,
			AttributeDefinitions:   table.AttributeDefinitions,
			BillingMode:            table.BillingMode,
			GlobalSecondaryIndexes: table.GlobalSecondaryIndexes,
			LocalSecondaryIndexes:  table.LocalSecondaryIndexes,
		})
	}
	return tables, nil
}
