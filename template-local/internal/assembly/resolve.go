package assembly

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
)

// The region and the account that the local stack pretends to be in.
const (
	Region  = "us-east-1"
	Account = "123456789012"
)

const (
	functionType = "AWS::Lambda::Function"
	tableType    = "AWS::DynamoDB::Table"
	machineType  = "AWS::StepFunctions::StateMachine"

	// workflowTableID begins the logical id of the workflows' table.
	workflowTableID = "ServiceWorkflowTable"
)

var pseudoParameters = map[string]string{
	"AWS::Partition": "aws", "AWS::Region": Region, "AWS::AccountId": Account, "AWS::URLSuffix": "localhost",
}

// TableARN is the ARN that a table has in policies.
func TableARN(name string) string { return arn("dynamodb", "table/"+name) }

func arn(service, resource string) string {
	return "arn:aws:" + service + ":" + Region + ":" + Account + ":" + resource
}

// resolve returns a copy of a JSON value, with CloudFormation's functions, such as Ref, evaluated.
func (t Template) resolve(value any) (_ any, err error) {
	switch value := value.(type) {
	case []any:
		list := make([]any, len(value))
		for i, element := range value {
			if list[i], err = t.resolve(element); err != nil {
				return nil, err
			}
		}
		return list, nil
	case map[string]any:
		object := map[string]any{}
		for name, member := range value {
			if object[name], err = t.resolve(member); err != nil {
				return nil, err
			}
			if name == "Ref" || strings.HasPrefix(name, "Fn::") {
				return t.apply(name, object[name])
			}
		}
		return object, nil
	default:
		return value, nil
	}
}

func (t Template) apply(function string, argument any) (string, error) {
	pair, _ := argument.([]any)
	text, isText := argument.(string)
	switch {
	case function == "Ref" && isText:
		return t.name(text)
	case function == "Fn::Sub" && isText:
		return t.substitute(text)
	case function == "Fn::GetAtt" && len(pair) == 2 && pair[1] == "Arn":
		return t.arnOf(fmt.Sprint(pair[0]))
	case function == "Fn::Join" && len(pair) == 2:
		parts, _ := pair[1].([]any)
		texts := make([]string, len(parts))
		for i, part := range parts {
			texts[i] = fmt.Sprint(part)
		}
		return strings.Join(texts, fmt.Sprint(pair[0])), nil
	default:
		return "", fmt.Errorf("%s of %v cannot be resolved locally", function, argument)
	}
}

var variable = regexp.MustCompile(`\$\{[^}]*\}`)

func (t Template) substitute(text string) (_ string, err error) {
	text = variable.ReplaceAllStringFunc(text, func(written string) string {
		value, nameErr := t.name(strings.Trim(written, "${}"))
		err = cmp.Or(err, nameErr)
		return value
	})
	return text, err
}

// name is the local value of a Ref. A function is named after its package, a
// table as the Template says, and any other resource by its logical id.
func (t Template) name(id string) (string, error) {
	if value, pseudo := pseudoParameters[id]; pseudo {
		return value, nil
	}
	switch t.resources[id].Type {
	case "":
		return "", fmt.Errorf("%s is not a resource of the template", id)
	case tableType:
		if strings.HasPrefix(id, workflowTableID) {
			return t.WorkflowTableName, nil
		}
		return t.TableName, nil
	case functionType:
		return path.Base(t.packageOf(id)), nil
	default:
		return id, nil
	}
}

func (t Template) arnOf(id string) (string, error) {
	name, err := t.name(id)
	switch t.resources[id].Type {
	case tableType:
		return TableARN(name), err
	case functionType:
		return arn("lambda", "function:"+name), err
	default:
		return arn("local", name), err
	}
}

func (t Template) packageOf(function string) string {
	pkg, _ := t.resources[function].Metadata[lambdabuild.PackageMetadata].(string)
	return pkg
}

// FunctionName returns the name in a function's ARN, or a name as it is.
func FunctionName(nameOrARN string) string {
	return strings.TrimPrefix(nameOrARN, arn("lambda", "function:"))
}
