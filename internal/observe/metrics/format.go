package metrics

import (
	"cmp"
	"encoding/json/jsontext"
	"log/slog"
	"strconv"
	"time"
)

// metadataField makes CloudWatch read metrics from a log line.
const metadataField = "_aws"

// Count is an addition to the metric with one of this package's names.
type Count struct {
	Name  string
	Value int
}

// Format embeds the metrics of one stage in log lines. Nothing is summed in
// memory, since a frozen Lambda may never run again.
type Format struct {
	stage       string
	quotedStage []byte
}

// NewFormat returns the Format for a stage. CloudWatch refuses an empty value
// for a dimension, so the empty stage is named "default".
func NewFormat(stage string) *Format {
	stage = cmp.Or(stage, "default")
	// The only error is for invalid UTF-8, which has been replaced.
	quoted, _ := jsontext.AppendQuote(nil, stage)
	return &Format{stage: stage, quotedStage: quoted}
}

// Append adds the members for counts to an open JSON object that has others.
func (f *Format) Append(line []byte, now time.Time, counts ...Count) []byte {
	line = append(line, `,"`+Dimension+`":`...)
	line = append(line, f.quotedStage...)
	for _, count := range counts {
		line = append(line, `,"`...)
		line = append(line, count.Name...)
		line = append(line, `":`...)
		line = strconv.AppendInt(line, int64(count.Value), 10)
	}
	line = append(line, `,"`+metadataField+`":`...)
	return appendMetadata(line, now, counts...)
}

// One returns the attributes that make a JSON log line add 1 to a metric.
func (f *Format) One(name string) slog.Attr {
	// A group with no name puts its members at the top of the line.
	return slog.GroupAttrs("",
		slog.String(Dimension, f.stage),
		slog.Int(name, 1),
		slog.Any(metadataField, jsontext.Value(appendMetadata(nil, time.Now(), Count{Name: name}))),
	)
}

func appendMetadata(line []byte, now time.Time, counts ...Count) []byte {
	line = append(line, `{"Timestamp":`...)
	line = strconv.AppendInt(line, now.UnixMilli(), 10)
	line = append(line, `,"CloudWatchMetrics":[{"Namespace":"`+Namespace+`"`...)
	line = append(line, `,"Dimensions":[["`+Dimension+`"]],"Metrics":[`...)
	for i, count := range counts {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(line, `{"Name":"`...)
		line = append(line, count.Name...)
		line = append(line, `","Unit":"Count"}`...)
	}
	return append(line, "]}]}"...)
}
