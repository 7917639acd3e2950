package cdk

import (
	"maps"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/aws-cdk-go/awscdk/v2/interfaces/interfacesawscloudwatch"
	"github.com/aws/jsii-runtime-go"

	"github.com/codegen/codegen/internal/observe/metrics"
)

const dashboardWidth = 24

func (s *Service) newDashboard(
	alarms []interfacesawscloudwatch.IAlarmRef, throttles map[string]awscloudwatch.IMetric,
) awscloudwatch.Dashboard {
	var throttleSources []awscloudwatch.IMetric
	for _, source := range slices.Sorted(maps.Keys(throttles)) {
		throttleSources = append(throttleSources, throttles[source])
	}

	dashboard := awscloudwatch.NewDashboard(s.Construct, new("Dashboard"), nil)
	dashboard.AddWidgets(alarmStatus("Alarms", dashboardWidth, alarms))
	dashboard.AddWidgets(
		graph("Traffic", s.metric(metrics.Requests), s.metric(metrics.CodesIssued)),
		graph("Errors", s.metric(metrics.UnavailableErrors), s.metric(metrics.InternalErrors),
			s.API.MetricServerError(sumPerMinute()), s.API.MetricClientError(sumPerMinute())),
		graph("Gateway latency", s.API.MetricLatency(perMinute("p50")), s.API.MetricLatency(perMinute("p99"))),
	)
	dashboard.AddWidgets(
		graph("Counters", s.metric(metrics.CounterWarnings), s.metric(metrics.CountersExhausted),
			s.metric(metrics.FailedAlertDeliveries)),
		graph("Throttles", throttleSources...),
		graph("Table units",
			s.Table.MetricConsumedReadCapacityUnits(sumPerMinute()),
			s.Table.MetricConsumedWriteCapacityUnits(sumPerMinute())),
	)
	return dashboard
}

func alarmStatus(title string, width int, alarms []interfacesawscloudwatch.IAlarmRef) awscloudwatch.IWidget {
	return awscloudwatch.NewAlarmStatusWidget(&awscloudwatch.AlarmStatusWidgetProps{
		Title: &title, Alarms: &alarms, Width: jsii.Number(width),
	})
}

func graph(title string, lines ...awscloudwatch.IMetric) awscloudwatch.IWidget {
	return awscloudwatch.NewGraphWidget(&awscloudwatch.GraphWidgetProps{
		Title: &title, Left: &lines, Width: jsii.Number(dashboardWidth / 3),
	})
}
