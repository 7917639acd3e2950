package cdk

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"

	"github.com/codegen/codegen/internal/observe/metrics"
)

// gatewayThrottles is counted from the access log, since an HTTP API's own
// metrics do not tell a 429 from any other 4xx.
const gatewayThrottles = "GatewayThrottles"

func (s *Service) metric(name string) awscloudwatch.IMetric {
	return awscloudwatch.NewMetric(&awscloudwatch.MetricProps{
		Namespace:     new(metrics.Namespace),
		MetricName:    &name,
		DimensionsMap: &map[string]*string{metrics.Dimension: &s.props.Stage},
	}).With(sumPerMinute())
}

func (s *Service) throttles(accessLogs awslogs.LogGroup) map[string]awscloudwatch.IMetric {
	accessLogs.AddMetricFilter(new(gatewayThrottles), &awslogs.MetricFilterOptions{
		FilterPattern:   awslogs.FilterPattern_StringValue(new("$.status"), new("="), new("429")),
		MetricNamespace: new(metrics.Namespace),
		MetricName:      new(gatewayThrottles),
		Dimensions:      &map[string]*string{metrics.Dimension: new("$.stage")},
	})
	return map[string]awscloudwatch.IMetric{
		"gateway":     s.metric(gatewayThrottles),
		"generate":    s.Generate.MetricThrottles(sumPerMinute()),
		"rules":       s.Rules.MetricThrottles(sumPerMinute()),
		"tableReads":  s.Table.Metric(new("ReadThrottleEvents"), sumPerMinute()),
		"tableWrites": s.Table.Metric(new("WriteThrottleEvents"), sumPerMinute()),
	}
}

func total(parts map[string]awscloudwatch.IMetric) awscloudwatch.IMetric {
	return awscloudwatch.NewMathExpression(&awscloudwatch.MathExpressionProps{
		Expression:   new("SUM([" + strings.Join(slices.Sorted(maps.Keys(parts)), ", ") + "])"),
		UsingMetrics: &parts,
		Label:        new("Total"),
		Period:       seconds(60),
	})
}

func sumPerMinute() *awscloudwatch.MetricOptions { return perMinute("Sum") }

func perMinute(statistic string) *awscloudwatch.MetricOptions {
	return &awscloudwatch.MetricOptions{Statistic: &statistic, Period: seconds(60)}
}
