package alert

import (
	"encoding/json/v2"
	"fmt"

	"github.com/aws/aws-lambda-go/events"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/observe/alertlog"
	"github.com/codegen/codegen/pkg/codegen"
)

// The patterns that select lines in a CloudWatch Logs subscription.
const (
	// FilterPattern selects counter alerts.
	FilterPattern = `{ $.` + alertlog.Field + `.kind = "*" }`
	// ParkedFilterPattern selects parked tasks.
	ParkedFilterPattern = `{ $.parked.taskId = "*" }`
)

// parkedTask mirrors task.Alert. Importing that would link the workflows into the command.
type parkedTask struct {
	Workflow string        `json:"workflow"`
	Tenant   string        `json:"tenant"`
	TaskID   string        `json:"taskId"`
	Cause    failure.Cause `json:"cause"`
	Reason   string        `json:"reason"`
}

// addLines adds an event's alerts and parked tasks to the message. It skips other
// lines, such as the subscription's health check.
func (m *message) addLines(event events.CloudwatchLogsEvent) error {
	data, err := event.AWSLogs.Parse()
	if err != nil {
		return fmt.Errorf("the payload is not from a CloudWatch Logs subscription: %w", err)
	}
	for _, line := range data.LogEvents {
		var members struct {
			Alert  codegen.Alert `json:"alert"`
			Parked parkedTask    `json:"parked"`
		}
		switch {
		case json.Unmarshal([]byte(line.Message), &members) != nil:
		case members.Alert.Kind != "":
			m.Alerts = append(m.Alerts, members.Alert)
		case members.Parked.TaskID != "":
			m.Parked = append(m.Parked, members.Parked)
		}
	}
	return nil
}
