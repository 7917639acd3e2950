package server

import (
	"bufio"
	"context"
	"errors"
	"net"
	"os"
	"sync/atomic"
	"time"
)

const (
	// watchAfter is how long a request runs before we watch for a hang-up, so that
	// fast requests do not pay for the watch.
	watchAfter        = 20 * time.Millisecond
	usualRequestBytes = 1 << 10
	// lingerTime lets a client read a refusal before the reset that unread input causes.
	lingerTime = 500 * time.Millisecond
)

// conn adds what net/http has and fasthttp lacks: a context that ends on a hang-up,
// a timeout for each write, and a lingering close.
type conn struct {
	net.Conn
	// input lets fasthttp wait for a request's first byte alone, without a second
	// system call for the rest.
	input *bufio.Reader
	// ctx ends when the caller hangs up, so that their waiting request takes no number.
	ctx    context.Context
	cancel context.CancelFunc
	// forget stops the listener's dropAll from closing this connection.
	forget func() bool

	// hasRead is set once the caller has sent a byte.
	hasRead bool
	// mayHaveUnread is set if the caller may have sent input that was never read.
	mayHaveUnread atomic.Bool

	watch   *time.Timer
	watched chan struct{}
}

func newConn(serving context.Context, accepted net.Conn) *conn {
	c := &conn{Conn: accepted, input: bufio.NewReaderSize(accepted, usualRequestBytes), watched: make(chan struct{})}
	c.ctx, c.cancel = context.WithCancel(serving)
	c.forget = context.AfterFunc(serving, func() { _ = accepted.Close() })
	return c
}

func (c *conn) Read(p []byte) (n int, err error) {
	n, err = c.input.Read(p)
	c.hasRead = c.hasRead || n > 0
	return n, err
}

// Write times each write. fasthttp's own timeout would cut off a long download,
// and fail a 100 Continue with the deadline of the reply before.
func (c *conn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

func (c *conn) Close() error {
	c.cancel()
	c.forget()
	if tcp, ok := c.Conn.(*net.TCPConn); ok && c.mayHaveUnread.Load() {
		time.AfterFunc(lingerTime, func() { _ = tcp.Close() })
		return tcp.CloseWrite()
	}
	return c.Conn.Close()
}

// watchForHangUp must be followed by stopWatching before the next Read.
func (c *conn) watchForHangUp() {
	if c.watch == nil {
		c.watch = time.AfterFunc(watchAfter, c.awaitHangUp)
	} else {
		c.watch.Reset(watchAfter)
	}
}

func (c *conn) awaitHangUp() {
	_, err := c.input.Peek(1)
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		c.cancel()
	}
	c.watched <- struct{}{}
}

func (c *conn) stopWatching() {
	if c.watch.Stop() {
		return
	}
	// Setting a deadline fails only on a closed connection, whose reads end anyway.
	_ = c.SetReadDeadline(time.Now())
	<-c.watched
	_ = c.SetReadDeadline(time.Now().Add(readTimeout))
}
