package stack_test

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/codegen/codegen/internal/store/keyspace"
	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/dynamoproxy"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/template-local/internal/assembly"
	"github.com/codegen/codegen/template-local/internal/iampolicy"
)

// rareCalls reach the calls that the API's suite reaches only by luck, or never.
// Killing the containers makes the next call start with nothing cached.
var rareCalls = map[string]func(*testing.T, *rig){
	"ReplayFromTheLedger": func(t *testing.T, r *rig) {
		rule := r.NewRule(t, 4, apitest.Strict)
		for document := range 48 {
			r.Do(t, apitest.Generate, keyed(rule, document)).WantText(t, fmt.Sprintf("%s%04d", rule.Code, document+1))
		}
		r.Do(t, apitest.Generate, keyed(rule, 0)).WantText(t, rule.Code+"0001")
	},
	"ReplayUnderAnOldVersion": func(t *testing.T, r *rig) {
		rule := r.NewRule(t, 4, apitest.Strict)
		r.Do(t, apitest.Generate, keyed(rule, 1)).WantText(t, rule.Code+"0001")
		r.Do(t, apitest.UpdateRule, fmt.Sprintf(`{"id":%d,"separator":"-"}`, rule.ID)).Data[bool](t)
		r.stack.Kill(generate)
		r.Do(t, apitest.Generate, keyed(rule, 1)).WantText(t, rule.Code+"0001")
	},
	"AdvancesFillALedgerPage": func(t *testing.T, r *rig) {
		rule := r.NewRule(t, 4, apitest.Strict)
		for skipped := 1; skipped <= 48; skipped++ {
			advance := rule.Request(fmt.Sprintf(`"next":%d,"reason":"paper"`, skipped+1))
			r.Do(t, apitest.Advance, advance).Data[bool](t)
		}
		want(t, r.Do(t, apitest.Audit+"?resetKey=GLOBAL&ruleCode="+rule.Code, ""), 200, `"skipped":48,"unaccounted":0`)
	},
	"AlertAndWithdrawnRequestRecord": func(t *testing.T, r *rig) {
		rule := r.NewRule(t, 1, apitest.Strict)
		r.Do(t, apitest.Batch, rule.Request(`"count":9`)).Data[any](t)
		r.stack.Kill(generate)
		r.Do(t, apitest.Generate, keyed(rule, 1)).WantError(t, 409, codegen.ErrExhausted)
	},
}

// loseFirstReplies fails the first call of each kind after it has applied, so
// that the functions also make the calls that resolve a lost reply.
func loseFirstReplies() dynamoproxy.Plan {
	seen := map[string]bool{}
	return func(call dynamoproxy.Call) dynamoproxy.Fate {
		if seen[kindOf(call)] {
			return dynamoproxy.Fate{}
		}
		seen[kindOf(call)] = true
		return dynamoproxy.Fate{Fault: dynamoproxy.ServerError}
	}
}

func kindOf(call dynamoproxy.Call) string {
	kind, _, _ := strings.Cut(call.Partition, "#")
	return call.Operation + " " + path.Join(call.Index, kind+"#")
}

// recorder keeps the DynamoDB calls of each function.
type recorder struct {
	mu    sync.Mutex
	calls map[string][]dynamoproxy.Call
}

func (rec *recorder) observe(_ *rig, function string, call dynamoproxy.Call) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	if rec.calls == nil {
		rec.calls = map[string][]dynamoproxy.Call{}
	}
	rec.calls[function] = append(rec.calls[function], call)
}

func TestPoliciesMatchTheCalls(t *testing.T) {
	var rec recorder
	r := start(t, template, rec.observe)
	for _, proxy := range r.proxies {
		proxy.Inject(loseFirstReplies())
	}
	r.runSuite(t, http.DefaultTransport)
	for name, drive := range rareCalls {
		t.Run(name, func(t *testing.T) { drive(t, r) })
	}
	r.stack.Close()

	for _, function := range must(r.template.Functions())(t) {
		t.Run(function.Name, func(t *testing.T) {
			for _, grant := range rec.check(t, r.template, function.Name) {
				t.Errorf("nothing used %s; remove it from infra/cdk/access.go, or reach it in rareCalls", grant)
			}
		})
	}
}

// check fails if the function's policy denies one of its calls.
func (rec *recorder) check(t *testing.T, template assembly.Template, function string) (unusedGrants []string) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	policy := policyOf(t, template, function)
	var requests []iampolicy.Request
	counts, denied := map[string]int{}, map[string]string{}
	for _, call := range rec.calls[function] {
		if call.Table == "" || call.Partition == "" && call.Operation != "DescribeTable" {
			t.Fatalf("only calls on one partition are evaluated, not %s %s", call.Operation, call.Request)
		}
		request := asRequest(call.Operation, call.Table, call.Partition)
		if call.Index != "" {
			request.Resource += "/index/" + call.Index
		}
		if !policy.Allows(request) {
			denied[kindOf(call)] = fmt.Sprint(request)
		}
		requests = append(requests, request)
		counts[kindOf(call)]++
	}
	t.Logf("calls of %s: %v", function, counts)
	for _, request := range denied {
		t.Errorf("AWS would deny %s to %s; allow it in infra/cdk", request, function)
	}
	return policy.Unused(requests)
}

func TestGenerateCannotChangeARule(t *testing.T) {
	policy := policyOf(t, template, generate)
	partitions := []string{
		keyspace.Rules + "#INVOICE", keyspace.Rules + "acme#C", keyspace.Saves, keyspace.Saves + "acme",
	}
	for _, partition := range partitions {
		if !policy.Allows(asRequest("GetItem", template.TableName, partition)) {
			t.Errorf("generate may not read %s, so the denials below show nothing", partition)
		}
		wantNoWrite(t, policy, partition)
	}
}

func TestGenerateCannotChangeTheStoresIdentity(t *testing.T) {
	if !policyOf(t, template, rules).Allows(asRequest("PutItem", template.TableName, keyspace.Lineage)) {
		t.Error("rules may not record the identity, so the denials below show nothing")
	}
	wantNoWrite(t, policyOf(t, template, generate), keyspace.Lineage)
}

func wantNoWrite(t *testing.T, policy iampolicy.Policy, partition string) {
	t.Helper()
	writes := []string{
		"PutItem", "UpdateItem", "DeleteItem", "BatchWriteItem", "PartiQLInsert", "PartiQLUpdate", "PartiQLDelete",
	}
	for _, operation := range writes {
		if policy.Allows(asRequest(operation, template.TableName, partition)) {
			t.Errorf("generate may %s on %s", operation, partition)
		}
	}
}

func asRequest(operation, table, partition string) iampolicy.Request {
	request := iampolicy.Request{Action: "dynamodb:" + operation, Resource: assembly.TableARN(table)}
	if partition != "" {
		request.LeadingKeys = []string{partition}
	}
	return request
}

func policyOf(t *testing.T, template assembly.Template, name string) iampolicy.Policy {
	t.Helper()
	functions := must(template.Functions())(t)
	function := functions[slices.IndexFunc(functions, func(f assembly.Function) bool { return f.Name == name })]
	return must(iampolicy.Parse(must(template.Policies(function.Role))(t)...))(t)
}
