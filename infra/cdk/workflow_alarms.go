package cdk

import (
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"

	"github.com/codegen/codegen/internal/observe/metrics"
	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// monitorParkedTasks adds one alarm for both workflows, since they share the metric.
func (s *Service) monitorParkedTasks() {
	parked := s.metric(metrics.TasksParked)
	alarms := s.newAlarms(alarm{"TasksParked", parked, atOnce, "A workflow's task waits for a person.", "parked-tasks"})
	s.Dashboard.AddWidgets(
		alarmStatus("Workflows", dashboardWidth/3, alarms),
		graph("Parked tasks", parked),
		graph("Workflow table units",
			s.WorkflowTable.MetricConsumedReadCapacityUnits(sumPerMinute()),
			s.WorkflowTable.MetricConsumedWriteCapacityUnits(sumPerMinute())),
	)
}

func (s *Service) monitorExecutions(id string, name workflowapi.Workflow, w *Workflow) {
	failures := map[string]awscloudwatch.IMetric{
		"failed":   w.StateMachine.MetricFailed(sumPerMinute()),
		"timedOut": w.StateMachine.MetricTimedOut(sumPerMinute()),
	}
	for i, schedule := range w.Schedules {
		failures[fmt.Sprint("notStarted", i)] = awscloudwatch.NewMetric(&awscloudwatch.MetricProps{
			Namespace:     new("AWS/Events"),
			MetricName:    new("FailedInvocations"),
			DimensionsMap: &map[string]*string{"RuleName": schedule.Ref()},
		}).With(sumPerMinute())
	}
	failed := total(failures)
	meaning := "An execution of " + string(name) + " failed, timed out or could not start."
	alarms := s.newAlarms(alarm{id + "Executions", failed, atOnce, meaning, "failed-executions"})
	s.Dashboard.AddWidgets(
		alarmStatus(string(name), dashboardWidth/3, alarms),
		graph("Executions of "+string(name), w.StateMachine.MetricSucceeded(sumPerMinute()), failed),
		graph("Duration of "+string(name), w.StateMachine.MetricTime(perMinute("Maximum"))),
	)
}
