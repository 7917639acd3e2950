package gateway

import (
	"encoding/json/jsontext"
	"io"
	"sync"
	"time"

	"github.com/codegen/codegen/internal/api"
	"github.com/codegen/codegen/internal/observe/logging"
	"github.com/codegen/codegen/internal/observe/metrics"
	"github.com/codegen/codegen/pkg/codegen"
)

// maxLoggedText bounds what a caller can add to a line, in bytes.
const maxLoggedText = 128

// requestLog writes the line of each invocation. It builds the line by hand,
// since slog would cost more than issuing a leased code.
type requestLog struct {
	out     io.Writer
	metrics *metrics.Format
}

var lineBuffers = sync.Pool{New: func() any { return new([]byte) }}

// write logs one invocation. Call it before replying, since Lambda may then freeze
// the process and never resume it.
func (l requestLog) write(ids logging.IDs, outcome *api.Outcome) {
	if l.out == nil {
		return
	}
	now, result := time.Now(), "OK"
	counts := append(make([]metrics.Count, 0, 2), metrics.Count{Name: metrics.Requests, Value: 1})
	if outcome.Err != nil {
		result = outcome.Err.Code.Name()
		if name, ours := faultMetrics[outcome.Err.Code]; ours {
			counts = append(counts, metrics.Count{Name: name, Value: 1})
		}
	} else if outcome.Issued > 0 {
		counts = append(counts, metrics.Count{Name: metrics.CodesIssued, Value: outcome.Issued})
	}

	buffer := lineBuffers.Get().(*[]byte)
	defer lineBuffers.Put(buffer)
	line := (*buffer)[:0]
	line = append(line, `{"time":"`...)
	line = now.AppendFormat(line, time.RFC3339Nano)
	line = append(line, `","level":"INFO","msg":"request"`...)
	line = appendText(line, logging.RequestIDField, ids.Request)
	line = appendText(line, logging.GatewayRequestIDField, ids.Gateway)
	line = appendText(line, "operation", outcome.Operation)
	line = appendText(line, "tenant", outcome.Tenant)
	line = appendText(line, "ruleCode", outcome.RuleCode)
	line = appendText(line, "result", result)
	line = l.metrics.Append(line, now, counts...)
	line = append(line, "}\n"...)
	*buffer = line
	// A code that has been issued must reach its caller, logged or not.
	_, _ = l.out.Write(line)
}

var faultMetrics = map[codegen.ErrorCode]string{
	codegen.ErrUnavailable: metrics.UnavailableErrors,
	codegen.ErrInternal:    metrics.InternalErrors,
}

func appendText(line []byte, name, text string) []byte {
	if text == "" {
		return line
	}
	line = append(line, `,"`...)
	line = append(line, name...)
	line = append(line, `":`...)
	// The only error is for a character cut in two, which has been replaced.
	line, _ = jsontext.AppendQuote(line, text[:min(len(text), maxLoggedText)])
	return line
}
