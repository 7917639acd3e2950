package cdk_test

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/observe/metrics"
)

// ownMetric is a pattern for one of the service's own metrics, in the stage dev.
func ownMetric(name string) string {
	return `"Dimensions":\[{"Name":"` + metrics.Dimension + `","Value":"dev"}],("EvaluationPeriods":\d,)?` +
		`"MetricName":"` + name + `","Namespace":"` + metrics.Namespace + `"`
}

func TestEachAlarmHasItsMetricTopicAndRunbookEntry(t *testing.T) {
	watched := map[string]string{
		"unavailable":     ownMetric(metrics.UnavailableErrors),
		"internal-errors": ownMetric(metrics.InternalErrors),
		"gateway-5xx":     `"MetricName":"5xx","Namespace":"AWS/ApiGateway"`,
		"throttles": ownMetric("GatewayThrottles") +
			`.*"Throttles".*"Throttles".*"ReadThrottleEvents".*"WriteThrottleEvents"`,
		"counter-warning":   ownMetric(metrics.CounterWarnings),
		"counter-exhausted": ownMetric(metrics.CountersExhausted),
		"alert-delivery":    ownMetric(metrics.FailedAlertDeliveries),
		"parked-tasks":      ownMetric(metrics.TasksParked),
		"failed-executions": `"ExecutionsFailed".*"FailedInvocations".*"FailedInvocations".*"ExecutionsTimedOut"`,
	}
	anchors := map[string]bool{}
	for line := range strings.Lines(string(read(t, repositoryRoot+"/docs/guides/operations.md"))) {
		if strings.HasPrefix(line, "#") {
			anchors[strings.ToLower(strings.Join(strings.Fields(line)[1:], "-"))] = true
		}
	}

	dev := synthesize(t, withWorkflows)
	topic, _ := dev.only(t, "SNS::Topic", "")
	unseen := maps.Clone(watched)
	for id, alarm := range dev.all("CloudWatch::Alarm") {
		expect(t, alarm, map[string]string{
			"AlarmActions": `["<` + topic + `>"]`, "TreatMissingData": "notBreaching", "Threshold": "1",
		})
		_, entry, _ := strings.Cut(alarm.text("AlarmDescription"), "docs/guides/operations.md#")
		if !anchors[entry] {
			t.Errorf("%s names the entry %q, which docs/guides/operations.md lacks", id, entry)
		}
		pattern, expected := watched[entry]
		if properties := flat(alarm.Properties); !expected || !regexp.MustCompile(pattern).MatchString(properties) {
			t.Errorf("%s is %s, want %s", id, properties, pattern)
		}
		delete(unseen, entry)
	}
	if len(unseen) > 0 {
		t.Errorf("no alarm for %v", unseen)
	}
}

func TestCloudWatchCanPublishToTheTopic(t *testing.T) {
	prod := synthesize(t, defaults)
	id, topic := prod.only(t, "SNS::Topic", "")
	expect(t, topic, map[string]string{"KmsMasterKeyId": "null"})
	_, policy := prod.only(t, "SNS::TopicPolicy", "")
	expectWithin(t, policy.text("PolicyDocument"),
		`{"Action":"sns:Publish","Condition":{"StringEquals":{"aws:SourceAccount":"<AWS::AccountId>"}},`+
			`"Effect":"Allow","Principal":{"Service":"cloudwatch.amazonaws.com"},"Resource":"<`+id+`>"`)
}

func TestAlarmsCanGoToAnExistingTopicOrAnAddress(t *testing.T) {
	existing := synthesize(t, withJWT)
	if count := len(existing.all("SNS::Topic")) + len(existing.all("SNS::TopicPolicy")); count != 0 {
		t.Errorf("the stack has %d topics and topic policies of its own", count)
	}
	_, alarm := existing.only(t, "CloudWatch::Alarm", "ServiceUnavailable")
	expect(t, alarm, map[string]string{"AlarmActions": `["` + topicArn + `"]`})

	_, subscription := synthesize(t, withIAM).only(t, "SNS::Subscription", "")
	expect(t, subscription, map[string]string{"Protocol": "email", "Endpoint": "ops@example.com"})
}

func TestTheDashboardShowsEveryAlarm(t *testing.T) {
	dev := synthesize(t, withWorkflows)
	_, dashboard := dev.only(t, "CloudWatch::Dashboard", "")
	body := dashboard.text("DashboardBody")
	expectWithin(t, body, metrics.Requests, metrics.CodesIssued)
	for id := range dev.all("CloudWatch::Alarm") {
		expectWithin(t, body, "<"+id+">")
	}
}
