package cdk_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/assertions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssecretsmanager"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/codegen/codegen/infra/cdk"
	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/infra/cdk/stack"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/internal/observe/alert"
	"github.com/codegen/codegen/internal/store/keyspace"
)

func TestTheTableIsProtected(t *testing.T) {
	id, table := synthesize(t, defaults).only(t, "DynamoDB::Table", "")
	expect(t, table, map[string]string{
		"BillingMode":                      "PAY_PER_REQUEST",
		"DeletionProtectionEnabled":        "true",
		"PointInTimeRecoverySpecification": `{"PointInTimeRecoveryEnabled":true}`,
		"TimeToLiveSpecification":          "null",

		"KeySchema": `[{"AttributeName":"pk","KeyType":"HASH"},{"AttributeName":"sk","KeyType":"RANGE"}]`,
	})
	if table.DeletionPolicy != "Retain" || table.UpdateReplacePolicy != "Retain" {
		t.Errorf("the table's policies are %s and %s, want Retain", table.DeletionPolicy, table.UpdateReplacePolicy)
	}
	if id != "ServiceTable603BACCB" {
		t.Errorf("the table's logical id is now %s: deployed stacks would get an empty table, and repeat codes", id)
	}
}

func TestADisposableStageLeavesNothing(t *testing.T) {
	dev := synthesize(t, withWorkflows)
	for id, each := range dev.Resources {
		if each.DeletionPolicy == "Retain" || each.text("DeletionProtectionEnabled") == "true" {
			t.Errorf("%s is retained", id)
		}
	}
}

func TestAnExistingTableIsUsed(t *testing.T) {
	restored := synthesize(t, withJWT)
	if tables := restored.all("DynamoDB::Table"); len(tables) != 0 {
		t.Errorf("the stack creates %v", tables)
	}
	_, generate := restored.function(t, lambdabuild.Generate)
	expectWithin(t, generate.text("Environment"), `"`+envname.Table+`":"restored"`)
	_, policy := restored.only(t, "IAM::Policy", "ServiceGenerateRole")
	expectWithin(t, policy.text("PolicyDocument"), `:table/restored"`)
}

func TestStagesShareNoName(t *testing.T) {
	dev := synthesize(t, withWorkflows)
	name, other := *dev.stack.StackName(), *synthesize(t, defaults).stack.StackName()
	if name != "Codegen-dev" || other != "Codegen-prod" {
		t.Errorf("the stacks are %s and %s", name, other)
	}
	for id, each := range dev.Resources {
		kind := each.Type[strings.LastIndexByte(each.Type, ':')+1:]
		// Only these two names are scoped by a parent resource.
		if name := each.Properties[kind+"Name"]; name != nil && kind != "Policy" && kind != "Stage" {
			t.Errorf("%s has the fixed name %v", id, name)
		}
	}
}

func TestFunctions(t *testing.T) {
	dev := synthesize(t, withIAM)
	table, _ := dev.only(t, "DynamoDB::Table", "")
	onTable := flat(map[string]string{
		envname.Stage:       "dev",
		envname.Table:       "<" + table + ">",
		envname.TimeZone:    zone,
		envname.RoleTenants: `{"` + roleArn + `":"acme"}`,
	})
	for pkg, environment := range map[string]string{
		lambdabuild.Generate: onTable,
		lambdabuild.Rules:    onTable,
		lambdabuild.Alert:    flat(map[string]string{envname.Stage: "dev", envname.AlertSecret: secretArn}),
	} {
		_, function := dev.function(t, pkg)
		expect(t, function, map[string]string{
			"Runtime":       "provided.al2023",
			"Architectures": `["arm64"]`,
			"Handler":       "bootstrap",
			"Environment":   `{"Variables":` + environment + `}`,
		})
		expectWithin(t, function.text("LoggingConfig"), `"LogGroup":"<Service`)
	}
	for id, logs := range dev.all("Logs::LogGroup") {
		if days := logs.text("RetentionInDays"); days == "null" || strings.HasPrefix(id, "Service") && days != "7" {
			t.Errorf("%s is kept for %s days", id, days)
		}
	}
	if count := len(synthesize(t, defaults).all("Lambda::Function")); count != 2 {
		t.Errorf("a stack with no alert secret has %d functions, want 2", count)
	}
}

func TestOutputs(t *testing.T) {
	prod := synthesize(t, defaults)
	table, _ := prod.only(t, "DynamoDB::Table", "")
	generate, _ := prod.function(t, lambdabuild.Generate)
	rules, _ := prod.function(t, lambdabuild.Rules)
	outputs := map[string]string{"TableName": table, "GenerateFunctionArn": generate, "RulesFunctionArn": rules}
	for name, id := range outputs {
		if got := flat(prod.Outputs[name].Value); got != "<"+id+">" {
			t.Errorf("the output %s is %s, want %s", name, got, id)
		}
	}
}

func TestGenerateCannotWriteARule(t *testing.T) {
	_, policy := synthesize(t, defaults).only(t, "IAM::Policy", "ServiceGenerateRole")
	writes := 0
	for _, statement := range policy.statements() {
		if strings.HasPrefix(statement, `{"Action":["logs:CreateLogStream","logs:PutLogEvents"],`) {
			continue
		}
		if strings.HasPrefix(statement, `{"Action":"dynamodb:DescribeTable",`) {
			continue
		}
		expectWithin(t, statement, `"Condition":{"ForAllValues:StringLike":{"dynamodb:LeadingKeys":["`)
		switch action := strings.Split(statement, `"`)[3]; action {
		case "dynamodb:GetItem", "dynamodb:Query":
		case "dynamodb:PutItem", "dynamodb:UpdateItem", "dynamodb:DeleteItem":
			writes++
			for _, prefix := range []string{keyspace.Rules, keyspace.Saves, keyspace.Lineage, "*"} {
				if strings.Contains(statement, `"`+prefix) {
					t.Errorf("generate may write to %s: %s", prefix, statement)
				}
			}
		default:
			t.Errorf("generate may %s", action)
		}
	}
	if writes == 0 {
		t.Error("the policy allows no write")
	}
}

func TestAlertsFlowFromGeneratesLog(t *testing.T) {
	dev := synthesize(t, withIAM)
	function, _ := dev.function(t, lambdabuild.Alert)
	logs, _ := dev.only(t, "Logs::LogGroup", "ServiceGenerateLogs")
	_, filter := dev.only(t, "Logs::SubscriptionFilter", "")
	expect(t, filter, map[string]string{
		"LogGroupName":   "<" + logs + ">",
		"FilterPattern":  alert.FilterPattern,
		"DestinationArn": "<" + function + ">",
	})
	_, permission := dev.only(t, "Lambda::Permission", "ServiceAlertLines")
	expect(t, permission, map[string]string{"Principal": "logs.amazonaws.com", "SourceArn": "<" + logs + ">"})

	_, policy := dev.only(t, "IAM::Policy", "ServiceAlertRole")
	want := []string{`{"Action":"secretsmanager:GetSecretValue","Effect":"Allow","Resource":"` + secretArn + `"}`}
	if beyondLogs := policy.statements()[1:]; !slices.Equal(beyondLogs, want) {
		t.Errorf("the alert function may %s, want %s", beyondLogs, want)
	}
}

func TestPropsMayComeFromOtherConstructs(t *testing.T) {
	shop := awscdk.NewStack(newApp(t, nil), new("Shop"), nil)
	role := awsiam.NewRole(shop, new("Orders"), &awsiam.RoleProps{AssumedBy: awsiam.NewAccountRootPrincipal()})
	cdk.NewService(shop, "Codes", cdk.ServiceProps{
		TimeZone:    *awscdk.NewCfnParameter(shop, new("Zone"), nil).ValueAsString(),
		RoleTenants: map[string]string{*role.RoleArn(): "acme"},
		AlertSecret: awssecretsmanager.Secret_FromSecretNameV2(shop, new("Robot"), new("robot")),
	}).GrantGenerate(role)
	// This fails on a dependency cycle, as between the role's grant and its binding.
	assertions.Template_FromStack(shop, nil)

	result := templateOf(t, shop)
	roleID, _ := result.only(t, "IAM::Role", "Orders")
	_, generate := result.function(t, lambdabuild.Generate)
	expectWithin(t, generate.text("Environment"),
		`"{\"<`+roleID+`>\":\"acme\"}"`, `"<Zone>"`, `"`+envname.Stage+`":"Shop"`)
	_, policy := result.only(t, "IAM::Policy", "CodesAlertRole")
	expectWithin(t, policy.text("PolicyDocument"), `:secret:robot-??????"`)
}

func findings(built awscdk.Stack) (texts []string) {
	awscdk.Stage_Of(built).Synth(nil)
	for _, construct := range *built.Node().FindAll(constructs.ConstructOrder_PREORDER) {
		for _, entry := range *construct.Node().Metadata() {
			if *entry.Type == "aws:cdk:error" || *entry.Type == "aws:cdk:warning" {
				texts = append(texts, *construct.Node().Path()+": "+flat(entry.Data))
			}
		}
	}
	return texts
}

func TestNagPasses(t *testing.T) {
	for _, given := range []settings{defaults, with(withWorkflows, settings{"example": true}), withJWTBilling} {
		built, err := stack.New(newApp(t, given))
		if err != nil {
			t.Fatal(err)
		}
		// The bucket shows that the checks are running.
		awss3.NewBucket(built, new("Careless"), nil)
		all := findings(built)
		ours := slices.DeleteFunc(slices.Clone(all), func(text string) bool {
			return strings.Contains(text, "/Careless/")
		})
		if len(ours) > 0 || len(all) == 0 {
			t.Errorf("with %v, want findings for the bucket alone, got:\n%s", given, strings.Join(all, "\n"))
		}
	}
}
