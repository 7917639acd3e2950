package server

import (
	"context"
	"errors"
	"net"
	"sync"
	"syscall"
)

// connListener accepts each connection as a [conn].
type connListener struct {
	net.Listener
	// serving ends with dropAll, which closes every connection.
	serving context.Context
	dropAll context.CancelFunc
	// accepting is closed by the first Accept.
	accepting chan struct{}
	once      sync.Once
}

func newConnListener(listener net.Listener) *connListener {
	l := &connListener{Listener: listener, accepting: make(chan struct{})}
	l.serving, l.dropAll = context.WithCancel(context.Background())
	return l
}

func (l *connListener) Accept() (net.Conn, error) {
	l.once.Do(func() { close(l.accepting) })
	accepted, err := l.Listener.Accept()
	if errno, ok := errors.AsType[syscall.Errno](err); ok && errno.Temporary() {
		return nil, retryAccept{err}
	} else if err != nil {
		return nil, err
	}
	return newConn(l.serving, accepted), nil
}

// retryAccept looks like a timeout, the only error after which fasthttp accepts
// again. Otherwise, running out of file descriptors would stop the server.
type retryAccept struct{ error }

func (retryAccept) Timeout() bool   { return true }
func (retryAccept) Temporary() bool { return true }
