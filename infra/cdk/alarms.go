package cdk

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatchactions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
	"github.com/aws/aws-cdk-go/awscdk/v2/interfaces/interfacesawscloudwatch"
	"github.com/aws/jsii-runtime-go"

	"github.com/codegen/codegen/infra/cdk/lambdabuild"
	"github.com/codegen/codegen/internal/observe/metrics"
)

const runbook = "https://" + lambdabuild.Module + "/blob/main/docs/guides/operations.md"

// trigger is how many of the last few minutes must have an event for an alarm to fire.
type trigger struct{ minutes, outOf float64 }

var (
	atOnce = trigger{1, 1}
	// ifRepeated is for faults that a retry hides when they come singly.
	ifRepeated = trigger{2, 5}
)

type alarm struct {
	id      string
	metric  awscloudwatch.IMetric
	trigger trigger
	meaning string
	// anchor names the alarm's section of the runbook.
	anchor string
}

func (s *Service) addMonitoring(accessLogs awslogs.LogGroup) {
	s.AlarmTopic = s.props.AlarmTopic
	if s.AlarmTopic == nil {
		s.AlarmTopic = s.newAlarmTopic()
	}
	throttles := s.throttles(accessLogs)
	// Lambda's own Errors is left out: it misses a 503 and counts a caller's typo.
	wanted := []alarm{
		{
			"Unavailable", s.metric(metrics.UnavailableErrors), ifRepeated,
			"Requests fail with CODE_GEN_UNAVAILABLE.", "unavailable",
		},
		{
			"InternalErrors", s.metric(metrics.InternalErrors), atOnce,
			"A request failed with INTERNAL.", "internal-errors",
		},
		{
			"Gateway5xx", s.API.MetricServerError(sumPerMinute()), ifRepeated,
			"The gateway answers with 5xx.", "gateway-5xx",
		},
		{
			"Throttles", total(throttles), ifRepeated,
			"The gateway, a function or the table is throttled.", "throttles",
		},
		{
			"CounterWarning", s.metric(metrics.CounterWarnings), atOnce,
			"A counter passed its rule's warnAt.", "counter-warning",
		},
		{
			"CounterExhausted", s.metric(metrics.CountersExhausted), atOnce,
			"A counter ran out of numbers.", "counter-exhausted",
		},
	}
	if s.Alert != nil {
		// Only CloudWatch Logs invokes this function, so Errors counts only its crashes and timeouts.
		failures := total(map[string]awscloudwatch.IMetric{
			"deliveries": s.metric(metrics.FailedAlertDeliveries),
			"errors":     s.Alert.MetricErrors(sumPerMinute()),
		})
		wanted = append(wanted, alarm{
			"AlertDelivery", failures, atOnce,
			"A counter alert did not reach the webhook.", "alert-delivery",
		})
	}
	s.Dashboard = s.newDashboard(s.newAlarms(wanted...), throttles)
}

// newAlarms creates the alarms, and returns references for a dashboard.
func (s *Service) newAlarms(wanted ...alarm) (alarms []interfacesawscloudwatch.IAlarmRef) {
	for _, each := range wanted {
		name := s.newAlarm(each).AlarmName()
		// Refer to it by name, since moto cannot deploy a dashboard that reads an alarm's ARN.
		alarms = append(alarms, awscloudwatch.Alarm_FromAlarmName(s.Construct, new(each.id+"AlarmName"), name))
	}
	return alarms
}

func (s *Service) newAlarm(wanted alarm) awscloudwatch.Alarm {
	description := "codegen " + s.props.Stage + ": " + wanted.meaning + " Runbook: " + runbook + "#" + wanted.anchor
	created := awscloudwatch.NewAlarm(s.Construct, new(wanted.id+"Alarm"), &awscloudwatch.AlarmProps{
		AlarmDescription:   &description,
		Metric:             wanted.metric,
		Threshold:          jsii.Number(1),
		ComparisonOperator: awscloudwatch.ComparisonOperator_GREATER_THAN_OR_EQUAL_TO_THRESHOLD,
		DatapointsToAlarm:  &wanted.trigger.minutes,
		EvaluationPeriods:  &wanted.trigger.outOf,
		TreatMissingData:   awscloudwatch.TreatMissingData_NOT_BREACHING,
	})
	created.AddAlarmAction(awscloudwatchactions.NewSnsAction(s.AlarmTopic))
	return created
}

// newAlarmTopic leaves the topic unencrypted: CloudWatch cannot use the key that
// AWS manages for SNS, and an alarm holds no code and no caller's data.
func (s *Service) newAlarmTopic() awssns.Topic {
	topic := awssns.NewTopic(s.Construct, new("AlarmTopic"), &awssns.TopicProps{EnforceSSL: new(true)})
	// EnforceSSL replaces the default policy, which is what let CloudWatch in.
	topic.AddToResourcePolicy(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Principals: &[]awsiam.IPrincipal{awsiam.NewServicePrincipal(new("cloudwatch.amazonaws.com"), nil)},
		Actions:    jsii.Strings("sns:Publish"),
		Resources:  &[]*string{topic.TopicArn()},
		Conditions: &map[string]any{
			"StringEquals": map[string]any{"aws:SourceAccount": awscdk.Stack_Of(topic).Account()},
		},
	}))
	return topic
}
