package emulator

import (
	"bytes"
	"log"
	"regexp"

	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

// bookkeeping matches the three lines that the emulator prints for every call.
var bookkeeping = regexp.MustCompile(`^(START|END|REPORT) RequestId: `)

// scanned matches the line of a scheduled scan that went well, which would bury the rest.
var scanned = regexp.MustCompile(`"operation":"` + workflowapi.ScanAction + `","result":"OK"`)

// logLines passes whole lines on, so that those of several containers do not mix.
type logLines struct {
	name    string
	log     *log.Logger
	pending []byte
}

func (l *logLines) Write(output []byte) (int, error) {
	l.pending = append(l.pending, output...)
	for {
		line, rest, whole := bytes.Cut(l.pending, []byte("\n"))
		if !whole {
			return len(output), nil
		}
		if !bookkeeping.Match(line) && !scanned.Match(line) {
			l.log.Printf("%s: %s", l.name, line)
		}
		l.pending = rest
	}
}
