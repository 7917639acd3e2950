package cdk_test

import (
	"encoding/json/v2"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/infra/cdk/stack"
)

// The tests share one Node.js process, so none of them may be parallel.
func TestMain(m *testing.M) {
	defer jsii.Close()
	m.Run()
}

const (
	repositoryRoot = "../.."

	zone           = "Asia/Shanghai"
	secretArn      = "arn:aws:secretsmanager:us-east-1:123456789012:secret:robot-AbC123"
	topicArn       = "arn:aws:sns:us-east-1:123456789012:on-call"
	certificateArn = "arn:aws:acm:us-east-1:123456789012:certificate/1"
	roleArn        = "arn:aws:iam::123456789012:role/orders"
)

// settings are the app's context.
type settings = map[string]any

var (
	defaults = settings{"timeZone": zone}
	withIAM  = settings{
		"timeZone": zone, "stage": "dev", "disposable": "true", "example": "true", "alertSecretArn": secretArn,
		"roleTenants": `{"` + roleArn + `": "acme"}`, "alarmEmail": "ops@example.com",
		"logRetentionDays": "7", "requestsPerSecond": "50",
	}
	withJWT = settings{
		"timeZone":  zone,
		"jwtIssuer": "https://login.example.com", "jwtAudience": "erp, shop", "jwtTenantClaim": "org",
		"existingTable": "restored", "alarmTopicArn": topicArn, "corsOrigins": "https://admin.example.com",
		"domainName": "codes.example.com", "certificateArn": certificateArn,
	}
	withWorkflows  = with(withIAM, settings{"billing": true, "orderPull": true, "example": false})
	withJWTBilling = with(withJWT, settings{
		"billing": true, "billingEvery": "2m", "billingRetryEvery": "1h",
		"billingFirstRetry": "90s", "billingDelay": "0s",
		"secretPrefix": "erp/v1.2", "existingWorkflowTable": "kept",
	})
)

func with(base, more settings) settings {
	merged := maps.Clone(base)
	maps.Copy(merged, more)
	return merged
}

type resource struct {
	Type                                string
	Properties                          map[string]any
	Metadata                            map[string]any
	DeletionPolicy, UpdateReplacePolicy string
}

// text is a property as JSON, with each reference written as <logical id>.
func (r resource) text(property string) string { return flat(r.Properties[property]) }

type template struct {
	Resources map[string]resource
	Outputs   map[string]struct{ Value any }
	stack     awscdk.Stack
}

// newApp skips the functions' builds, which TestAnotherModuleCanImportTheConstruct covers.
func newApp(t *testing.T, given settings) awscdk.App {
	t.Helper()
	context := settings{"aws:cdk:bundling-stacks": []string{}}
	// As text, like a -c flag: jsii would wrap a Go map, unlike one from cdk.json.
	for name, value := range given {
		context[name] = flat(value)
	}
	return awscdk.NewApp(&awscdk.AppProps{Context: &context, Outdir: new(t.TempDir())})
}

var synthesized = map[string]*template{}

func synthesize(t *testing.T, given settings) *template {
	t.Helper()
	key := flat(given)
	if synthesized[key] == nil {
		built, err := stack.New(newApp(t, given))
		if err != nil {
			t.Fatal(err)
		}
		synthesized[key] = templateOf(t, built)
	}
	return synthesized[key]
}

func templateOf(t *testing.T, built awscdk.Stack) *template {
	t.Helper()
	assembly := awscdk.Stage_Of(built).Synth(nil)
	result := &template{stack: built}
	file := filepath.Join(*assembly.Directory(), *built.TemplateFile())
	if err := json.Unmarshal(read(t, file), result); err != nil {
		t.Fatal(err)
	}
	return result
}

func (m *template) all(kind string) map[string]resource {
	found := maps.Clone(m.Resources)
	maps.DeleteFunc(found, func(_ string, r resource) bool { return r.Type != "AWS::"+kind })
	return found
}

// only returns the one resource of a kind whose logical id starts with prefix.
func (m *template) only(t *testing.T, kind, prefix string) (id string, found resource) {
	t.Helper()
	matches := m.all(kind)
	maps.DeleteFunc(matches, func(id string, _ resource) bool { return !strings.HasPrefix(id, prefix) })
	if len(matches) != 1 {
		t.Fatalf("%d resources of type %s are named %s*, want 1", len(matches), kind, prefix)
	}
	for id, found = range matches {
		break
	}
	return id, found
}

func (m *template) function(t *testing.T, pkg string) (string, resource) {
	t.Helper()
	for id, function := range m.all("Lambda::Function") {
		if function.Metadata[lambdabuild.PackageMetadata] == pkg {
			return id, function
		}
	}
	t.Fatalf("no function is built from %s", pkg)
	return "", resource{}
}

// statements lists the statements of a policy, each as JSON.
func (r resource) statements() []string {
	var texts []string
	for _, statement := range r.Properties["PolicyDocument"].(map[string]any)["Statement"].([]any) {
		texts = append(texts, flat(statement))
	}
	return texts
}

// flat returns a string as it is, and anything else as JSON with sorted keys.
func flat(value any) string {
	value = resolve(value)
	if text, isText := value.(string); isText {
		return text
	}
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return string(text)
}

func resolve(value any) any {
	switch value := value.(type) {
	case []any:
		resolved := make([]any, len(value))
		for i, item := range value {
			resolved[i] = resolve(item)
		}
		return resolved
	case map[string]any:
		if id, is := value["Ref"].(string); is {
			return "<" + id + ">"
		}
		if attribute, is := value["Fn::GetAtt"].([]any); is {
			return "<" + flat(attribute[0]) + ">"
		}
		if join, is := value["Fn::Join"].([]any); is {
			var parts []string
			for _, part := range join[1].([]any) {
				parts = append(parts, flat(part))
			}
			return strings.Join(parts, flat(join[0]))
		}
		resolved := map[string]any{}
		for name, member := range value {
			resolved[name] = resolve(member)
		}
		return resolved
	}
	return value
}

func expect(t *testing.T, r resource, want map[string]string) {
	t.Helper()
	for property, value := range want {
		if got := r.text(property); got != value {
			t.Errorf("%s has %s = %s, want %s", r.Type, property, got, value)
		}
	}
}

func expectWithin(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %s in %s", part, text)
		}
	}
}

func panicOf(call func()) (message string) {
	defer func() {
		if err, is := recover().(error); is {
			message = err.Error()
		}
	}()
	call()
	return "no panic"
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}
