package server

import (
	"io"
	"net/http"
	"time"

	"github.com/codegen/codegen/internal/api"
)

// Send writes a reply, however long it took to prepare.
func Send(w http.ResponseWriter, response api.Response) {
	streamWriter{w}.extendDeadline()
	send(w, response)
}

// Stream returns a writer for a download, which may outlast the write timeout as
// long as it makes progress.
func Stream(w http.ResponseWriter) io.Writer { return streamWriter{w} }

// streamWriter sends each part of a reply as it comes, and applies the write
// timeout to the part, not to the whole.
type streamWriter struct{ w http.ResponseWriter }

func (s streamWriter) Write(part []byte) (int, error) {
	s.extendDeadline()
	n, err := s.w.Write(part)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(s.w).Flush()
}

func (s streamWriter) extendDeadline() {
	// This fails if the connection times its own writes, or has gone, which the next write reports.
	_ = http.NewResponseController(s.w).SetWriteDeadline(time.Now().Add(writeTimeout))
}
