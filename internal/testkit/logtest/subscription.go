package logtest

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json/v2"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
)

// Subscription returns every line so far, as CloudWatch Logs would deliver them.
func (l *Log) Subscription(t *testing.T) events.CloudwatchLogsEvent {
	t.Helper()
	data := events.CloudwatchLogsData{MessageType: "DATA_MESSAGE"}
	for line := range strings.Lines(l.String()) {
		data.LogEvents = append(data.LogEvents, events.CloudwatchLogsLogEvent{Message: line})
	}
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if err := json.MarshalWrite(zipper, data); err != nil {
		t.Fatal(err)
	}
	if err := zipper.Close(); err != nil {
		t.Fatal(err)
	}
	encoded := base64.StdEncoding.EncodeToString(zipped.Bytes())
	return events.CloudwatchLogsEvent{AWSLogs: events.CloudwatchLogsRawData{Data: encoded}}
}
