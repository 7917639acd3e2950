package server

import (
	"net/http"
	"strconv"

	"github.com/valyala/fasthttp"
	"github.com/valyala/fasthttp/fasthttpadaptor"
)

// servePage runs a net/http handler on fasthttp. It passes r in place of the
// adaptor's own request, whose memory is reused while a download is still running,
// and whose context ends as soon as shutdown begins.
func servePage(exchange *fasthttp.RequestCtx, page http.Handler, r *http.Request) {
	// No page reads a body, and the adaptor would hold one of any size in memory.
	exchange.Request.ResetBody()
	var reply pageWriter
	fasthttpadaptor.NewFastHTTPHandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reply.ResponseWriter = w
		page.ServeHTTP(&reply, r)
	})(exchange)
	if length, err := strconv.Atoi(reply.flushedLength); err == nil {
		exchange.Response.Header.SetContentLength(length)
	}
}

// pageWriter keeps the Content-Length of a flushed reply, which the adaptor
// drops. It hides the adaptor's deadlines, since a conn sets its own.
type pageWriter struct {
	http.ResponseWriter
	flushed       bool
	flushedLength string
}

func (w *pageWriter) Flush() {
	if !w.flushed {
		w.flushed, w.flushedLength = true, w.Header().Get("Content-Length")
		// From here on, the adaptor passes on each write as it comes.
		w.ResponseWriter.(http.Flusher).Flush()
	}
}
