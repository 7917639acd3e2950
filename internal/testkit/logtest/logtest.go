// Package logtest reads JSON logs as CloudWatch would.
package logtest

import (
	"bytes"
	"encoding/json/v2"
	"strings"
	"sync"
	"testing"
	"time"
)

// Log collects lines. It is safe for concurrent use.
type Log struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (l *Log) Write(data []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.Write(data)
}

func (l *Log) String() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text.String()
}

// Await returns the first whole line that holds text, once there is one.
func (l *Log) Await(t *testing.T, text string) string {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		for line := range strings.Lines(l.String()) {
			if strings.Contains(line, text) && strings.HasSuffix(line, "\n") {
				return line
			}
		}
	}
	t.Fatalf("no line holds %q in:\n%s", text, l)
	return ""
}

// Lines returns the lines with this msg. Every line must be a JSON object, with no
// member given twice.
func (l *Log) Lines(t *testing.T, msg string) (lines []map[string]any) {
	t.Helper()
	for text := range strings.Lines(l.String()) {
		if line := decode[map[string]any](t, text); line["msg"] == msg {
			lines = append(lines, line)
		}
	}
	return lines
}

// metadata has every member that the embedded metric format requires.
type metadata struct {
	Timestamp         int64
	CloudWatchMetrics []struct {
		Namespace  string
		Dimensions [][]string
		Metrics    []struct{ Name, Unit string }
	}
}

// Metrics sums the embedded metrics, which must be valid and have the stage as
// their only dimension.
func (l *Log) Metrics(t *testing.T, stage string) map[string]int {
	t.Helper()
	sums := map[string]int{}
	for text := range strings.Lines(l.String()) {
		line := decode[map[string]any](t, text)
		embedded := decode[struct {
			Metadata *metadata `json:"_aws"`
		}](t, text).Metadata
		if embedded == nil {
			continue
		}
		age := time.Since(time.UnixMilli(embedded.Timestamp))
		if age.Abs() > time.Hour || len(embedded.CloudWatchMetrics) != 1 {
			t.Fatalf("want a timestamp in milliseconds and one directive: %s", text)
		}
		directive := embedded.CloudWatchMetrics[0]
		sets := directive.Dimensions
		if directive.Namespace != "Codegen" || len(sets) != 1 || len(sets[0]) != 1 || line[sets[0][0]] != stage {
			t.Fatalf("want the namespace Codegen and the one dimension %q: %s", stage, text)
		}
		for _, metric := range directive.Metrics {
			value, isNumber := line[metric.Name].(float64)
			if !isNumber || metric.Unit != "Count" {
				t.Fatalf("%s is not a count at the top of the line: %s", metric.Name, text)
			}
			sums[metric.Name] += int(value)
		}
	}
	return sums
}

func decode[T any](t *testing.T, line string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(line), &value); err != nil {
		t.Fatalf("the log line %q: %v", line, err)
	}
	return value
}
